import pytest

from handrail_drivers.actions import Click, KeyPress
from handrail_sandbox.errors import ActionError

DELETE = "<button onclick=\"confirm('Delete 7 rows?') && fetch('/delete', {method: 'POST'})\">Delete</button>"


async def spot_of(browser, key):
    box = (await browser.describe(KeyPress(keys=(key,)))).box
    return {"x": box.x + box.width // 2, "y": box.y + box.height // 2}


async def test_an_alert_is_drawn_and_quoted(visit):
    browser = await visit("<button onclick=\"alert('Total wrong'); this.textContent = 'After'\">Go</button>")
    assert (await browser.click_on("button")).interruption == "dialog"
    assert '"Total wrong"' in await browser.told()
    picture = await browser.picture()
    assert picture.getpixel((640, 50)) == (255, 255, 255) != picture.getpixel((640, 700))
    await browser.keypress("Enter")
    assert "After" in await browser.text()


async def test_the_page_behind_a_dialog_is_as_the_batch_left_it(visit):
    browser = await visit("""<input autofocus oninput="document.body.bgColor = 'blue'" onchange="alert(1)">""")
    await browser.type("a")
    await browser.keypress("Tab")
    red, _, blue = (await browser.picture()).getpixel((640, 700))
    assert red < 20 < 100 < blue


async def test_nothing_is_deleted_until_the_model_accepts(visit, site):
    browser = await visit(DELETE)
    for refuse in (lambda: browser.keypress("Escape"), lambda: browser.type("\t\n")):
        await browser.click_on("button")
        await refuse()
    await browser.click_on("button")
    for stray in (lambda: browser.click(20, 20), lambda: browser.keypress("ctrl+l"), lambda: browser.type("a b\n")):
        with pytest.raises(ActionError, match="dialog is open"):
            await stray()
    await browser.click(**await spot_of(browser, "Escape"))
    assert not site.hits("/delete")
    await browser.click_on("button")
    accept = await spot_of(browser, "Enter")
    assert (await browser.describe(Click(**accept))).activates == ("OK", "Delete 7 rows?")
    assert (await browser.click(**accept)).wrote
    assert len(site.hits("/delete")) == 1


async def test_a_prompt_takes_text_and_a_second_dialog_follows(visit):
    browser = await visit("<button onclick=\"alert('Hello ' + prompt('Name?', 'nobody'))\">Go</button>")
    await browser.click_on("button")
    assert (await browser.type("Zoë\n")).interruption == "dialog"
    assert '"Hello Zoë"' in await browser.told()


async def test_the_model_chooses_whether_to_leave(visit, site):
    site.page("Next", "/next")
    browser = await visit("<a href=/next>Go</a><script>onbeforeunload = event => event.preventDefault()</script>")
    assert (await browser.click_on("a")).interruption == "dialog"
    await browser.keypress("Escape")
    assert (await browser.observe()).location == site.url + "/"
    await browser.click_on("a")
    await browser.keypress("Enter")
    assert await browser.text() == "Next"


async def test_closing_the_tab_ends_endless_alerts(visit):
    browser = await visit("<button onclick='for (;;) alert(1)'>Go</button>")
    await browser.click_on("button")
    await browser.keypress("ctrl+w")
    assert (await browser.observe()).location == "about:blank"


async def test_a_page_may_open_with_a_dialog(visit):
    browser = await visit("<script>alert('Welcome')</script>Inside")
    await browser.keypress("Enter")
    assert await browser.text() == "Inside"


async def test_a_dialog_that_the_model_has_not_seen_is_not_answered(visit, site):
    browser = await visit(DELETE)
    async with browser.page.context.expect_event("dialog"):
        await browser.read("setTimeout(() => document.querySelector('button').click())")
    with pytest.raises(ActionError, match="dialog opened"):
        await browser.keypress("Enter")
    assert "Delete 7 rows?" in await browser.told()
    assert not site.hits("/delete")
