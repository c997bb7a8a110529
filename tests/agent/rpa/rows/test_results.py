import io
import json
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from handrail import UsageError, replay
from handrail.rpa.batch.batch import Batch
from handrail.rpa.batch.ledger import Keying, Ledger
from handrail.rpa.rows.outcomes import Outcome
from handrail.rpa.rows.results import check_outputs, results_file

NAMES = ["+49 Trading", "=1+1", "@home", "-x", "'+1", "'quoted'", "-5", "Zoë", "a\x1bb", "_x001B_", "#1"]


def results(name, table):
    return results_file(Path(name), table, [], [Outcome("done")] * len(table.lines))


@pytest.fixture
def script(tmp_path):
    steps = [{"fill": "Name", "with": "{{name}}"}, {"click": "Save", "commit": True}, {"expect": "Saved"}]
    browser = {"url": "http://127.0.0.1:1/"}
    path = tmp_path / "job.yaml"
    path.write_text(
        json.dumps({"format": 1, "id": "a", "browser": browser, "variables": {"name": "text"}, "steps": steps})
    )
    return path


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
@pytest.mark.parametrize("column", ["status", "Status", "state"])
def test_results_fed_back_are_the_same_rows(load, name, column):
    kinds = {"name": "text", column: "text"}
    table, rows = load(f"name,{column}\n" + "".join(f"{cell},open\n" for cell in NAMES), kinds)
    for _ in range(2):
        table, again = load(results(name, table), kinds)
        assert (table.header, again) == (["name", column], rows)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_results_of_a_workbook_keep_their_keys(book, load, name):
    kinds = {"id": "text", "rate": "text", "amount": "number", "due": "date"}
    cells = [(7, '"INV-"000'), (0.075, "0.00%"), (-23.7881, "0.00"), (date(2026, 3, 4), "d/m/yy")]
    table, (row,) = load(book(kinds, cells), kinds, sheet="Sheet")
    assert load(results(name, table), kinds, sheet="Sheet")[1][0].key == row.key


def test_the_numbers_of_a_workbook_come_back_from_csv_results(book, load):
    table, rows = load(book(["a"], [(12.5, '0.0 "kg"')], [1.234], ["7,50"]), {"a": "number"})
    assert [row.key for row in load(results("out.csv", table), {"a": "number"})[1]] == [row.key for row in rows]


def test_results_are_read_back_under_the_encoding_option_of_their_input(load):
    table, rows = load("name\nЗоя".encode("cp1251"), {"name": "text"}, encoding="cp1251")
    assert load(results("out.csv", table), {"name": "text"}, encoding="cp1251")[1] == rows


def test_an_apostrophe_in_any_other_file_is_part_of_the_value(values):
    assert values("name,status,error\n'+49,open,", name="text") == [("'+49",)]


def test_text_stays_text_in_a_workbook(load):
    table, _ = load("name,=note\n007,=1+1\n+49,#N/A", {"name": "text"})
    outcomes = [Outcome("failed", "=cmd()", {"code": "=A1"})] * 2
    sheet = openpyxl.load_workbook(io.BytesIO(results_file(Path("out.XLSX"), table, ["code"], outcomes))).active
    assert list(sheet.values)[:2] == [
        ("name", "=note", "status", "error", "code"),
        ("007", "=1+1", "failed", "=cmd()", "=A1"),
    ]
    assert {cell.data_type for cells in sheet for cell in cells} == {"s"}


async def test_a_batch_writes_a_workbook_from_which_nothing_runs_again(script, tmp_path):
    data, options = [{"name": "+49 Trading"}], {"runs_dir": tmp_path / "runs"}
    (row,) = Batch(script, data, {}, options).rows
    with Ledger(options["runs_dir"]) as ledger:
        ledger.enrol(Keying("job", "a"), [row])
        ledger.record(row.key, "earlier", Outcome("done"))
    await replay(script, data=data, out=tmp_path / "out.xlsx", **options)
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1] == ("+49 Trading", "done", None)
    assert (await replay(script, data=tmp_path / "out.xlsx", **options)).status == "completed"


@pytest.mark.parametrize(
    ("out", "junit", "cause"),
    [
        ("missing/out.csv", "out.xml", "cannot be written to"),
        ("x" * 300, "out.xml", "cannot be written to"),
        ("out.csv", "dangling", "cannot be written to"),
        (".", "out.xml", "cannot be written to"),
        ("out.xls", "out.xml", "as .xls"),
        ("out.csv", "out.csv", "the same file"),
        ("out.csv", "alias", "the same file"),
        ("hard", "out.xml", "replace an input"),
    ],
    ids=lambda text: text[:20],
)
async def test_a_bad_output_is_refused_before_any_row(script, tmp_path, out, junit, cause):
    (tmp_path / "dangling").symlink_to("missing/out.xml")
    (tmp_path / "alias").symlink_to("out.csv")
    (tmp_path / "hard").hardlink_to(script)
    before = set(tmp_path.iterdir())
    with pytest.raises(UsageError, match=cause):
        await replay(script, data=[{"name": "A"}], out=tmp_path / out, junit=tmp_path / junit, runs_dir=tmp_path / "r")
    assert set(tmp_path.iterdir()) == before


def test_checking_an_output_leaves_earlier_results_alone(tmp_path):
    (out := tmp_path / "out.csv").write_text("earlier")
    check_outputs([out, None], [])
    assert out.read_text() == "earlier"
