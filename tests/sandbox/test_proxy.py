"""Every server here is on loopback and started by the test. Names are resolved by a table, never by DNS."""

import asyncio
import base64
import contextlib
import hashlib
import os
import socket
import tracemalloc
from ipaddress import ip_address

import httpx
import pytest

from handrail_sandbox.hosts import Rules
from handrail_sandbox.proxy import VERDICT_HEADER, Blocked, EgressProxy, Unreachable
from support.site import Reply

NAMES = {"here.test": [ip_address("127.0.0.1")]}
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
HEAD_END = b"\r\n\r\n"
MEGABYTE = os.urandom(1 << 20)


class Bench:
    """Starts proxies, raw servers and clients, and closes them all."""

    def __init__(self, stack):
        self.stack = stack
        self.reports = []

    async def proxy(self, start_url, *allow):
        report = self.reports.append
        proxy = EgressProxy(Rules(start_url, allow), report, report, lambda host: NAMES.get(host, []))
        self.url = (await self.stack.enter_async_context(proxy)).url
        return await self.stack.enter_async_context(httpx.AsyncClient(proxy=self.url, trust_env=False, timeout=60))

    async def server(self, handle):
        async def serve(reader, writer):
            with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
                await handle(reader, writer)

        server = await asyncio.start_server(serve, "127.0.0.1", 0)
        self.stack.callback(server.close)
        return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"

    async def send(self, head, body=b""):
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(self.url).port)
        self.stack.callback(writer.close)
        writer.write(request(head) + body)
        return reader, writer


def request(head):
    first, _, rest = head.partition("\r\n")
    return f"{first} HTTP/1.1\r\nHost: ignored.test\r\n{rest}".strip().encode() + HEAD_END


def authority(url):
    return url.removeprefix("http://")


@pytest.fixture
async def bench(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    async with contextlib.AsyncExitStack() as stack:
        yield Bench(stack)


async def test_a_request_and_its_reply_pass_unchanged(bench, site):
    url = site.page(Reply("made", 201, {"Set-Cookie": "a=1", "set-cookie": "b=2"}), "/a%20b")
    client = await bench.proxy(site.url)
    headers = {"X-Own": "1", "Proxy-Connection": "x", "Connection": "keep-alive, X-Hop", "X-Hop": "1"}
    reply = await client.post(url + "?q=//x@y", content=b"body", headers=headers)
    assert (reply.status_code, reply.text, reply.headers.get_list("set-cookie")) == (201, "made", ["a=1", "b=2"])
    [seen] = site.requests
    assert (seen.query, seen.body, seen.headers["x-own"]) == ("q=//x@y", b"body", "1")
    assert "proxy-connection" not in seen.headers
    assert "x-hop" not in seen.headers


async def test_each_request_on_one_connection_is_judged(bench, site, other_site):
    site.page("first")
    await bench.proxy(site.url)
    reader, writer = await bench.send(f"GET {site.url}/")
    await reader.readuntil(b"first")
    writer.write(request(f"POST {other_site.url}/\r\nContent-Length: {len(MEGABYTE)}") + MEGABYTE)
    page = await reader.readuntil(b"</html>")
    writer.write(request(f"GET {site.url}") * 2)
    for _ in range(2):
        await reader.readuntil(b"first")
    assert page.startswith(b"HTTP/1.1 403")
    assert f"did not open {authority(other_site.url)}".encode() in page
    assert bench.reports == [Blocked("127.0.0.1", other_site.server_port, "it is a local or private address")]
    assert [seen.headers["host"] for seen in site.requests] == [authority(site.url)] * 3
    assert not other_site.requests


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "a.localhost", "127.1", "[::ffff:7f00:1]", "here.test"])
@pytest.mark.parametrize("head", ["GET http://{}/", "CONNECT {}"])
async def test_a_closed_host_gets_no_request_under_any_name(bench, site, other_site, host, head):
    await bench.proxy(site.url)
    reader, _ = await bench.send(head.format(f"{host}:{other_site.server_port}"))
    assert (await reader.readline()).startswith(b"HTTP/1.1 403")
    assert [type(report) for report in bench.reports] == [Blocked]
    assert not other_site.requests


@pytest.mark.parametrize("host", ["here.test", "app.localhost"])
async def test_a_named_host_is_reached_at_the_address_that_was_judged(bench, site, host):
    site.page("found")
    client = await bench.proxy(None, host)
    assert (await client.get(f"http://{host}:{site.server_port}/")).text == "found"


@pytest.mark.parametrize("head", ["GET /", "GET ftp://{}/", "GET http://a@{}/", "GET http://<b>/", "CONNECT here.test"])
async def test_a_malformed_request_is_refused(bench, site, head):
    await bench.proxy(site.url)
    reader, _ = await bench.send(head.format(authority(site.url)))
    page = await reader.readuntil(b"</html>")
    assert page.startswith(b"HTTP/1.1 400")
    assert b"<b>" not in page
    assert not site.requests


async def test_an_unreachable_host_differs_from_a_sites_own_502(bench, site):
    client = await bench.proxy(site.url, "127.0.0.1", "gone.test")
    own = await client.get(site.page(Reply("own", 502, {VERDICT_HEADER: "unreachable"})))
    assert (own.status_code, own.headers.get(VERDICT_HEADER), bench.reports) == (502, None, [])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        ours = await client.get(f"http://127.0.0.1:{port}/")
    assert (ours.status_code, ours.headers[VERDICT_HEADER]) == (502, "unreachable")
    with pytest.raises(httpx.ProxyError, match="502"):
        await client.get("https://gone.test/")
    assert bench.reports == [
        Unreachable("127.0.0.1", port, "connection refused"),
        Unreachable("gone.test", 443, "its name does not resolve"),
    ]


async def test_a_link_is_reused_and_only_a_read_is_ever_sent_twice(bench):
    seen = []

    async def answer_one_read(reader, writer):
        for turn in range(2):
            method = (await reader.readuntil(HEAD_END)).split()[0].decode()
            seen.append((method, turn))
            if turn or method == "POST":
                return
            writer.write(OK)

    url = await bench.server(answer_one_read)
    client = await bench.proxy(url)
    statuses = [(await client.request(method, url)).status_code for method in ("GET", "GET", "POST")]
    assert statuses == [200, 200, 502]
    assert seen == [("GET", 0), ("GET", 1), ("GET", 0), ("POST", 0)]


@pytest.mark.parametrize(
    ("method", "reply", "status", "text"),
    [
        ("GET", b"HTTP/1.0 200 OK\r\n\r\nuntil close", 200, "until close"),
        ("GET", b"HTTP/1.1 200\nContent-Length: 2\n\nok", 200, "ok"),
        ("GET", b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK, 200, "ok"),
        ("GET", b"HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n", 304, ""),
        ("HEAD", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n", 200, ""),
        ("GET", b"SSH-2.0-x\r\n\r\n", 502, "gave no answer"),
    ],
)
async def test_every_way_to_end_a_reply_is_understood(bench, method, reply, status, text):
    async def answer(reader, writer):
        await reader.readuntil(HEAD_END)
        writer.write(reply)

    url = await bench.server(answer)
    client = await bench.proxy(url)
    for _ in range(2):
        got = await client.request(method, url)
        assert got.status_code == status
        assert text in got.text


async def test_a_reply_that_breaks_off_does_not_look_whole(bench):
    async def break_off(reader, writer):
        await reader.readuntil(HEAD_END)
        writer.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n")

    url = await bench.server(break_off)
    with pytest.raises(httpx.RemoteProtocolError):
        await (await bench.proxy(url)).get(url)


async def test_bodies_stream_both_ways_as_they_come(bench):
    async def echo_chunks(reader, writer):
        await reader.readuntil(HEAD_END)
        writer.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        await echo(reader, writer)

    url = await bench.server(echo_chunks)
    await bench.proxy(url)
    reader, writer = await bench.send(f"POST {url}/\r\nTransfer-Encoding: chunked")
    await reader.readuntil(HEAD_END)
    for chunk in (b"3\r\none\r\n", b"3\r\ntwo\r\n", b"0\r\n\r\n"):
        writer.write(chunk)
        assert await reader.readexactly(len(chunk)) == chunk


async def echo(reader, writer):
    while data := await reader.read(1 << 16):
        writer.write(data)
        await writer.drain()


@pytest.mark.parametrize("tunnel", [False, True])
async def test_a_large_transfer_is_exact_and_takes_little_memory(bench, tunnel):
    megabytes = 96

    async def echo_body(reader, writer):
        if not tunnel:
            await reader.readuntil(HEAD_END)
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % (megabytes << 20))
        await echo(reader, writer)

    async def upload():
        for _ in range(megabytes):
            writer.write(MEGABYTE)
            await writer.drain()

    url = await bench.server(echo_body)
    await bench.proxy(url)
    head = f"CONNECT {authority(url)}" if tunnel else f"PUT {url}/\r\nContent-Length: {megabytes << 20}"
    reader, writer = await bench.send(head)
    await reader.readuntil(HEAD_END)
    tracemalloc.start()
    bench.stack.callback(tracemalloc.stop)
    uploading = asyncio.create_task(upload())
    _, held_up = await asyncio.wait([uploading], timeout=0.5)
    digests = {hashlib.sha1(await reader.readexactly(1 << 20)).digest() for _ in range(megabytes)}
    assert held_up, "nobody was reading, so the sender had to wait"
    assert digests == {hashlib.sha1(MEGABYTE).digest()}
    assert tracemalloc.get_traced_memory()[1] < 16 << 20


async def test_a_reply_that_comes_before_the_upload_ends_is_delivered(bench):
    async def refuse_early(reader, writer):
        await reader.readuntil(HEAD_END)
        writer.write(b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
        while await reader.read(1 << 16):
            pass

    url = await bench.server(refuse_early)
    assert (await (await bench.proxy(url)).post(url, content=MEGABYTE * 16)).status_code == 413


@pytest.mark.parametrize("leaver", ["browser", "proxy"])
async def test_an_abandoned_long_poll_is_closed_at_the_host_too(bench, leaver):
    asked, closed = asyncio.Event(), asyncio.Event()

    async def never_answer(reader, writer):
        await reader.readuntil(HEAD_END)
        asked.set()
        await reader.read()
        closed.set()

    url = await bench.server(never_answer)
    async with EgressProxy(Rules(url), on_unreachable=bench.reports.append) as proxy:
        bench.url = proxy.url
        _, writer = await bench.send(f"GET {url}/")
        await asked.wait()
        if leaver == "browser":
            writer.close()
            await closed.wait()
    await closed.wait()
    assert not bench.reports


@pytest.mark.parametrize("tunnel", [False, True])
async def test_a_cancelled_download_stops_at_the_host_too(bench, tunnel):
    stopped = asyncio.Event()

    async def send_for_ever(reader, writer):
        writer.write(b"HTTP/1.1 200 OK\r\n\r\nstart")
        with contextlib.suppress(ConnectionError):
            await reader.read()  # It ignores a polite goodbye.
            while True:
                writer.write(MEGABYTE)
                await writer.drain()
                await asyncio.sleep(0)
        stopped.set()

    url = await bench.server(send_for_ever)
    await bench.proxy(url)
    reader, writer = await bench.send(f"CONNECT {authority(url)}" if tunnel else f"GET {url}/")
    await reader.readuntil(b"start")
    await reader.readexactly(0 if tunnel else len(b"\r\n"))
    writer.close()
    assert await asyncio.wait_for(stopped.wait(), 10)


@pytest.mark.parametrize("tunnel", [False, True])
async def test_a_websocket_carries_bytes_both_ways(bench, tunnel):
    async def switch(reader, writer):
        if b"Connection: Upgrade" in await reader.readuntil(HEAD_END):
            writer.write(b"HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\nhello")
            writer.write((await reader.readexactly(4)).upper())

    url = await bench.server(switch)
    await bench.proxy(url)
    upgrade = "/\r\nUpgrade: websocket\r\nConnection: Upgrade"
    opening = (f"CONNECT {authority(url)}", request(f"GET {upgrade}")) if tunnel else (f"GET {url}{upgrade}",)
    reader, writer = await bench.send(*opening)
    assert b" 101 " in await reader.readuntil(b"hello")
    writer.write(b"ping")
    assert await reader.read() == b"PING"


@pytest.fixture
async def upstream(bench, monkeypatch):
    """A corporate proxy that forwards nothing. Gives the first lines of the requests that it accepted."""
    seen = []

    async def corporate(reader, writer):
        head = await reader.readuntil(HEAD_END)
        if b"Proxy-Authorization: Basic " + base64.b64encode(b"ann:p@ss") not in head:
            writer.write(b"HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
        elif b"banned" in head:
            writer.write(b"HTTP/1.1 403 No\r\nContent-Length: 0\r\n\r\n")
        else:
            seen.append(head.decode().partition(" HTTP/")[0])
            writer.write(b"HTTP/1.1 200 OK\r\n\r\nfrom upstream")

    url = f"http://ann:p%40ss@{authority(await bench.server(corporate))}"
    monkeypatch.setenv("HTTP_PROXY", url)
    monkeypatch.setenv("https_proxy", url)
    return seen


async def test_an_upstream_proxy_carries_named_hosts_but_never_loopback(bench, upstream, site):
    client = await bench.proxy(site.page("direct"), "erp.test", "public")
    assert (await client.get("http://erp.test/a?b")).text == "from upstream"
    reader, _ = await bench.send("CONNECT erp.test:443")
    assert (await reader.read()).endswith(HEAD_END + b"from upstream")
    assert (await client.get(site.url)).text == "direct"
    assert (await client.get("http://unknown.test/")).status_code == 403
    assert upstream == ["GET http://erp.test/a?b", "CONNECT erp.test:443"]
    assert "proxy-authorization" not in site.requests[0].headers


@pytest.mark.parametrize(
    ("password", "head", "reason"),
    [
        ("wrong", "GET http://erp.test/", "refused the login"),
        ("wrong", "CONNECT erp.test:443", "refused the login"),
        ("p%40ss", "CONNECT banned.test:443", "status 403"),
    ],
)
async def test_a_refusal_by_the_upstream_proxy_is_named(bench, upstream, monkeypatch, password, head, reason):
    for name in ("HTTP_PROXY", "https_proxy"):
        monkeypatch.setenv(name, os.environ[name].replace("p%40ss", password))
    await bench.proxy(None, "*.test")
    reader, _ = await bench.send(head)
    page = await reader.readuntil(b"</html>")
    assert page.startswith(b"HTTP/1.1 502")
    assert password.encode() not in page
    assert reason in bench.reports[0].reason
