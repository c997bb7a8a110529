"""One suite for every driver. On X11 the page runs in Chromium, which fills a private display."""

import io
import math
import string

import pytest
from PIL import Image

from handrail_sandbox.errors import ActionError
from support.input_page import started

PRINTABLE = "".join(map(chr, range(32, 127)))


@pytest.fixture(scope="module", params=["browser", "desktop", "host"])
async def screen(request):
    async with started(request.param) as pair:
        yield pair


@pytest.fixture
def driver(screen):
    return screen[0]


@pytest.fixture
def show(screen):
    async def show(scene, focus=None):
        driver, page = screen
        await page.show(scene, driver)
        if focus:
            await driver.click(*page.at(focus))
            await page.expect(lambda: page.events("click", "target"), [focus])
        return page

    return show


async def assert_nothing_is_held(driver, page):
    x, y = driver.size.width - 100, 100
    for step in (10, 0):
        await driver.move(x, y + step)
    await page.expect(lambda: [math.dist(at, (x, y)) < 2 for at in page.events("mousemove", "x", "y")[-1:]], [True])
    assert page.events("mousemove", "held", "buttons")[-1] == ([], 0)
    assert sorted(page.events("keydown", "code")) == sorted(page.events("keyup", "code"))


async def test_select_all_holds_no_shift(driver, show):
    page = await show("text", focus="old")
    await driver.keypress("CTRL", "A")
    await driver.type("new")
    await page.expect(lambda: page.value("old"), "new")
    assert not any("Shift" in held for held in page.events("keydown", "held"))


async def test_each_key_name_is_the_key_meant(driver, show):
    page = await show("keys", focus="pad")
    meant = dict.fromkeys(["ENTER", "RETURN", "Return"], ("Enter", 13))
    meant |= dict.fromkeys(["Left", "ArrowLeft"], ("ArrowLeft", 37))
    meant |= {"ESC": ("Escape", 27), "PageDown": ("PageDown", 34), "DEL": ("Delete", 46), "CMD": ("Meta", 91)}
    meant |= {"SPACE": (" ", 32), "BACKSPACE": ("Backspace", 8), "TAB": ("Tab", 9)}
    meant |= {f"F{number}": (f"F{number}", 111 + number) for number in range(1, 13)}
    for name in meant:
        await driver.keypress(name)
    await page.expect(lambda: page.events("keydown", "key", "keyCode"), list(meant.values()))
    await assert_nothing_is_held(driver, page)


@pytest.mark.parametrize(
    ("keys", "last"),
    [
        (["ctrl+s"], ("s", "KeyS", ["Control"])),
        (["CTRL", "SHIFT", "k"], ("K", "KeyK", ["Shift", "Control"])),
        (["SHIFT", "TAB"], ("Tab", "Tab", ["Shift"])),
        (["<"], ("<", "Comma", ["Shift"])),
    ],
)
async def test_a_combination_arrives_with_its_modifiers(driver, show, keys, last):
    page = await show("keys", focus="pad")
    await driver.keypress(*keys)
    await page.expect(lambda: page.events("keydown", "key", "code", "held")[-1:], [last])
    await assert_nothing_is_held(driver, page)


async def test_an_unknown_key_is_refused_and_nothing_is_pressed(driver, show):
    page = await show("text", focus="field")
    with pytest.raises(ActionError, match="NOSUCHKEY"):
        await driver.keypress("CTRL", "NOSUCHKEY")
    with pytest.raises(ActionError, match="NOSUCHKEY"):
        await driver.click(*page.at("next"), keys=["SHIFT", "NOSUCHKEY"])
    await driver.type("a")
    await page.expect(lambda: page.value("field"), "a")
    assert page.events("keydown", "key", "held") == [("a", [])]
    await assert_nothing_is_held(driver, page)


async def test_a_modifier_lasts_for_one_click(driver, show):
    page = await show("clicks")
    await driver.click(*page.at("row1"))
    await driver.click(*page.at("row4"), keys=["SHIFT"])
    await page.expect(lambda: page.value("rows"), ["1", "2", "3", "4"])
    await driver.click(*page.at("row2"))
    await page.expect(lambda: page.value("rows"), ["2"])
    assert page.events("mousedown", "held") == [[], ["Shift"], []]


async def test_a_double_click_is_two_clicks_and_one_double_click(driver, show):
    page = await show("clicks")
    await driver.double_click(*page.at("pad", 0.1))
    await assert_nothing_is_held(driver, page)
    assert page.events("click", "target") == ["pad", "pad"]
    assert page.events("dblclick", "target") == ["pad"]


@pytest.mark.parametrize(("button", "number"), [("wheel", 1), ("right", 2)])
async def test_other_buttons_click(driver, show, button, number):
    page = await show("clicks")
    await driver.click(*page.at("pad"), button)
    await page.expect(lambda: page.events("mouseup", "target", "button"), [("pad", number)])
    assert not page.events("click", "target")


async def test_back_and_forward_move_one_step_through_history(driver, show):
    page = await show("clicks")
    for link in ("first", "second"):
        await driver.click(*page.at(link, 0.02))
    await page.expect(lambda: page.state["hash"], "#second-page")
    for button, place in [("back", "#first-page"), ("forward", "#second-page")]:
        await driver.click(*page.at("pad"), button)
        await page.expect(lambda: page.state["hash"], place)


@pytest.mark.parametrize(
    "text",
    [PRINTABLE, "Müller €5 Привет ÉéÖß 東京 🙂", "-120.50", "--help", "one\n\ntwo\n", "aaAA  llll 1100"],
    ids=["ascii", "unicode", "number", "flag", "lines", "repeats"],
)
async def test_text_is_typed_exactly(driver, show, text):
    page = await show("text", focus="field")
    await driver.type(text)
    await page.expect(lambda: page.value("field"), text)


async def test_typed_letters_are_real_key_presses(driver, show):
    page = await show("text", focus="field")
    await driver.type(string.ascii_letters)
    right = [(letter, f"Key{letter.upper()}", ord(letter.upper())) for letter in string.ascii_letters]
    await page.expect(lambda: [key for key in page.events("keydown", "key", "code", "keyCode") if key[2] != 16], right)
    await assert_nothing_is_held(driver, page)


async def test_a_typed_tab_moves_the_focus_and_a_newline_is_enter(driver, show):
    page = await show("text", focus="field")
    await driver.type("Zoë\t東京\r\nx")
    await page.expect(lambda: (page.value("field"), page.value("next")), ("Zoë", "東京\nx"))
    assert page.events("keydown", "key").count("Enter") == 1


async def test_typing_leaves_the_clipboard_as_it_was(driver, show):
    page = await show("text", focus="old")
    await driver.keypress("ctrl+a")
    await driver.keypress("ctrl+c")
    await driver.click(*page.at("field"))
    await driver.type("<Привет 東京 🙂>")
    await driver.keypress("ctrl+v")
    await page.expect(lambda: page.value("field"), "<Привет 東京 🙂>old")


async def test_scrolling_goes_the_right_way_and_about_as_far(driver, show):
    page = await show("scrolling")

    async def scroll(right, down):
        before = (await page.read()).scrolled("pane")
        await driver.scroll(*page.at("pane"), right, down)
        await page.expect(lambda: page.scrolled("pane") != before, True)
        return [now - then for now, then in zip(page.scrolled("pane"), before, strict=True)]

    # On X11 a notch stands for 100 pixels, and Chromium moves 120 for it.
    for right, down in [(0, 500), (0, -300), (500, 0), (-300, 0), (200, 200)]:
        assert await scroll(right, down) == [pytest.approx(right, rel=0.25), pytest.approx(down, rel=0.25)]
    assert 0 < (await scroll(0, 20))[1] <= 120


@pytest.mark.parametrize(("name", "other"), [("pane", "frame"), ("frame", "pane")])
async def test_only_the_element_under_the_pointer_scrolls_and_the_frame_shows_where_it_stopped(
    driver, show, name, other
):
    page = await show("scrolling")
    await driver.scroll(*page.at(name, 0.25), 0, 500)
    frame = Image.open(io.BytesIO(await driver.screenshot())).convert("RGB")
    await assert_nothing_is_held(driver, page)
    stop = page.scrolled(name)[1]
    x, top = page.at(name, 0.1, 0)
    assert stop >= 400
    assert frame.getpixel((x, top + 5))[0] == pytest.approx(stop / 10, abs=1)
    assert page.scrolled(other) == page.scrolled("outer") == (0, 0)


async def test_a_two_point_drag_drops_once(driver, show):
    page = await show("dragging")
    await driver.drag(page.at("card"), page.at("tray"))
    await page.expect(lambda: page.events("dragend", "target"), ["card"])
    await assert_nothing_is_held(driver, page)
    assert page.value("tray") == "Tray card"


async def test_a_two_point_drag_sets_a_slider(driver, show):
    page = await show("dragging")
    await driver.drag(page.at("slider", 0.015), page.at("slider", 0.7))
    await page.expect(lambda: page.value("slider"), "7")
    await assert_nothing_is_held(driver, page)


async def test_a_two_point_drag_reorders_a_pointer_driven_list(driver, show):
    page = await show("dragging")
    await driver.drag(page.at("a"), page.at("c"))
    await page.expect(lambda: page.value("order"), "bcad")
    await assert_nothing_is_held(driver, page)


async def test_a_drag_follows_its_path_round_a_corner(driver, show):
    page = await show("drawing")
    await driver.drag((200, 200), (200, 500), (600, 500), keys=["SHIFT"])
    await assert_nothing_is_held(driver, page)
    assert page.events("mousedown", "x", "y", "held") == [(200, 200, ["Shift"])]
    assert page.events("mouseup", "x", "y") == [(600, 500)]
    assert [200, 500] in page.state["ink"]
    assert all(x == 200 or y == 500 for x, y in page.state["ink"])
    assert len(page.state["ink"]) >= 6


async def test_a_point_outside_the_screen_is_refused(driver, show):
    page = await show("drawing")
    with pytest.raises(ActionError, match="outside"):
        await driver.drag((200, 200), (driver.size.width, 200))
    await assert_nothing_is_held(driver, page)
    assert not page.events("mousedown", "x")
