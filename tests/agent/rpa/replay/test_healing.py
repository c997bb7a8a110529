import re

import pytest

from handrail.testing import Act, Emulator, Say
from handrail_drivers.actions import Click, KeyPress, Type
from support.books import FIELDS, SAVE, invoices

PLACED = "style='position: fixed; left: 600px; top: {}px; width: 100px; height: 40px'"
STORE, TOTAL = Click(x=650, y=420), Click(x=650, y=320)
RENAMED_SAVE = SAVE.replace('"Save"', f'"Store" {PLACED.format(400)}')
RENAMED_AMOUNT = f"<input name=amount aria-label=Total {PLACED.format(300)}>"


async def test_a_renamed_save_is_healed_once_and_the_repair_is_written_beside_the_script(books, script, play):
    books.buttons[0], original = RENAMED_SAVE, script.read_text()
    with Emulator([Act(STORE), Say("Clicked Store.")]) as api:
        done = await play(script, invoices(3), heal=True, approve="routine", timeout=0.5, **api.options)
    assert (done.status, done.steps, books.saved, books.deleted) == ("completed", 2, invoices(3), 0)
    assert 'click "button Save"' in api.requests[0].text
    assert (script.read_text(), done.healed.read_text()) == (original, original.replace("Save", "Store"))
    await play(done.healed, invoices(4))
    assert books.saved == invoices(4)


@pytest.mark.parametrize("goes_on_to_save", [False, True])
async def test_a_renamed_field_is_bound_again_and_nothing_is_saved_twice(books, script, play, goes_on_to_save):
    books.fields[2] = RENAMED_AMOUNT
    fill = [TOTAL, Type(text="2.25"), *[KeyPress(keys=["Enter"])] * goes_on_to_save]
    with Emulator([Act(*fill), Say("Filled.")]) as api:
        done = await play(script, invoices(2), heal=True, approve="routine", timeout=0.5, **api.options)
    assert (done.status, sorted(books.saved, key=str)) == ("completed", invoices(2))
    assert "2.25" not in done.healed.read_text()


async def test_a_wrong_value_from_the_model_is_not_saved(books, script, play):
    books.fields[2] = RENAMED_AMOUNT
    with Emulator([Act(TOTAL, Type(text="999")), Say("Filled.")]) as api:
        done = await play(script, invoices(1), heal=True, approve="routine", timeout=0.5, **api.options)
    assert (done.rows[0].status, books.saved, done.healed) == ("failed", [], None)


@pytest.mark.parametrize(
    ("turn", "status", "row"),
    [(Act(STORE), "needs_approval", "pending"), (Say("BLOCKED: no such button"), "failed", "failed")],
)
async def test_healing_that_does_not_act_leaves_the_row_to_run_again(books, script, play, turn, status, row):
    books.buttons[0] = RENAMED_SAVE
    with Emulator([turn]) as api:
        done = await play(script, invoices(1), heal=True, timeout=0.5, **api.options)
    assert (done.status, done.rows[0].status, books.saved) == (status, row, [])


async def test_nothing_is_healed_past_a_doubtful_commit(books, script, play):
    script.write_text(re.sub(r"(?s)  form: .*?(?=- expect)", "- click: Confirm\n", script.read_text()))
    books.fields = FIELDS
    with Emulator([]) as api:
        done = await play(script, invoices(1), heal=True, approve="all", timeout=0.5, **api.options)
    assert (done.rows[0].status, api.requests, len(books.saved)) == ("unknown", [], 1)


async def test_a_dialog_that_comes_at_one_row_is_named_and_can_be_closed(books, script, play):
    news = f"""<dialog id=news><h2>What's new</h2><button {PLACED.format(400)} onclick='news.close()'>Got it</button>
        </dialog><script>news.showModal()</script>"""
    books.banner = news
    done = await play(script, invoices(1), timeout=0.5)
    assert (done.rows[0].status, 'The dialog "What\'s new" is in the way' in done.text) == ("failed", True)
    books.on_save = lambda form: setattr(books, "banner", "")
    with Emulator([Act(STORE), Say("Closed it.")]) as api:
        done = await play(script, invoices(2), heal=True, approve="routine", timeout=0.5, **api.options)
    assert (done.status, sorted(books.saved, key=str)) == ("completed", invoices(2))
