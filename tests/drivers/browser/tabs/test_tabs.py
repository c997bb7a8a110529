import pytest

from handrail_sandbox.errors import ActionError


async def go_to(browser, address):
    await browser.keypress("CTRL", "L")
    return await browser.type(address + "\n")


@pytest.mark.parametrize("whole", [False, True])
async def test_address_bar_history_and_reload(visit, site, whole, chromium, full_chromium):
    site.page("Second", "/second")
    browser = await visit(
        "<input autofocus oninput=\"fetch('/typed')\">First", process=full_chromium if whole else chromium
    )
    assert (await go_to(browser, site.url.removeprefix("http://") + "/second")).interruption == "navigation"
    assert f'"{site.url}/second"' in await browser.told()
    await browser.keypress("ALT", "LEFT")
    assert await browser.text() == "First"
    await browser.keypress("ALT", "LEFT")
    assert "no page to go back to" in await browser.told()
    await browser.keypress("ALT", "RIGHT")
    loads = len(site.hits("/second"))
    await browser.keypress("F5")
    assert (len(site.hits("/second")), site.hits("/typed")) == (loads + 1, [])


async def test_a_reload_does_not_repeat_a_post_unasked(visit, site):
    site.page("Paid", "/pay")
    browser = await visit("<form method=post action=/pay><button>Pay</button></form>")
    await browser.click_on("button")
    assert (await browser.keypress("F5")).interruption == "dialog"
    await browser.keypress("Escape")
    assert len(site.hits("/pay")) == 1
    await browser.keypress("F5")
    await browser.keypress("Enter")
    assert len(site.hits("/pay", "POST")) == 2


async def test_tabs_open_switch_and_close(visit, site):
    site.page("Second", "/second")
    browser = await visit("First")
    assert (await browser.keypress("CTRL", "T")).interruption is None
    await browser.type(site.url + "/second\n")
    assert await browser.text() == "Second"
    assert (await browser.keypress("CTRL", "TAB")).interruption == "tab"
    assert (await browser.text(), "Tab 1 of 2" in await browser.told()) == ("First", True)
    await browser.keypress("CTRL", "W")
    assert await browser.text() == "Second"
    await browser.keypress("CTRL", "W")
    assert (await browser.observe()).location == "about:blank"


@pytest.mark.parametrize("button", ["left", "wheel"])
async def test_a_link_opens_a_tab(visit, site, slow, button):
    site.page(slow(0.2, "Second"), "/second")
    browser = await visit(f"<a href=/second {'target=_blank' if button == 'left' else ''}>Open</a>")
    assert (await browser.click_on("a", button=button)).interruption == "tab"
    assert await browser.text() == "Second"


async def test_a_popup_fills_the_frame_and_gives_way_to_its_opener(visit, site):
    site.page("<button style='position:fixed;right:0;bottom:0' onclick='window.close()'>Close</button>", "/popup")
    browser = await visit("<button onclick=\"window.open('/popup', '', 'width=300,height=200')\">Opener</button>")
    await browser.click_on("button")
    assert (await browser.picture()).size == browser.size
    assert (await browser.click(1270, 790)).interruption == "tab"
    assert await browser.text() == "Opener"


async def test_a_blank_page_follows_the_last_tab(visit, site):
    browser = await visit("First")
    await browser.page.close()
    assert (await browser.observe()).location == "about:blank"
    await go_to(browser, site.url)
    assert await browser.text() == "First"


@pytest.mark.parametrize(
    "address", ["file:///etc/hostname", "chrome://version", "view-source:http://a", "javascript:alert(1)"]
)
async def test_the_address_bar_opens_only_the_web(visit, site, address):
    browser = await visit("First")
    with pytest.raises(ActionError, match="http"):
        await go_to(browser, address)
    assert (address in await browser.told(), await browser.text()) == (True, "First")


async def test_a_click_planned_on_a_page_that_has_since_left_is_refused(visit, site):
    site.page("<button style='width:100%;height:300px' onclick=\"fetch('/pay')\">Pay</button>", "/next")
    browser = await visit("First")
    await browser.read("setTimeout(() => location = '/next')")
    await browser.page.wait_for_url("**/next")
    with pytest.raises(ActionError, match="another address"):
        await browser.click(100, 100)
    await browser.observe()
    assert not site.hits("/pay")
    assert (await browser.click(100, 100)).interruption is None
