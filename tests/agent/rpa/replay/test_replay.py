import asyncio
import csv
from pathlib import Path
from xml.etree import ElementTree

import pytest

from handrail import Answer, UsageError, resolve
from support.books import DELETE, FIELDS, FIRST, SAVE, invoices
from support.site import Reply

COVER = "<div style='position: fixed; inset: 150px 0 0; background: #eee'>We use cookies</div>"


def statuses(result):
    return [row.status for row in result.rows]


async def test_other_rows_store_only_their_own_values_and_are_not_repeated(books, script, play, tmp_path):
    rows = [*invoices(2), {"number": '=1+1 <b> "{{amount}}"', "supplier": "Acme", "amount": "1.00"}, *invoices(1)]
    done = await play(script, rows, out=tmp_path / "out.csv", junit=tmp_path / "out.xml")
    assert (done.status, books.saved) == ("completed", rows)
    assert "INV-001" not in script.read_text()
    results = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig")))
    assert results[0] == {**rows[0], "status": "done", "error": "", "reference": "REF-9001"}
    assert results[2]["number"].startswith("'=")
    assert len(ElementTree.parse(tmp_path / "out.xml").findall("testcase")) == 4
    assert all(Path(row.evidence).stat().st_size for row in done.rows)
    more = invoices(1, start=9)
    again = await play(script, [*more, *reversed(rows)])
    assert (statuses(again), books.saved[4:]) == (["done"] * 5, more)
    await play(script, more, batch="April")
    assert books.saved[4:] == more * 2


async def test_an_async_on_event_hears_each_row(script, play):
    heard = []

    async def hear(event):
        await asyncio.sleep(0)
        heard.append(event.event)

    await play(script, invoices(2), on_event=hear)
    assert (heard.count("row_ended"), heard[-1]) == (2, "finished")


@pytest.mark.parametrize(
    "drift",
    [
        {"banner": "<div style='height: 900px'>Maintenance tonight <a href=/x>Save the date</a></div>"},
        {"banner": COVER},
        {"fields": FIELDS[::-1]},
        {"buttons": [DELETE, SAVE]},
        {"buttons": [SAVE.replace("Save", "Save and close"), SAVE, SAVE]},
        {"delay": 2},
    ],
    ids=["banner", "cover", "reordered", "swapped", "namesakes", "slow"],
)
@pytest.mark.parametrize("by_enter", [False, True])
async def test_drift_that_leaves_the_targets_replays_correctly(books, recorded, script, play, drift, by_enter):
    script.write_text(await recorded(books, by_enter=by_enter))
    vars(books).update(drift)
    done = await play(script, invoices(1))
    assert (statuses(done), books.saved, books.deleted) == (["done"], invoices(1), 0), done.text


@pytest.mark.parametrize(
    ("drift", "cause"),
    [
        ({"fields": FIELDS[:2]}, '"Amount" is not on the page'),
        ({"fields": [*FIELDS, FIELDS[2]]}, "more than one"),
        ({"buttons": [SAVE.replace("Save", "Store"), DELETE]}, '"Save" is not on the page'),
        ({"buttons": [SAVE, DELETE.replace("Delete", "Save")]}, "more than one"),
        ({"fields": [FIELDS[0].replace("<input", "<input maxlength=2"), *FIELDS[1:]]}, 'holds "00" instead'),
        (
            {"fields": [*FIELDS[:2], FIELDS[2].replace("<input", "<input onblur='value = parseInt(value)'")]},
            '"2"',
        ),
        (
            {"fields": [*FIELDS[:2], FIELDS[2].replace("<input", "<input oninput='form.number.value = 1'")]},
            '"1" instead',
        ),
        ({"fields": [FIELDS[0], FIELDS[1].replace("Acme Ltd", "Acme Ltd."), FIELDS[2]]}, 'no option "Acme Ltd"'),
    ],
)
async def test_drift_that_could_write_wrong_data_stops_before_the_commit(books, script, play, drift, cause):
    vars(books).update(drift)
    done = await play(script, invoices(1), timeout=0.5)
    assert (statuses(done), books.saved, books.deleted) == (["failed"], [], 0)
    assert cause in done.rows[0].error


async def test_a_button_that_moves_at_the_last_moment_is_not_mistaken(books, script, play):
    books.buttons = [SAVE.replace("<input", "<input onpointerover='this.before(this.nextSibling)'"), DELETE]
    done = await play(script, invoices(1), timeout=0.5)
    assert (books.deleted, statuses(done) == ["done"]) == (0, bool(books.saved))


@pytest.mark.parametrize(
    ("answer", "status", "said"),
    [
        (None, "refused", "Amounts start at zero"),
        (Reply("<p>That period is closed", 422), "refused", "That period is closed"),
        (Reply("<p>Slow down", 429), "failed", "429"),
        (Reply("<p>Oops", 500), "unknown", "500"),
        (Reply("<p role=status>Invoice 002 was saved. Reference: REF-1", 502), "unknown", "502"),
        (Reply("<p role=status>Error: Invoice 002 was saved. Not really."), "unknown", "Error"),
        (Reply("<p>Welcome"), "unknown", "Welcome"),
    ],
)
async def test_a_save_that_is_not_confirmed_is_never_done(books, script, play, answer, status, said):
    rows = invoices(2)
    rows[0]["amount"] = "1.00" if answer else "-1.00"
    books.on_save = lambda form: answer if form["number"] == "002" else None
    done = await play(script, rows, timeout=0.5)
    assert (done.status, statuses(done), books.saved) == ("failed", [status, "done"], rows[1:])
    assert said in done.rows[0].error
    await play(script, rows, timeout=0.5)
    assert len(books.site.hits("/save")) == (3 if status == "failed" else 2)


async def test_an_unknown_row_waits_for_a_person(books, script, play, tmp_path):
    books.on_save = lambda form: Reply("", 500)
    rows = invoices(2)
    assert "handrail resolve" in (await play(script, rows)).rows[0].error
    books.on_save = lambda form: None
    resolve(script, 1, "done", runs_dir=tmp_path / "runs")
    resolve(script, 2, "retry", runs_dir=tmp_path / "runs")
    with pytest.raises(UsageError, match="only an unknown row"):
        resolve(script, 1, "retry", runs_dir=tmp_path / "runs")
    assert (statuses(await play(script, rows)), books.saved) == (["done", "done"], rows[1:])


async def test_several_bad_rows_stop_the_batch_but_cannot_block_it(books, script, play):
    rows = [{**row, "amount": "-1"} for row in invoices(3)] + invoices(1, start=7)
    assert statuses(await play(script, rows, stop_after=3)) == ["refused"] * 3 + ["pending"]
    assert statuses(await play(script, rows, stop_after=3)) == ["refused"] * 3 + ["done"]


async def test_an_interrupt_lets_a_commit_under_way_end(books, script, play, monkeypatch):
    monkeypatch.setattr("handrail.rpa.batch.batch.GRACE_SECONDS", 60)
    running, loop = asyncio.create_task(play(script, invoices(2))), asyncio.get_running_loop()
    books.on_save = lambda form: loop.call_soon_threadsafe(running.cancel) and None
    with pytest.raises(asyncio.CancelledError):
        await running
    assert books.saved == invoices(1)
    assert (statuses(await play(script, invoices(2))), books.saved) == (["done", "done"], invoices(2))


async def test_a_trial_and_a_stop_before_each_commit(books, script, play):
    rows, asked = invoices(4), []
    trial = await play(script, rows, first=1)
    assert (trial.status, statuses(trial)) == ("completed", ["done", "pending", "pending", "pending"])
    unattended = await play(script, rows, ask_before_commit=True, approve="all")
    assert (unattended.status, len(books.saved)) == ("needs_approval", 1)

    def approver(question):
        asked.append(question.checks[0].message)
        return Answer(approved=len(asked) == 1)

    declined = await play(script, rows, ask_before_commit=True, approve=approver)
    assert (declined.status, statuses(declined), books.saved) == ("declined", ["done"] * 2 + ["pending"] * 2, rows[:2])
    assert "number = 003" in asked[0]
    assert (await play(script, rows, confirm="save")).status == "needs_approval"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"variables": {"number": "1", "supplier": "Acme"}}, "amount has no value"),
        ({"variables": {**FIRST, "colour": "red"}}, "no variable colour"),
        ({"data": [{"number": "1", "vendor": "Acme", "amount": "1"}]}, "no column supplier. Found: number, vendor"),
        ({"data": [FIRST, {**FIRST, "amount": "lots"}]}, r"row 2\), column amount: 'lots' is not a number"),
        ({"data": [FIRST], "heal": True}, "MODEL_API_KEY"),
        ({"data": [FIRST], "app": "xterm"}, "is for a browser"),
    ],
)
async def test_bad_input_runs_no_step(books, script, play, arguments, cause):
    seen = len(books.site.requests)
    with pytest.raises(UsageError, match=cause):
        await play(script, **arguments)
    assert len(books.site.requests) == seen


async def test_a_script_written_from_nothing_runs_and_its_last_click_is_a_commit(books, play, tmp_path):
    script = tmp_path / "hand.yaml"
    script.write_text(
        """
format: 2
id: by-hand
variables: {n: text}
steps:
- fill: number
  with: "{{n}}"
- fill: Amount
  with: 007
- extract: typed
  in: Amount
- click: Save
- expect: was saved
"""
    )
    done = await play(script, variables={"n": "A"}, url=books.url)
    assert (books.saved, done.rows[0].extracted) == (
        [{"number": "A", "supplier": "", "amount": "007"}],
        {"typed": "007"},
    )
    books.on_save = lambda form: Reply("", 503)
    assert statuses(await play(script, variables={"n": "B"}, url=books.url)) == ["unknown"]


async def test_a_profile_may_come_from_the_environment(books, script, play, tmp_path, monkeypatch):
    monkeypatch.setenv("HANDRAIL_PROFILE", str(tmp_path / "profile"))
    assert (await play(script, invoices(1))).status == "completed"
    assert books.saved == invoices(1)
    assert any((tmp_path / "profile").iterdir())
