import pytest

from handrail_drivers.actions import Click, KeyPress

COLOURS = """<body style="margin:0"><script>events = []</script>
<select id=s style="display:block;width:200px;height:30px" onchange="events.push('change')">
<option>Red<option style="background:rgb(0,200,0)">Green<option style="background:rgb(0,0,200)">Blue
<option disabled>Black<option>Hélios SARL</select>
<button style="width:400px;height:300px" onmousedown="events.push('beneath')"></button>"""


def find(picture, colour):
    rows = [y for y in range(picture.height) if picture.getpixel((180, y)) == colour]
    return {"x": 180, "y": (rows[0] + rows[-1]) // 2}


@pytest.mark.parametrize("where", ["page", "modal", "frame", "full"])
async def test_a_click_on_an_option_selects_it_and_reaches_nothing_beneath(visit, site, where, request, full_chromium):
    html = {
        "modal": f"<dialog id=d style='margin:40px'>{COLOURS}</dialog><script>d.showModal()</script>",
        "frame": f"<iframe src={site.page(COLOURS, '/inner')} style='margin:30px;height:40px'></iframe>",
    }.get(where, COLOURS)
    browser = await visit(html, **({"process": full_chromium} if where == "full" else {}))
    await browser.click_on("select", "iframe" if where == "frame" else None)
    spot = find(await browser.picture(), (0, 0, 200))
    assert (await browser.describe(Click(**spot))).activates == ("Blue",)
    await browser.click(**spot)
    assert await browser.page.frames[-1].evaluate("[s.value, events]") == ["Blue", ["change"]]
    assert (await browser.picture()).getpixel((180, spot["y"])) != (0, 0, 200)


async def test_keys_work_in_an_open_list(visit):
    browser = await visit(COLOURS)
    await browser.keypress("Tab")
    await browser.keypress("Space")
    for _ in range(3):
        await browser.keypress("Down")
    assert (await browser.describe(KeyPress(keys=("Enter",)))).activates == ("Hélios SARL",)
    await browser.keypress("Escape")
    assert await browser.read("[s.value, events]") == ["Red", []]
    await browser.click_on("select")
    await browser.type("Hélios SARL\t")
    assert await browser.read("[s.value, events, document.activeElement.localName]") == [
        "Hélios SARL",
        ["change"],
        "button",
    ]


async def test_a_click_beside_the_list_only_closes_it(visit):
    browser = await visit(COLOURS)
    await browser.click_on("select")
    await browser.click(350, 250)
    assert await browser.read("[s.value, events]") == ["Red", []]
    await browser.click(180, 60)
    assert await browser.read("events") == ["beneath"]


async def test_a_long_list_near_the_bottom_opens_upwards_and_scrolls(visit):
    options = "".join(f"<option>Item {number}" for number in range(300))
    browser = await visit(f"<select id=s style='position:fixed;left:0;bottom:0;width:200px'>{options}</select>")
    await browser.click_on("select")
    await browser.scroll(100, 600, scroll_y=100_000)
    await browser.click(100, 770)
    assert await browser.read("s.value") == "Item 299"


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("date", "2026-03-15", "2026-03-15"),
        ("date", "03/15/2026", "2026-03-15"),
        ("datetime-local", "2026-03-15 14:30", "2026-03-15T14:30"),
        ("time", "14:30", "14:30"),
        ("time", "2:30 PM", "14:30"),
        ("text", "2026-03-15", "2026-03-15"),
    ],
)
async def test_typing_sets_a_date_field(visit, kind, text, value):
    browser = await visit(f"<input id=d type={kind} oninput='seen = this.value'>", locale="en-US")
    await browser.click_on("input")
    await browser.type(text)
    assert await browser.read("[d.value, seen]") == [value, value]


async def test_tab_after_a_whole_date_goes_to_the_next_field(visit):
    browser = await visit("<input type=date autofocus><input type=date><input id=i>")
    await browser.type("2026-03-15\t2026-03-16")
    await browser.keypress("Tab")
    await browser.type("next")
    assert await browser.read("i.value") == "next"


async def test_a_calendar_icon_gives_a_note_on_how_to_type(visit):
    browser = await visit("<input id=d type=date style='position:fixed;left:0;top:0;width:200px;height:30px'>")
    await browser.click(192, 16)
    assert "2026-03-15" in await browser.told()
    await browser.type("2027-01-31")
    assert await browser.read("[d.value, d.matches(':open')]") == ["2027-01-31", False]


async def test_a_validation_message_is_quoted(visit):
    browser = await visit("<form><input id=i><button>Go</button></form><script>i.setCustomValidity('Too odd')</script>")
    assert not (await browser.click_on("button")).wrote
    assert '"Too odd"' in await browser.told()
    assert (await browser.picture()).crop((0, 40, 300, 90)).getextrema()[2][0] < 128  # the bubble's text and icon


async def test_a_script_that_only_checks_a_field_gives_no_note(visit):
    browser = await visit("<input type=email autofocus oninput='this.checkValidity()'>")
    await browser.type("a")
    assert await browser.told() == ""


async def test_suggestions_of_a_field_are_listed(visit):
    browser = await visit("<input list=l><datalist id=l><option>Oslo<option>Lima</datalist>")
    await browser.click_on("input")
    assert "Oslo, Lima" in await browser.told()
