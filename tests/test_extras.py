"""A plain install, which has neither OpenCV nor numpy."""

import os

import pytest

import handrail
from handrail.testing import Emulator
from handrail.testing.demo import jobs
from handrail_sandbox.extras import needs_extra
from support import recorder
from support.books import FIRST, TURNS, Books
from support.command import Handrail


@pytest.fixture
def plain(tmp_path):
    """The command, in a Python that cannot import the packages of `vision` or those that only tests use."""
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules.update(cv2=None, numpy=None, psutil=None)")
    command = Handrail(tmp_path / "runs")
    command.environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    yield command
    command.close()


def test_a_browser_run_needs_no_extra(plain):
    assert plain("demo", "--json").json["status"] == "completed"


async def test_a_browser_script_replays_with_no_extra(plain, site, tmp_path):
    books = Books(site)
    script = await recorder.record(books.url, TURNS, FIRST, tmp_path)
    row = {**FIRST, "number": "INV-777"}
    replayed = plain("replay", script, *(f"--var={name}={value}" for name, value in row.items()))
    assert replayed.returncode == 0, replayed.err
    assert books.saved == [FIRST, row]


def test_a_desktop_run_needs_no_extra_but_compiling_it_names_vision(plain, tmp_path):
    run = plain("demo", "--desktop", "--json").json
    assert run["status"] == "completed"
    compiled = plain("compile", run["run_dir"], "--output", tmp_path / "script.yaml")
    assert compiled.returncode == 2
    assert "'.[vision]'" in compiled.err
    assert not (tmp_path / "script.yaml").exists()


async def test_a_desktop_replay_names_vision_before_any_row_runs(plain, tmp_path):
    script = tmp_path / "script.yaml"
    with jobs.desktop_job() as job, Emulator(jobs.SCRIPT) as api:
        async with handrail.Desktop(**job.driver_options) as desktop:
            agent = handrail.Agent(desktop, approve="routine", runs_dir=tmp_path / "recorded", **api.options)
            handrail.compile_run((await agent.run(jobs.TASK)).run_dir, script)
        refused = plain("replay", script)
        assert refused.returncode != 0
        assert "'.[vision]'" in refused.err
        assert job.filed() == [jobs.EXPENSE]


def test_a_missing_module_of_our_own_is_not_blamed_on_an_extra():
    with pytest.raises(ModuleNotFoundError), needs_extra("vision", "This"):
        import handrail.no_such_module  # noqa: F401
