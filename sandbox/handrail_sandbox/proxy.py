"""The egress proxy. Every request of the browser passes through it, so the host rules have no way around them."""

import asyncio
import contextlib
import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from string import Template
from typing import Self
from urllib.request import getproxies_environment

import h11

from handrail_sandbox.hosts import Endpoint, Rules, endpoint_of
from handrail_sandbox.http_connection import HttpConnection, end_to_end
from handrail_sandbox.resends import ResendGuard, Tunnel
from handrail_sandbox.routes import (
    CONNECT_SECONDS,
    BlockedError,
    Resolver,
    Route,
    Router,
    UnreachableError,
    system_resolver,
)
from handrail_sandbox.upstream import Upstreams

VERDICT_HEADER = "handrail-proxy"
"""The header that marks the proxy's own pages: `blocked`, `unreachable` or `malformed`. A site cannot send it."""

_PAGE = Template(Path(__file__).with_name("refusal.html").read_text(encoding="utf-8"))
_PLAIN_URL = re.compile(rb"http://([^/?#\\@]+)([/?].*)?", re.IGNORECASE)
_HOST_AND_PORT = re.compile(rb"[^/?#\\@]+:[0-9]+")
_BROKEN = (OSError, h11.ProtocolError)


@dataclass(frozen=True, slots=True)
class _FailedRequest:
    host: str
    port: int
    reason: str
    """Our own words, to follow a colon: "it is a local or private address", "connection refused"."""

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.host, self.port)


class Blocked(_FailedRequest):
    """A request that the rules stopped."""


class Unreachable(_FailedRequest):
    """A request to an allowed host that got no answer."""


class EgressProxy:
    """An HTTP proxy on loopback that enforces the host rules. Inside `async with`, `url` is its address.

    Args:
        rules: The hosts that may be reached.
        on_blocked: Called for each blocked request, before the browser learns of it.
        on_unreachable: Called likewise for each request that got no answer.
        resolver: Looks up the addresses of a name.

    Attributes:
        resends: Must be told of each write, to keep it from being sent twice through a tunnel.

    Raises:
        UsageError: HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is malformed.
    """

    url: str

    def __init__(
        self,
        rules: Rules,
        on_blocked: Callable[[Blocked], object] = lambda _: None,
        on_unreachable: Callable[[Unreachable], object] = lambda _: None,
        resolver: Resolver = system_resolver,
    ) -> None:
        self._router = Router(rules, Upstreams(getproxies_environment()), resolver)
        self.resends = ResendGuard()
        self._on_blocked = on_blocked
        self._on_unreachable = on_unreachable
        self._connections: dict[asyncio.Task[None], _BrowserConnection] = {}

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, backlog=512)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *error: object) -> None:
        self._server.close()
        for task, connection in self._connections.items():
            connection.browser.abort()
            task.cancel()
        self._router.close()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if not self._server.is_serving():
            writer.close()
            return
        connection = _BrowserConnection(HttpConnection(h11.SERVER, reader, writer), self._router, self.resends)
        task = asyncio.create_task(self._serve(connection))
        self._connections[task] = connection
        task.add_done_callback(self._connections.pop)

    async def _serve(self, connection: "_BrowserConnection") -> None:
        browser = connection.browser
        try:
            with contextlib.suppress(*_BROKEN):
                while isinstance(request := await browser.receive(), h11.Request):
                    await self._answer(connection, request)
                    if not browser.next_cycle():
                        break
        finally:
            connection.close_server()
            browser.close()

    async def _answer(self, connection: "_BrowserConnection", request: h11.Request) -> None:
        try:
            endpoint = _destination(request)
        except ValueError:
            text = "Handrail's proxy carries only requests for a well-formed web address."
            await connection.refuse(request, HTTPStatus.BAD_REQUEST, "malformed", text)
            return
        try:
            await connection.forward(request, endpoint)
        except BlockedError as error:
            self._on_blocked(Blocked(*endpoint, str(error)))
            text = f"Handrail did not open {endpoint}: {error}. Only the user can allow it."
            await connection.refuse(request, HTTPStatus.FORBIDDEN, "blocked", text)
        except UnreachableError as error:
            connection.close_server()
            self._on_unreachable(Unreachable(*endpoint, str(error)))
            text = f"{endpoint} gave no answer: {error}."
            await connection.refuse(request, HTTPStatus.BAD_GATEWAY, "unreachable", text)


def _destination(request: h11.Request) -> Endpoint:
    if request.method == b"CONNECT":
        url = b"http://" + request.target if _HOST_AND_PORT.fullmatch(request.target) else b""
    else:
        url = request.target if _PLAIN_URL.fullmatch(request.target) else b""
    if (endpoint := endpoint_of(url.decode())) is None:
        raise ValueError(request.target)
    return endpoint


class _BrowserConnection:
    """One connection from the browser, and our connection to the host of its latest request."""

    def __init__(self, browser: HttpConnection, router: Router, resends: ResendGuard) -> None:
        self.browser = browser
        self._resends = resends
        self._router = router
        self._server: HttpConnection | None = None
        self._route: Route | None = None

    def close_server(self) -> None:
        if self._server:
            self._server.abort()
        self._server = None

    async def forward(self, request: h11.Request, endpoint: Endpoint) -> None:
        route = await self._router.route(endpoint, tunnel=request.method == b"CONNECT")
        if request.method == b"CONNECT":
            await self._tunnel(route)
            return
        # A host may close an idle connection just as we use it. So only a request that is safe to send twice takes one.
        if self._server and self._server.is_open and self._route == route and _is_repeatable(request):
            with contextlib.suppress(UnreachableError):
                await self._exchange(request, route, self._server)
                return
        await self._exchange(request, route, await self._connect(route))

    async def refuse(self, request: h11.Request, status: HTTPStatus, verdict: str, text: str) -> None:
        page = _PAGE.substitute(title=f"Address {verdict}", text=html.escape(text)).encode()
        headers = {"content-type": "text/html; charset=utf-8", "content-length": str(len(page))}
        headers |= {"cache-control": "no-store", VERDICT_HEADER: verdict}
        if request.method == b"CONNECT":
            headers["connection"] = "close"
        self.browser.queue(h11.Response(status_code=status, reason=status.phrase, headers=list(headers.items())))
        if request.method != b"HEAD":
            self.browser.queue(h11.Data(page))
        self.browser.queue(h11.EndOfMessage())
        await self.browser.flush()
        await self.browser.skip_body()  # A browser reads no reply until its upload has left.

    async def _connect(self, route: Route) -> HttpConnection:
        self.close_server()
        self._server, self._route = HttpConnection(h11.CLIENT, *await self._router.connect(route)), route
        return self._server

    async def _tunnel(self, route: Route) -> None:
        server = await self._connect(route)
        if route.upstream:
            target = str(route.endpoint).encode()
            server.queue(
                h11.Request(method="CONNECT", target=target, headers=[(b"Host", target), *route.upstream.headers])
            )
            server.queue(h11.EndOfMessage())
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    await server.flush()
                    status = (await _response(server, route)).status_code
            except TimeoutError:
                raise UnreachableError("the upstream proxy did not answer") from None
            if server.http.their_state is not h11.SWITCHED_PROTOCOL:
                raise UnreachableError(f"the upstream proxy answered with status {status}")
        await self.browser.skip_body()
        self.browser.queue(h11.Response(status_code=200, reason="Connection established", headers=[]))
        await self.browser.flush()
        await self.browser.splice(server, Tunnel(self._resends, route.endpoint))

    async def _exchange(self, request: h11.Request, route: Route, server: HttpConnection) -> None:
        """One request and its response. Both flow at once, since a host may answer before an upload has ended."""
        server.queue(_forwarded(request, route))
        upload = asyncio.create_task(self._upload(server))
        try:
            response = await _response(server, route)
            while True:
                if response.status_code == HTTPStatus.REQUEST_TIMEOUT and not _is_repeatable(request):
                    raise UnreachableError("it timed out, with the status 408")  # Chromium would send it again.
                headers = end_to_end(response, drop=[VERDICT_HEADER.encode()])
                self.browser.queue(
                    type(response)(status_code=response.status_code, reason=response.reason, headers=headers)
                )
                if isinstance(response, h11.Response):
                    await server.relay_body(self.browser)
                    break
                await self.browser.flush()
                if response.status_code == HTTPStatus.SWITCHING_PROTOCOLS:
                    break
                response = await _response(server, route)
        except UnreachableError:
            if upload.done():  # It was the browser that left.
                raise ConnectionAbortedError from None
            raise
        finally:
            upload.cancel()
            await asyncio.wait([upload])
        if server.http.their_state is h11.SWITCHED_PROTOCOL:
            await self.browser.splice(server, Tunnel(self._resends, route.endpoint))
        elif not server.next_cycle():
            self.close_server()
            await self.browser.skip_body()

    async def _upload(self, server: HttpConnection) -> None:
        """Send the request's body, and then close `server` if the browser leaves, as from a cancelled long poll."""
        with contextlib.suppress(*_BROKEN):
            await self.browser.relay_body(server)
            await self.browser.wait_for_close()
        server.abort()


def _is_repeatable(request: h11.Request) -> bool:
    has_body = any(name in (b"content-length", b"transfer-encoding") for name, _ in request.headers)
    return request.method in (b"GET", b"HEAD") and not has_body


def _forwarded(request: h11.Request, route: Route) -> h11.Request:
    authority, path = _PLAIN_URL.findall(request.target)[0]
    path = path if path.startswith(b"/") else b"/" + path
    headers = [(b"Host", authority), *end_to_end(request, drop=[b"host"])]
    if route.upstream is None:
        return h11.Request(method=request.method, target=path, headers=headers)
    target = f"http://{route.endpoint}".removesuffix(":80").encode() + path  # the host as it was judged
    return h11.Request(method=request.method, target=target, headers=[*headers, *route.upstream.headers])


async def _response(server: HttpConnection, route: Route) -> h11.Response | h11.InformationalResponse:
    try:
        response = await server.receive()
    except _BROKEN:
        response = None
    if not isinstance(response, h11.Response | h11.InformationalResponse):
        raise UnreachableError("its reply is not HTTP" if server.http.trailing_data[0] else "it closed the connection")
    if response.status_code == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:  # The browser would take it to be ours.
        advice = "the upstream proxy refused the login; check the user and password in HTTP_PROXY and HTTPS_PROXY"
        raise UnreachableError(advice if route.upstream else "it asked for a proxy login")
    return response
