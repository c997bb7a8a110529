import pytest

from handrail_drivers.actions import DoubleClick
from handrail_sandbox.errors import ActionError


async def test_keys_have_their_key_code_and_key_code_number(visit):
    browser = await visit(
        "<input autofocus><script>seen = [];onkeydown = e => seen.push([e.key, e.code, e.keyCode, e.shiftKey])</script>"
    )
    await browser.type("a?7 ")
    expected = [
        ["a", "KeyA", 65, False],
        ["?", "Slash", 191, True],
        ["7", "Digit7", 55, False],
        [" ", "Space", 32, False],
    ]
    assert await browser.read("seen") == expected


async def test_boxes_that_move_the_focus_in_a_timer_get_one_character_each(visit):
    box = "<input maxlength=1 oninput='setTimeout(() => this.nextSibling.focus(), 5)'>"
    browser = await visit(box * 6 + "<button></button>")
    await browser.click_on("input >> nth=0")
    await browser.type("482913")
    assert await browser.read("[...document.querySelectorAll('input')].map(box => box.value).join()") == "4,8,2,9,1,3"


async def test_a_huge_text_arrives_whole(visit):
    browser = await visit("<textarea id=t autofocus></textarea>", settle_seconds=20)
    text = ("Zoë wrote 東京 " * 10 + "\n") * 700
    await browser.type(text)
    assert await browser.read("t.value") == text


@pytest.mark.parametrize("focus", ["", "<textarea autofocus></textarea>"], ids=["no field", "a field that is a decoy"])
async def test_a_long_text_reaches_a_page_that_hears_only_keys(visit, focus):
    browser = await visit(f"{focus}<script>seen = ''; onkeydown = e => (seen += e.key, false)</script>")
    text = "echo abc; " * 101
    await browser.type(text)
    assert await browser.read("seen") == text


async def test_each_line_is_sent_where_enter_sends(visit):
    send = "if (event.key == 'Enter') { (self.sent ??= []).push(this.value.length); this.value = ''; return false }"
    browser = await visit(f'<textarea autofocus onkeydown="{send}"></textarea>')
    await browser.type(("x" * 500 + "\n") * 3)
    assert await browser.read("sent") == [500, 500, 500]


async def test_text_after_an_enter_that_left_the_page_is_not_typed(visit, site):
    site.page("<input id=next autofocus>", "/next")
    browser = await visit("<form action=/next><input name=q autofocus></form>")
    with pytest.raises(ActionError, match="after 3 of 7"):
        await browser.type("ab\nrest")
    await browser.settle()
    assert await browser.read("next.value") == ""


async def test_tab_waits_for_the_field_that_the_text_enables(visit):
    browser = await visit(
        "<input autofocus oninput='setTimeout(() => b.disabled = false, 100)'><input id=b disabled><input>"
    )
    await browser.type("x\ty")
    assert await browser.read("b.value") == "y"


async def test_a_double_click_and_a_click_select_the_line(visit):
    browser = await visit("<input id=i value='two words'>")
    await browser.perform(DoubleClick(x=20, y=18))
    await browser.click(20, 18)
    await browser.type("one")
    assert await browser.read("i.value") == "one"


async def test_a_copy_button_fills_the_clipboard(visit):
    browser = await visit("<button onclick=\"navigator.clipboard.writeText('INV-7')\">Copy</button><input id=i>")
    await browser.click_on("button")
    await browser.click_on("input")
    await browser.keypress("ctrl+v")
    assert await browser.read("i.value") == "INV-7"


async def test_command_shortcuts_edit_as_control_ones_do(visit):
    browser = await visit("<input id=i value=old autofocus>")
    await browser.keypress("CMD", "A")
    await browser.type("new")
    assert await browser.read("i.value") == "new"
