"""Two of the jobs on real applications. Their pages use only fonts that every test machine has."""

import runpy
from pathlib import Path

import pytest

score = runpy.run_path(str(Path(__file__).parents[1] / "jobs" / "score.py"))


@pytest.mark.timeout(600)
@pytest.mark.parametrize("name", ["appbuilder-asset", "jqueryui-asset"])
def test_a_recorded_job_replays_every_row_right_with_no_edit(name, tmp_path):
    result = score["Job"](name, tmp_path).score()
    assert result.is_clean, result.remarks


@pytest.mark.parametrize(
    ("expected", "status", "stored", "verdicts"),
    [
        ("done", "done", ["a"], {"right": 1}),
        ("failed", "refused", [], {"right": 1}),
        ("done", "failed", [], {"missed": 1}),
        ("done", "unknown", ["a"], {"unknown": 1}),
        ("done", "refused", ["a"], {"WRONG": 1}),
        ("done", "done", ["a", "a"], {"right": 1, "WRONG": 1}),
        ("done", "done", ["b"], {"WRONG": 2}),
    ],
)
def test_a_row_is_judged_by_what_was_stored(expected, status, stored, verdicts):
    rows, results = [{"name": "a", "_expect": expected}], [{"status": status, "error": ""}]
    assert score["judge"](rows, results, [{"name": name} for name in stored]).verdicts == verdicts
