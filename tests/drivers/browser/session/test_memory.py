import gc
import threading

from handrail_drivers.browser.driver import Browser


async def test_finished_requests_are_let_go_and_one_in_flight_is_kept(site):
    def held():
        gc.collect()
        return sum(
            type(thing).__name__ == "Request" and "playwright" in type(thing).__module__ for thing in gc.get_objects()
        )

    release = threading.Event()
    site.page(lambda request: release.wait(60) and "late", "/slow")
    async with Browser(site.page("<p>Busy")) as browser:
        before = held()
        async with browser.page.expect_response("**/slow") as slow:
            await browser.page.evaluate(
                "async () => { const get = async (url) => (await fetch(url)).text(); get('/slow');"
                "for (let n = 0; n < 900; n++) await get('/') }"
            )
            release.set()
        assert await (await slow.value).text() == "late"
        assert held() - before < 2 * 400  # each has a wrapper of the same name
