"""A server stores a row and gives no proper answer. Left alone, Chromium would send the save again."""

import time

import pytest

import handrail
from handrail_drivers.browser.session import launch
from support.orders import FILL, FIRST, SAVE, single_page
from support.site import Reply
from support.tls import GOODBYE, TlsFront

ROWS = [{"name": "Bo Yu", "count": "1"}, {"name": "Lost", "count": "2"}, {"name": "Cy Do", "count": "3"}]
both_protocols = pytest.mark.parametrize("http2", [False, True], ids=["http1", "http2"])


@pytest.fixture(scope="module")
async def chromium():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(launch, "_FLAGS", [*launch._FLAGS, "--ignore-certificate-errors"])
        async with handrail.Chromium() as process:
            yield process


@both_protocols
@pytest.mark.parametrize("fault", ["crash", "goodbye", "408"])
@pytest.mark.parametrize("sender", ["form", "script"])
async def test_a_save_over_https_is_stored_once(orders, site, record, tmp_path, http2, fault, sender):
    if sender == "script":
        single_page(site, "out.textContent = await reply.text()")
    with TlsFront(site, tmp_path / "nginx", http2=http2) as front:

        def accept(row):
            if row["name"] != "Lost" or orders.stored.count(row) > 1:
                return "Order saved."
            return front.crash() if fault == "crash" else Reply("", GOODBYE if fault == "goodbye" else 408)

        orders.accept = accept
        orders.script = await record(front.url, [[*FILL, SAVE], "Done."], FIRST)
        assert await orders.replay(ROWS, also_stored=1) == "done unknown done"


@both_protocols
async def test_a_click_outside_a_replay_is_stored_once(orders, site, chromium, tmp_path, http2):
    with TlsFront(site, tmp_path / "nginx", http2=http2) as front:
        orders.accept = lambda row: front.crash() if len(orders.stored) == 1 else "Order saved."
        async with handrail.Browser(front.url, process=chromium) as browser:
            await browser.page.fill("[name=count]", "4")
            async with browser.page.expect_event("requestfailed", lambda request: request.method == "POST"):
                await browser.page.click("#save", no_wait_after=True)
    assert len(orders.stored) == 1


@both_protocols
async def test_slow_saves_go_through_a_server_that_often_closes_its_connections(orders, site, record, tmp_path, http2):
    single_page(site, "out.textContent = await reply.text(); await fetch('/')")
    with TlsFront(site, tmp_path / "nginx", http2=http2, requests_per_connection=2) as front:
        orders.script = await record(front.url, [[*FILL, SAVE], "Done."], FIRST)
        orders.accept = lambda row: time.sleep(1.2) or "Order saved."
        assert await orders.replay(ROWS) == "done done done"


async def test_a_save_over_http_that_is_answered_408_is_stored_once(orders):
    await orders.record()
    orders.accept = lambda row: (
        Reply("", 408) if orders.stored.count(ROWS[1]) == 1 and row == ROWS[1] else "Order saved."
    )
    assert await orders.replay(ROWS, also_stored=1) == "done unknown done"
