"""The requests of one browser context: each is noted, and let go once the gate agrees."""

import asyncio
import base64
import contextlib
import functools
import time
from collections import deque
from collections.abc import Iterable
from typing import Literal
from urllib.parse import urljoin

import playwright.async_api as pw

from handrail_drivers.browser.network.bodies import read_request, shape_of
from handrail_drivers.browser.network.interceptor import PATTERNS, Interceptor
from handrail_drivers.browser.session.isolated import frame_parents
from handrail_drivers.browser.session.tab import Json, PageUnavailableError, Tab
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.requests import READING_METHODS, Exchange, Request, RequestGate, Response, Unfinished
from handrail_sandbox.proxy import VERDICT_HEADER
from handrail_sandbox.resends import ResendGuard

MOST_KEPT = 500
CLOSE_SECONDS = 2
LARGEST_ANSWER = 2**20
_KINDS: dict[str, Literal["document", "beacon"]] = {"Document": "document", "Ping": "beacon"}


class PageNetwork:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self.clock_offset = 0.0
        """How far the browser's clock is ahead of ours, if it is on another machine."""
        self.resends = ResendGuard()
        """That of the proxy, if the browser is behind ours."""
        self._gate: RequestGate | None = None
        self._next_gate: RequestGate | None = None
        self._kept: deque[Exchange] = deque(maxlen=MOST_KEPT)
        self._open: dict[str, Exchange] = {}
        """The exchanges whose response is awaited, by the id of their paused request."""
        self._untraced: deque[tuple[str, Exchange]] = deque(maxlen=MOST_KEPT)
        """The writes whose cause the page's tracker has yet to name, with their whole addresses."""
        self._causes: deque[tuple[str, float]] = deque(maxlen=MOST_KEPT)

    def take(self, *, unanswered_too: bool = False) -> list[Exchange]:
        waiting = set() if unanswered_too else set(self._open.values())
        ended = [exchange for exchange in self._kept if exchange not in waiting]
        self._kept = deque((exchange for exchange in self._kept if exchange in waiting), MOST_KEPT)
        return ended

    def hold(self, gate: RequestGate | None) -> None:
        self._gate, self._next_gate = gate, None

    def hold_after_leaving(self, gate: RequestGate | None) -> None:
        """As `hold`, from when the next document arrives. What the old one sends as it goes meets the old gate."""
        self._gate, self._next_gate = self._gate or gate, gate

    def _on_navigated(self, event: Json) -> None:
        if "parentId" not in event["frame"]:
            self._untraced.clear()  # A new document will not speak of the old one's requests.
            self._causes.clear()
            self.resends.end_all()
            self._gate, self._next_gate = self._next_gate or self._gate, None

    async def unfinished(self, since: float) -> Unfinished:
        tab = await self._tabs.current()
        reports: list[Json] = []
        with contextlib.suppress(PageUnavailableError):
            if not tab.navigating:
                reports = await tab.call_tracker("unfinished", int((since + self.clock_offset) * 1000))
        for report in reports:
            self.trace(report["sent"])
        loading = bool(tab.navigating) or any(report["loading"] for report in reports)
        return Unfinished(loading, loading or any(report["waiting"] for report in reports))

    def trace(self, sent: Iterable[tuple[str, float]] = ()) -> None:
        """Take the tracker's word on what caused each write. Either of the two may be heard of first."""
        self._causes.extend((url, at) for url, at in sent if isinstance(at, int | float))
        for cause in list(self._causes):
            url, at = cause
            if found := next((pair for pair in self._untraced if pair[0] == url), None):
                found[1].caused_at = at and at / 1000 - self.clock_offset
                self._untraced.remove(found)
                self._causes.remove(cause)

    async def start(self, stack: contextlib.AsyncExitStack, browser: pw.Browser | None) -> None:
        """Begin to pause requests: through the browser if it is ours, and otherwise tab by tab, to spare its others."""
        self._tabs.on_connect = functools.partial(self._watch_tab, stack, intercepts=browser is None)
        if browser:
            await stack.enter_async_context(Interceptor.serving(browser, self))

    def _watch_tab(self, stack: contextlib.AsyncExitStack, tab: Tab, *, intercepts: bool) -> None:
        def on_paused(event: Json) -> None:
            tab.activity.spawn(self.on_paused(tab.cdp, event))

        tab.page.on("websocket", self._on_socket)
        tab.cdp.on("Page.frameNavigated", self._on_navigated)
        if intercepts:
            tab.cdp.on("Fetch.requestPaused", on_paused)
            tab.post("Fetch.enable", **PATTERNS)
            stack.push_async_callback(self._release_tab, tab)

    async def _release_tab(self, tab: Tab) -> None:
        """The page outlives us. A gate is there to keep it from writing, so then it is unloaded first."""
        tab.page.remove_listener("websocket", self._on_socket)
        with contextlib.suppress(pw.Error, TimeoutError):
            if self._gate:
                await tab.page.goto("about:blank", timeout=CLOSE_SECONDS * 1000)
            await asyncio.wait_for(tab.cdp.send("Fetch.disable"), CLOSE_SECONDS)

    def _on_socket(self, socket: pw.WebSocket) -> None:
        def on_sent(payload: str | bytes) -> None:
            body = payload.encode() if isinstance(payload, str) else b""
            exchange = self._note(socket.url, Exchange(read_request("SEND", socket.url, "socket", "", body)))
            if self._gate:
                self._tabs.activity.spawn(self._gate(exchange))

        socket.on("framesent", on_sent)

    async def owns(self, frame_id: str, context_id: str) -> bool:
        tabs = self._tabs.connected
        if context_id:
            return context_id == self._tabs.context_id
        return any(frame_id in tab.frame_ids for tab in tabs) or await self._is_in_other_process(frame_id, tabs)

    async def _is_in_other_process(self, frame_id: str, tabs: list[Tab]) -> bool:
        for tab in tabs:
            with contextlib.suppress(PageUnavailableError):
                if tab.has_frames and frame_id in await frame_parents(tab):
                    return True
        return False

    async def on_paused(self, session: pw.CDPSession, event: Json) -> None:
        which = {"requestId": event["requestId"]}
        if "responseStatusCode" in event or "responseErrorReason" in event:
            self.resends.end(event["requestId"])
            await self._on_response(session, event)
        elif (sent := event["request"])["method"] == "OPTIONS" or "redirectedRequestId" in event:
            self._follow_redirect(event)
            await session.send("Fetch.continueRequest", which | {"interceptResponse": event["requestId"] in self._open})
        else:
            exchange = Exchange(_request_of(event))
            if self._gate and not await self._gate(exchange):
                await session.send("Fetch.failRequest", which | {"errorReason": "Aborted"})
                return
            self._note(sent["url"], exchange)
            if wants_response := sent["method"] not in READING_METHODS or exchange.is_save:
                self._await_response(event, exchange)
            await session.send("Fetch.continueRequest", which | {"interceptResponse": wants_response})

    def _note(self, url: str, exchange: Exchange) -> Exchange:
        exchange.left_at = time.time()
        self._kept.append(exchange)
        if exchange.request.may_write and exchange.request.kind != "document":
            self._untraced.append((url, exchange))
            self.trace()
        return exchange

    def _follow_redirect(self, event: Json) -> None:
        """After a 307 or a 308, the same request goes to another address, and that one's response counts."""
        if exchange := self._open.pop(event.get("redirectedRequestId", ""), None):
            self._await_response(event, exchange)

    def _await_response(self, event: Json, exchange: Exchange) -> None:
        self._open[event["requestId"]] = exchange
        self.resends.begin(event["requestId"], event["request"]["url"])
        while len(self._open) > MOST_KEPT:  # The page gave these up before any answer came.
            del self._open[oldest := next(iter(self._open))]
            self.resends.end(oldest)

    async def _on_response(self, session: pw.CDPSession, event: Json) -> None:
        which, status = {"requestId": event["requestId"]}, event.get("responseStatusCode", 0)
        headers = {header["name"].lower(): header["value"] for header in event.get("responseHeaders", ())}
        if status not in (307, 308) and (exchange := self._open.get(event["requestId"])):
            leads_on = 300 <= status < 400 and "location" in headers
            body = None
            if status and not leads_on and exchange.request.kind == "script" and _is_bounded(headers):
                with contextlib.suppress(pw.Error):
                    read = await session.send("Fetch.getResponseBody", which)
                    body = base64.b64decode(read["body"]) if read["base64Encoded"] else read["body"].encode()
            exchange.response = Response(
                status=0 if VERDICT_HEADER in headers else status,  # our proxy's answer says nothing of the server
                redirect=urljoin(event["request"]["url"], headers["location"]) if leads_on else "",
                shape=shape_of(body) if body else None,
                is_empty=status == 204 or body == b"" or headers.get("content-length") == "0",
            )
            self._open.pop(event["requestId"], None)
        await session.send("Fetch.continueRequest", which)


def _request_of(event: Json) -> Request:
    sent = event["request"]
    content_type = next((value for name, value in sent["headers"].items() if name.lower() == "content-type"), "")
    parts = [entry["bytes"] for entry in sent.get("postDataEntries", ()) if "bytes" in entry]
    body = b"".join(map(base64.b64decode, parts)) if parts or not sent.get("hasPostData") else None
    return read_request(sent["method"], sent["url"], _KINDS.get(event["resourceType"], "script"), content_type, body)


def _is_bounded(headers: dict[str, str]) -> bool:
    """Whether a body may be read before the page gets it. A stream must reach the page as it comes."""
    length = headers.get("content-length", "")
    if length.isdecimal():
        return int(length) <= LARGEST_ANSWER
    return headers.get("content-type", "").partition(";")[0].strip().endswith(("/json", "+json"))
