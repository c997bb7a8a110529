import pytest

from handrail_sandbox.errors import ActionError

# The two have the same length and, in a monospaced font, the same width: masked, they must look alike.
SECRET, TWIN = "hunter2-Zq81x", "walrus7-Kp40m"
STYLE = "<style>*{font:16px monospace;caret-color:transparent}</style>"
FIELDS = "<input id=a type=password><input id=b><textarea id=c></textarea><p id=echo></p>"


async def enter(browser, selector="#a", value=SECRET, origins=(), frame=None):
    browser.guard_secret(value)
    await browser.click_on(selector, frame)
    await browser.type_secret(value, origins)
    await browser.settle()


async def test_a_secret_goes_only_into_a_single_line_field(visit):
    browser = await visit(FIELDS + "<button onclick='prompt()'>Ask</button>")
    await enter(browser)
    for selector in ("#c", "button"):
        with pytest.raises(ActionError, match="only into"):
            await enter(browser, selector)
    await browser.keypress("Escape")
    await browser.keypress("ctrl+l")
    with pytest.raises(ActionError, match="address bar"):
        await browser.type_secret(SECRET, ())
    assert await browser.read("[a.value, b.value, c.value]") == [SECRET, "", ""]


async def test_the_origin_of_the_fields_own_frame_decides(visit, other_site, full_chromium):
    inner = other_site.page(FIELDS + "<script>origin = top.origin</script>").replace("127.0.0.1", "localhost")
    browser = await visit(
        f"<iframe src={inner}></iframe>", allow=f"localhost:{other_site.server_port}", process=full_chromium
    )
    with pytest.raises(ActionError, match="localhost"):
        await enter(browser, frame="iframe")
    assert await browser.page.frames[1].evaluate("a.value") == ""
    await enter(browser, frame="iframe", origins=(inner,))
    assert await browser.page.frames[1].evaluate("a.value") == SECRET


async def test_a_code_is_spread_over_boxes(visit):
    browser = await visit("<input maxlength=1 oninput='this.nextSibling?.focus()'>" * 6)
    await enter(browser, "input >> nth=0", "482913")
    assert await browser.read("[...document.querySelectorAll('input')].map(box => box.value).join('')") == "482913"


SHOWN = {
    "revealed": "a.type = 'text'",
    "other field": "c.value = 'It is ' + a.value",
    "split echo": "echo.innerHTML = `Wrong: <b>${a.value.slice(0, 4)}</b>${a.value.slice(4)}!`",
    "closed shadow root": "echo.attachShadow({mode: 'closed'}).textContent = a.value",
    "frame": "f.contentDocument.body.innerHTML = `<tt>${a.value}`",
    "dialog": "alert('Wrong: ' + a.value)",
}


@pytest.mark.parametrize("script", SHOWN.values(), ids=SHOWN)
async def test_a_frame_does_not_depend_on_the_secret(visit, script):
    pictures = []
    for value in (SECRET, TWIN):
        browser = await visit(f'{STYLE}{FIELDS}<iframe id=f></iframe><button onclick="{script}">Show</button>')
        await enter(browser, value=value)
        before = await browser.picture()
        await browser.click_on("button")
        pictures.append(await browser.picture())
    assert pictures[0] == pictures[1] != before


async def test_a_secret_cannot_be_copied_cut_dragged_or_pasted_out(visit):
    browser = await visit(FIELDS + "<button onclick='navigator.clipboard.writeText(b.value)'>Copy</button>")
    await enter(browser, "#b")
    await browser.keypress("shift+left")
    start, end = (await browser.centre("#b")).values(), (await browser.centre("#c")).values()
    for attempt in ("ctrl+c", "cmd+x", "ctrl+insert", "shift+delete", None):
        with pytest.raises(ActionError, match="cannot be copied"):
            await (browser.keypress(attempt) if attempt else browser.drag(start, end))
    await browser.click_on("#c", button="wheel")
    await browser.click_on("button")
    await browser.click_on("#c")
    await browser.keypress("ctrl+v")
    assert await browser.read("[b.value, c.value]") == [SECRET, ""]


async def test_a_field_that_repeats_a_secret_stays_masked_while_it_is_edited(visit):
    browser = await visit(FIELDS + "<script>a.oninput = () => c.value = a.value</script>")
    await enter(browser)
    await browser.observe()
    await browser.click_on("#c")
    await browser.keypress("Backspace")
    assert (await browser.picture()).getpixel(tuple((await browser.centre("#c")).values())) == (0x44, 0x44, 0x44)


async def test_other_text_can_still_be_copied(visit):
    browser = await visit(FIELDS)
    await enter(browser)
    await browser.type("\tplain")
    for keys in ("ctrl+a", "ctrl+c", "Tab", "ctrl+v"):
        await browser.keypress(keys)
    assert await browser.read("c.value") == "plain"


async def test_a_secret_cannot_be_edited_into_something_that_is_not_masked(visit):
    browser = await visit(FIELDS)
    await enter(browser, "#b")
    await browser.keypress("Left")
    await browser.type("_")
    assert await browser.read("b.value") == SECRET + "_"
    await browser.keypress("Backspace")
    assert await browser.read("b.value") == ""
