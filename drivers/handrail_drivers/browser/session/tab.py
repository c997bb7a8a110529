"""One tab, and calls into it that cannot hang."""

import asyncio
import contextlib
import json
import math
from collections.abc import Awaitable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import playwright.async_api as pw

from handrail_drivers.browser.options import BLANK
from handrail_drivers.browser.session.activity import OWN_WRITE, Activity
from handrail_drivers.browser.session.addresses import route_of, without_userinfo
from handrail_drivers.browser.session.scripts import tracker_call
from handrail_drivers.values import Box, Point, Size

if TYPE_CHECKING:
    from handrail_drivers.browser.session.overlay import Overlay

T = TypeVar("T")
Json = dict[str, Any]

ANNOUNCED_SECONDS = 0.5
"""How long a navigation or a popup that a page announced may take to show up as a request."""


class PageUnavailableError(Exception):
    """The page did not answer: a dialog blocks it, it went away, or the time ran out."""


class PageTimeoutError(PageUnavailableError):
    """The page did not answer in time."""


class TabSettings(NamedTuple):
    """What all the tabs of a run have in common."""

    size: Size
    viewport: Size
    timeout: float
    """The seconds that a page gets to answer or to settle."""


class Tab:
    """A Playwright page with its CDP session. Every call ends on a timeout, or when a dialog blocks the page."""

    cdp: pw.CDPSession
    frame_id: str
    context_id: str

    def __init__(self, page: pw.Page, activity: Activity, settings: TabSettings) -> None:
        self.page = page
        self.activity = activity
        self.size, self.viewport, self.timeout = settings
        self.overlay: Overlay | None = None
        """What we draw over the page, and what takes the input meanwhile."""
        self.navigating: pw.Request | None = None
        self.loaded_by_post = False
        self.has_whole_value = False
        """Whether the last input set a date or time field in one go."""
        self.double_clicked: Point | None = None
        """Where the last input was a double click, if its batch is still running."""
        self.picture: bytes | None = None
        """The latest capture, for when the page cannot give a new one."""
        self.sessions: dict[pw.Frame, tuple[str, pw.CDPSession] | None] = {}
        """The id and the session of each frame that is known to have a process of its own."""
        self.contexts: dict[str, int] = {}
        """The id of our isolated world in each frame."""
        self.frame_ids: set[str] = set()
        """The frames in the tab's own process."""
        self.holds_nodes = False
        self._url = page.url
        self._self_started = False
        self._unresponsive: set[pw.Frame] = set()
        self._blocked: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def connect(self) -> None:
        self.cdp = await self.page.context.new_cdp_session(self.page)
        target = (await self.cdp.send("Target.getTargetInfo"))["targetInfo"]
        self.frame_id, self.context_id = target["targetId"], target.get("browserContextId", "")
        self.frame_ids.add(self.frame_id)
        self.cdp.on("Page.frameAttached", lambda event: self.frame_ids.add(event["frameId"]))
        self.cdp.on("Page.frameDetached", lambda event: self.frame_ids.discard(event["frameId"]))
        self.cdp.on("Page.frameRequestedNavigation", self._on_requested)
        self.cdp.on("Page.windowOpen", lambda _: self.activity.expect("popup", 2 * ANNOUNCED_SECONDS))
        self.cdp.on("Page.fileChooserOpened", lambda _: self.activity.expect("chooser", 2 * ANNOUNCED_SECONDS))
        self.cdp.on("Page.frameNavigated", self._on_navigated)
        self.cdp.on("Page.navigatedWithinDocument", self._on_moved)
        self.cdp.on("Page.frameStoppedLoading", lambda _: self.activity.finish("navigation"))
        self.cdp.on("Page.javascriptDialogClosed", lambda _: self._on_dialog_closed())
        self.page.on("framenavigated", self._forget_frame)
        self.page.on("framedetached", self._forget_frame)
        # Not awaited: a page that opens with a dialog would never answer.
        self.post("Page.enable", enableFileChooserOpenedEvent=True)
        self._url = self.page.url

    @property
    def url(self) -> str:
        url = self.page.url
        return without_userinfo((self._url if url.startswith("chrome-error:") else url) or BLANK)

    @property
    def has_frames(self) -> bool:
        return len(self.page.frames) > 1

    @property
    def frames(self) -> list[pw.Frame]:
        """The frames inside the page that have an address. Playwright would wait for ever on a lazy one."""
        return [frame for frame in self.page.frames if frame.parent_frame and frame.url]

    @property
    def is_blocked(self) -> bool:
        return self._blocked.done()

    def to_page(self, point: Point) -> tuple[float, float]:
        return point.x * self.viewport.width / self.size.width, point.y * self.viewport.height / self.size.height

    def to_frame(self, rect: Sequence[float]) -> Box:
        """The pixels of the frame that cover a left, top, width and height in the page."""
        across, down = self.size.width / self.viewport.width, self.size.height / self.viewport.height
        x, y = math.floor(rect[0] * across), math.floor(rect[1] * down)
        right, bottom = math.ceil((rect[0] + rect[2]) * across), math.ceil((rect[1] + rect[3]) * down)
        return Box(x=x, y=y, width=right - x, height=bottom - y)

    def block(self) -> None:
        """End every call that is waiting for the page, and refuse new ones."""
        if not self._blocked.done():
            self._blocked.set_result(None)
        self.activity.wake()

    async def until_blocked(self) -> bool:
        """Wait for a dialog to open or the tab to close. Returns whether that happened in time."""
        done, _ = await asyncio.wait([self._blocked], timeout=self.timeout)
        return bool(done)

    def unblock(self) -> None:
        if self._blocked.done():
            self._blocked = asyncio.get_running_loop().create_future()

    def post(self, method: str, **params: Any) -> asyncio.Future[Json]:
        """Send a CDP command without waiting. Commands leave in order, even if the caller is cancelled."""
        return self.activity.spawn(self.cdp.send(method, params))

    async def send(self, method: str, **params: Any) -> Json:
        """Send a CDP command and return its result. Raises as `wait_for` does."""
        return await self.wait_for(self.cdp.send(method, params))

    async def wait_for(self, call: Awaitable[T], seconds: float | None = None) -> T:
        """The result of a call into the page.

        Raises `PageTimeoutError` after `seconds` (by default the tab's timeout), and `PageUnavailableError` if the call
        fails or a dialog blocks the page.
        """
        answer: asyncio.Future[T] = self.activity.spawn(call)
        waits: list[asyncio.Future[Any]] = [answer, self._blocked]
        done, _ = await asyncio.wait(waits, timeout=seconds or self.timeout, return_when=asyncio.FIRST_COMPLETED)
        if answer not in done:
            raise PageUnavailableError if done else PageTimeoutError
        try:
            return answer.result()
        except pw.Error as error:
            raise PageUnavailableError from error

    async def call_tracker(self, name: str, argument: object = None, seconds: float | None = None) -> list[Any]:
        """The results of a js/tracker function in every frame, the top one first. An iframe that hangs is left out."""
        call = tracker_call(name, json.dumps(argument))
        top = self.post("Runtime.evaluate", expression=call, awaitPromise=True, returnByValue=True)
        inner = [self._evaluate_in(frame, call, seconds) for frame in self.frames if frame not in self._unresponsive]
        first, *rest = await asyncio.gather(self.wait_for(top, seconds), *inner, return_exceptions=True)
        if isinstance(first, BaseException):
            raise first
        answers = [first["result"].get("value") if "exceptionDetails" not in first else None, *rest]
        return [answer for answer in answers if answer is not None and not isinstance(answer, BaseException)]

    async def _evaluate_in(self, frame: pw.Frame, call: str, seconds: float | None) -> Any:
        answer = self.activity.spawn(frame.evaluate(call))
        try:
            return await self.wait_for(answer, seconds)
        except PageTimeoutError:  # One hung advertisement must not hold up every step.
            self._unresponsive.add(frame)
            answer.add_done_callback(lambda _: self._unresponsive.discard(frame))
            raise

    async def stop_hung_script(self) -> bool:
        """Stop the script that keeps the page from answering, if one does. Returns whether the page answers now."""
        if await self._answers():
            return True
        self.post("Runtime.terminateExecution")
        self.activity.note("busy", "A script on the page did not end and was stopped. Reload if the page misbehaves.")
        return await self._answers()

    async def _answers(self) -> bool:
        try:
            await self.wait_for(self.post("Runtime.evaluate", expression="0"), max(2.0, self.timeout / 2))
        except PageUnavailableError as error:
            return not isinstance(error, PageTimeoutError) or bool(self.navigating)
        return True

    def navigate(self, method: str, **params: Any) -> asyncio.Future[Json]:
        """Send a CDP command that navigates, and make settling wait for the navigation."""
        self.activity.expect("navigation", ANNOUNCED_SECONDS)
        return self.post(method, **params)

    async def step_history(self, step: int) -> None:
        with contextlib.suppress(PageUnavailableError):
            history = await self.send("Page.getNavigationHistory")
            index = history["currentIndex"] + step
            if 0 <= index < len(history["entries"]) and (index or history["entries"][0]["url"] != BLANK):
                self.navigate("Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"])
            else:
                self.activity.note("hint", f"This tab has no page to go {'back' if step < 0 else 'forward'} to.")

    def _on_requested(self, event: Json) -> None:
        if not event["url"].startswith(("http:", "https:", "blob:", "about:", "data:")):
            self.activity.note("blocked", "{} was not opened: only web addresses are.", without_userinfo(event["url"]))
            return
        self.activity.expect("navigation" if event["disposition"] == "currentTab" else "popup", ANNOUNCED_SECONDS)
        is_form = event["reason"].startswith("formSubmission")
        if is_form and self.activity.acting:
            self.activity.writes.add(OWN_WRITE)
        if event["frameId"] == self.frame_id:
            self._self_started = True
        elif is_form or event["reason"] == "anchorClick":
            self.activity.interrupt("navigation")

    def _on_navigated(self, event: Json) -> None:
        frame, self.contexts = event["frame"], {}
        self.activity.unrelated_writes.clear()  # The old document can no longer confirm that they were unrelated.
        self.activity.finish("navigation")
        if frame["id"] != self.frame_id:
            return
        old, self._url = self._url, frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
        moved = self._self_started and route_of(old) != route_of(self._url)
        self.activity.interrupt("navigation", unseen_change="The page went to another address" if moved else None)
        self.activity.wake()
        self.navigating, self._self_started = None, False
        if self.overlay and not self.overlay.outlives_page:
            self.overlay = None

    def _on_moved(self, event: Json) -> None:
        self.activity.finish("navigation")
        if event["frameId"] == self.frame_id:
            old, self._url, self._self_started = self._url, event["url"], False
            if route_of(old) != route_of(self._url):
                self.activity.interrupt("navigation")

    def _on_dialog_closed(self) -> None:
        """Unblock the tab, whoever closed the dialog: we, a person at a headed browser, or a navigation."""
        if self.is_blocked and not self.page.is_closed():
            self.overlay = None
            self.unblock()

    def _forget_frame(self, frame: pw.Frame) -> None:
        self.contexts = {}
        if known := self.sessions.pop(frame, None):
            self.activity.spawn(known[1].detach())
