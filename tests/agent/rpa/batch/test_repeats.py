"""Rows whose keys change after they were entered."""

import re

import pytest

from handrail import UsageError

ROWS = [{"name": "Bo Yu", "count": "7"}, {"name": "Cy Do", "count": "3"}]
NEW = {"name": "Di Wu", "count": "5"}


@pytest.fixture
async def entered(orders):
    await orders.record()
    assert await orders.replay(ROWS) == "done done"
    return orders


@pytest.mark.parametrize("change", ["recording", "key"])
async def test_done_rows_are_not_entered_again_under_new_keys(entered, change):
    options = {"key": "name"} if change == "key" else {}
    if change == "recording":
        entered.script.write_text(re.sub(r"(?m)^id: .*", "id: another", entered.script.read_text()))
    for _ in range(2):
        with pytest.raises(UsageError, match=r"(?s)Row 2 was entered.*Row 3 was entered.*--repeats skip"):
            await entered.replay([NEW, *ROWS], **options)
    assert await entered.replay([NEW, *ROWS], repeats="skip", **options) == "done done done"
    assert await entered.replay([NEW, *ROWS], **options) == "done done done"


async def test_an_edited_row_is_entered_only_when_that_is_asked_for(entered):
    edited = [{**ROWS[0], "count": "700"}, ROWS[1], NEW]
    with pytest.raises(UsageError, match=r"^Row 1 differs in one cell from what was row 1.*\nNo row was run"):
        await entered.replay(edited)
    await entered.replay(edited, also_stored=1, repeats="enter")
    assert entered.stored[3:] == [edited[0], NEW]


async def test_other_data_for_the_same_names_is_entered(entered):
    assert await entered.replay([{**row, "count": "9"} for row in ROWS], also_stored=2) == "done done"


async def test_under_a_key_a_twin_is_refused_and_an_edit_is_reported(orders):
    await orders.record()
    with pytest.raises(UsageError, match="is in row 1 too, and it is the --key"):
        await orders.replay([*ROWS, {**ROWS[0], "count": "8"}], key="name")
    await orders.replay(ROWS, key="name")
    assert await orders.replay([{**ROWS[0], "count": "700"}, ROWS[1]], also_stored=1, key="name") == "failed done"
    assert "the change was not entered" in orders.result.rows[0].error
