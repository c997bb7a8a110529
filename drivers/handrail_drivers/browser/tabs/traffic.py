"""The network as the browser reports it: documents and assets to wait for, writes, and failures to tell of.

Scripted requests are awaited by the tracker in the page instead, which knows what caused each one.
"""

import re
from collections import Counter

import playwright.async_api as pw

from handrail_drivers.browser.session.activity import Activity
from handrail_drivers.browser.session.addresses import origin_of, without_userinfo
from handrail_drivers.browser.session.tab import ANNOUNCED_SECONDS, Tab
from handrail_sandbox.hosts import Endpoint, endpoint_of
from handrail_sandbox.proxy import VERDICT_HEADER, Blocked, Unreachable

ASSETS = ("document", "script", "stylesheet", "image", "font")
ASSET_SECONDS = 3.1
"""The longest wait for an image or a font: just over the time for which Chromium hides text while its font loads."""
NAVIGATION_FACTOR = 2
"""How many timeouts a page gets to arrive. It gets more than other work, as there is nothing to show without it."""


class Traffic:
    """Turns Playwright's network events and the proxy's refusals into awaited work, writes and notes."""

    def __init__(self, activity: Activity, timeout: float) -> None:
        self._activity = activity
        self._timeout = timeout
        self._open: dict[pw.Request, pw.Frame | None] = {}
        self._repeats: Counter[str] = Counter()
        self._reasons: dict[Endpoint, str] = {}
        self.failure: str | None = None
        """Why the latest page did not load."""

    def on_request(self, request: pw.Request, tab: Tab | None) -> None:
        if self._activity.acting and request.method not in ("GET", "HEAD", "OPTIONS"):
            self._activity.writes.add(request.url)
        if request.resource_type not in ASSETS or not (tab or request.is_navigation_request()):
            return
        self._open[request] = request.frame if tab else None
        if _is_page(request, tab):
            self.failure = None
            self._repeats.clear()
            if tab:
                tab.navigating = request
            self._activity.expect(request, self._timeout * NAVIGATION_FACTOR)
        elif self._activity.acting and not self._is_refresh(request):
            is_needed = request.resource_type in ("document", "script", "stylesheet")
            self._activity.expect(request, self._timeout if is_needed else ASSET_SECONDS)
        if request.is_navigation_request():
            self._activity.finish("navigation")

    def _is_refresh(self, request: pw.Request) -> bool:
        """Whether the page keeps asking for this address, as for a camera's picture or a JSONP poll."""
        address = re.sub(r"\d{6,}", "", request.url[:500])
        self._repeats[address] += 1
        return self._repeats[address] > 3

    def on_response(self, response: pw.Response, tab: Tab | None) -> None:
        request = response.request
        if request not in self._open:
            return
        if response.headers.get("content-type", "").startswith("multipart/x-mixed-replace"):
            self._activity.finish(request)
        if tab and request.is_navigation_request() and response.status == 200:
            self.forget(request.frame, but=request)
        if not _is_page(request, tab):
            return
        if response.status in (204, 205):  # The page stays as it is.
            self.on_end(request, tab)
        elif tab and not 300 <= response.status < 400:
            tab.loaded_by_post = request.method == "POST"
        if VERDICT_HEADER in response.headers:
            self._fail(request, "it was refused")
        elif response.status == 401 and "www-authenticate" in response.headers:
            self._ask_for_login(request)

    def on_end(self, request: pw.Request, tab: Tab | None) -> None:
        if request not in self._open:
            return
        del self._open[request]
        if _is_page(request, tab):
            if tab and tab.navigating is request:
                tab.navigating = None
            if "AUTH" in (request.failure or ""):
                self._ask_for_login(request)
            elif request.failure and "ERR_ABORTED" not in request.failure:
                self._fail(request, request.failure)
                self._activity.expect("navigation", ANNOUNCED_SECONDS)  # for the error page
            elif request.failure and not (tab and tab.navigating):
                self._activity.expect_download(ANNOUNCED_SECONDS)
        self._activity.finish(request)

    def forget(self, frame: pw.Frame, but: pw.Request | None = None) -> None:
        """Stop waiting for a frame's requests, since a document that is gone does not always report their end."""
        for request in [request for request, owner in self._open.items() if owner is frame and request is not but]:
            del self._open[request]
            self._activity.finish(request)

    def end_batch(self) -> None:
        self._repeats.clear()

    def on_socket(self, socket: pw.WebSocket) -> None:
        def count(_: object) -> None:
            if self._activity.acting:
                self._activity.writes.add(socket.url)

        socket.on("framesent", count)

    def on_blocked(self, blocked: Blocked) -> None:
        self.on_unreachable(blocked)
        self._activity.note("blocked", f"A request to {{}} was blocked: {blocked.reason}.", str(blocked.endpoint))

    def on_unreachable(self, failed: Blocked | Unreachable) -> None:
        if len(self._reasons) > 100:
            self._reasons.clear()
        self._reasons[failed.endpoint] = failed.reason

    def _fail(self, request: pw.Request, reason: str) -> None:
        endpoint = endpoint_of(request.url) if origin_of(request.url) else None
        self.failure = self._reasons.pop(endpoint, reason) if endpoint else reason
        self._activity.note("location", "{} did not load: {}.", without_userinfo(request.url), self.failure)

    def _ask_for_login(self, request: pw.Request) -> None:
        message = "{} asks for an HTTP login. Only the user can give one, with the http_auth option."
        self._activity.note("blocked", message, origin_of(request.url))


def _is_page(request: pw.Request, tab: Tab | None) -> bool:
    return request.is_navigation_request() and (tab is None or request.frame.parent_frame is None)
