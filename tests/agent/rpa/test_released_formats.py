"""The files in released/ were written by commit b9a3c0e, in format 1 of each kind, on the site of support/books.py."""

import re
import shutil
from pathlib import Path

import pytest

from handrail import compile_run, resolve
from handrail.rpa.batch.batch import Batch
from handrail.rpa.batch.ledger import Ledger
from handrail.runs.journal import read_journal
from support.books import FIELDS, SAVE, invoices

RELEASED = Path(__file__).parent / "released"
SILENT = """<form onsubmit="event.preventDefault();
    fetch('/save', {method: 'POST', body: new URLSearchParams(new FormData(this))}).then(() => this.reset())">"""
KEYS = "<table>" + "".join(f"<tr><td>{key}<td><a href=/?{key}>Edit</a>" for key in ("K-1", "K-17", "K-2"))


def copy_for(site, name, folder):
    for file in (RELEASED / name).glob("*.*l"):
        (folder / file.name).write_text(re.sub(r"http://127\.0\.0\.1:\d+", site.url, file.read_text()))


@pytest.mark.parametrize("compiles_anew", [False, True], ids=["script", "journal"])
@pytest.mark.parametrize("name", ["message", "listed", "silent", "picked"])
async def test_a_released_script_or_run_enters_good_rows_and_no_bad_one(
    books, site, play, tmp_path, name, compiles_anew
):
    copy_for(site, name, tmp_path)
    books.message *= name in ("message", "picked")
    site.page(KEYS, "/find")
    rows = [{**row, "key": "K-1"} if name == "picked" else row for row in invoices(3)]
    if name == "silent":
        site.page(SILENT + "".join(FIELDS) + SAVE)
    else:
        rows[1]["amount"] = "-1"
    if compiles_anew:
        compile_run(tmp_path, tmp_path / "script.yaml", force=True)
    done = await play(tmp_path / "script.yaml", rows, timeout=1)
    assert [row.status for row in done.rows] == ["done", "done" if name == "silent" else "refused", "done"]
    assert [row["number"] for row in books.saved] == [row["number"] for row in rows if row["amount"] != "-1"]
    assert name != "picked" or [hit.query for hit in site.hits("/")] == ["K-1"] * 3


def test_a_released_journal_opens_whole():
    history = read_journal(RELEASED / "picked")
    assert len(history) == len((RELEASED / "picked/journal.jsonl").read_text().splitlines())
    assert "INV-001" in [event.result.control.value for event in history if getattr(event, "result", None)]


def test_a_released_ledger_keeps_each_rows_state(tmp_path):
    shutil.copy(RELEASED / "message/ledger.sqlite3", tmp_path)
    script, rows = RELEASED / "message/script.yaml", invoices(4)
    rows[1]["amount"] = "-1"
    keys = [row.key for row in Batch(script, rows, {}, {}).rows]
    with Ledger(tmp_path) as ledger:
        outcomes = [ledger.entry(key).outcome for key in keys]
    assert [outcome.status for outcome in outcomes] == ["done", "failed", "unknown", "pending"]
    assert outcomes[0].extracted == {"reference": "REF-9002"}
    resolve(script, 3, "done", runs_dir=tmp_path)
    with Ledger(tmp_path) as ledger:
        assert ledger.entry(keys[2]).outcome.status == "done"
