import base64
import socket

import pytest

from handrail_drivers.browser.driver import Browser
from handrail_sandbox.errors import DriverError
from support.site import Reply

REACHES = {
    "redirect": "location = '/away'",
    "fetch": "fetch(B)",
    "worker": "new Worker('/calls.js')",
    "service worker": "navigator.serviceWorker.register('/calls.js'); fetch('/called')",
    "socket": "new WebSocket(B.replace('http', 'ws'))",
    "popup": "window.open(B)",
}


@pytest.mark.parametrize("script", REACHES.values(), ids=REACHES)
async def test_a_closed_host_gets_no_request_and_is_named(visit, site, other_site, script):
    site.page(Reply(status=302, headers={"location": other_site.url}), "/away")
    calls = f"fetch('{other_site.url}').catch(() => {{}}).then(() => fetch('/done'))"
    site.page(Reply(calls, headers={"content-type": "text/javascript"}), "/calls.js")
    browser = await visit(f'<script>B = "{other_site.url}"</script><button onclick="{script}">Go</button>')
    await browser.click_on("button")
    told = await browser.told()
    while "calls.js" in script and not site.hits("/done"):
        told += await browser.told()
    assert f'"127.0.0.1:{other_site.server_port}" was blocked' in told + await browser.told()
    assert not other_site.requests


async def test_allow_opens_a_host(visit, other_site):
    host = other_site.url.removeprefix("http://")
    browser = await visit(f"<a href={other_site.page('Partner')}>Go</a>", allow=host)
    await browser.click_on("a")
    assert (await browser.text(), browser.allowed_hosts) == ("Partner", (host,))


@pytest.mark.parametrize("whole", [False, True], ids=["shell", "full"])
async def test_webrtc_sends_no_datagram(visit, whole, chromium, full_chromium):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        browser = await visit("", process=full_chromium if whole else chromium)
        server = f"stun:127.0.0.1:{listener.getsockname()[1]}"
        candidates = await browser.read(f"""async () => {{
            const peer = new RTCPeerConnection({{iceServers: [{{urls: '{server}'}}]}});
            const found = [];
            peer.createDataChannel('x');
            await peer.setLocalDescription();
            await new Promise(done => {{
                peer.onicecandidate = event => event.candidate ? found.push(event.candidate.candidate) : done();
                setTimeout(done, 1000);
            }});
            return found;
        }}""")
        assert candidates == []
        with pytest.raises(BlockingIOError):
            listener.recv(1, socket.MSG_DONTWAIT)


def guarded(request):
    if request.headers.get("authorization") == "Basic " + base64.b64encode(b"ann:p@ss").decode():
        return "Inside"
    return Reply("Outside", 401, {"www-authenticate": 'Basic realm="x"'})


async def test_http_login_goes_to_the_start_origin_only(visit, other_site, monkeypatch):
    monkeypatch.setenv("ERP_LOGIN", "ann:p@ss")
    browser = await visit(guarded, http_auth="ERP_LOGIN", allow=other_site.url.removeprefix("http://"))
    assert await browser.text() == "Inside"
    await browser.keypress("ctrl+l")
    await browser.type(other_site.page(guarded) + "\n")
    assert "asks for an HTTP login" in await browser.told()
    assert not any("authorization" in request.headers for request in other_site.requests)


async def test_a_login_in_the_start_url_is_used_and_never_shown(chromium, site):
    async with Browser(site.page(guarded).replace("//", "//ann:p%40ss@"), process=chromium) as browser:
        observation = await browser.observe()
        assert await browser.text() == "Inside"
    assert "ann" not in repr((observation, browser.options))


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_an_unreachable_start_url_names_the_cause(chromium, scheme):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(DriverError, match="connection refused"):
            await Browser(f"{scheme}://127.0.0.1:{unused.getsockname()[1]}", process=chromium).__aenter__()
