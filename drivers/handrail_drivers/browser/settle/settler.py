"""Causal settling: wait for what the actions set off, and for nothing else.

The tracker in each frame (js/tracker) follows scripts, animations and scrolling. `Activity` holds what only the browser
sees: documents, assets, popups and downloads. The page has settled when both are idle at once.
"""

import contextlib
import time
from typing import Literal

import playwright.async_api as pw

from handrail_drivers.actions import Action, KeyPress, Screenshot, Type, Wait
from handrail_drivers.browser.network.page_network import PageNetwork
from handrail_drivers.browser.options import BLANK
from handrail_drivers.browser.session.activity import OWN_WRITE
from handrail_drivers.browser.session.addresses import without_userinfo
from handrail_drivers.browser.session.isolated import World
from handrail_drivers.browser.session.tab import Json, PageTimeoutError, PageUnavailableError, Tab
from handrail_drivers.browser.settle.capture import FrameCapturer
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.browser.tabs.traffic import NAVIGATION_FACTOR
from handrail_drivers.browser.ui.popups import take_over_popup
from handrail_drivers.protocol import Effects

NextStep = Literal["frame", "pointer", "keys", "text"]
"""What follows the wait: a screenshot or a kind of input. `js/tracker/settle.js` says what each waits for."""

ANSWER_SECONDS = 0.5
DOWNLOAD_SECONDS = 3


def next_step_of(action: Action | None) -> NextStep:
    if action is None or isinstance(action, Wait | Screenshot):
        return "frame"
    if isinstance(action, Type):
        return "keys" if action.text.startswith(("\n", "\r", "\t")) else "text"
    return "keys" if isinstance(action, KeyPress) else "pointer"


class PageSettler:
    """Waits for the effects of the actions on a page, and reports them."""

    def __init__(self, tabs: Tabs, capturer: FrameCapturer, network: PageNetwork, timeout: float) -> None:
        self._network = network
        self._capturer = capturer
        self._tabs = tabs
        self._activity = tabs.activity
        self._timeout = timeout
        self._since = 0.0
        self._changes_since: float | None = None
        self._long_polls: dict[str, None] = {}
        self._is_busy = False
        self._was_blocked = False
        """Whether a dialog cut the last wait short, so that the work under way then is still to be waited for."""

    def begin(self, changes_since: float | None = None) -> None:
        """Mark the start of an action. With `changes_since`, also wait for what changed the page after that time."""
        self._capturer.cancel_prefetch()
        if not self._activity.acting:
            self._activity.acting, self._activity.has_downloaded = True, False
            self._since = self._since if self._was_blocked else time.time()
        self._changes_since = changes_since or self._changes_since

    async def has_pending_work(self, tab: Tab, after: float) -> bool:
        """Whether actions begun after a time have left work running that settling did not wait for."""
        with contextlib.suppress(PageUnavailableError):
            return self._since > after and any(await tab.call_tracker("hasLeftovers", self._page_time(self._since)))
        return False

    async def settle(self, before: Action | None) -> Effects:
        """Wait as long as the action `before` needs, or for everything if it is None, and return the effects so far."""
        self.begin()
        await self.wait_until_ready(next_step_of(before))
        if before is not None and self._activity.interruption:
            await self.wait_until_ready("frame")  # The batch ends here, so the next thing is a frame.
        effects = Effects(
            interruption=self._activity.interruption,
            wrote=bool(self._activity.writes - self._activity.unrelated_writes),
        )
        self._activity.interruption = self._activity.unseen_change = None
        self._activity.writes.clear()
        self._activity.unrelated_writes.clear()
        if before is None or effects.interruption:
            self.end()
        return effects

    def end(self) -> None:
        """End the batch: work that is still running is no longer waited for, and the model gets a note of it."""
        if not self._activity.acting:
            return
        unfinished = [work for work in self._activity.take_unfinished() if isinstance(work, pw.Request)]
        self._was_blocked = self._tabs.shown.is_blocked
        if not self._was_blocked:
            if unfinished:
                self._activity.note("busy", "The page is still loading {}.", without_userinfo(unfinished[0].url))
            elif self._is_busy:
                self._activity.note(
                    "busy", "The page was still busy when this screenshot was taken. Wait, if it matters."
                )
        self._activity.acting, self._changes_since, self._is_busy = False, None, False
        self._capturer.was_captured = False
        self._tabs.shown.double_clicked = None

    async def wait_until_ready(self, next_step: NextStep, seconds: float | None = None) -> None:
        """Wait until the page is ready for the next step, a dialog opens, or `seconds` have passed."""
        began, seconds, shown = time.monotonic(), seconds or self._timeout, None
        while True:
            tab = await self._tabs.current()
            if tab.is_blocked:
                return
            shown = shown or tab.url
            loads_page = tab.navigating or tab.url != shown
            deadline = began + seconds * (NAVIGATION_FACTOR if loads_page else 1)
            if time.monotonic() >= deadline:
                self._is_busy = True
                return
            if self._activity.awaited_until > time.monotonic():
                await self._activity.wait_for_change(min(deadline, self._activity.awaited_until))
            elif tab.navigating or await self._has_settled(tab, next_step, deadline):
                return

    async def _has_settled(self, tab: Tab, next_step: NextStep, deadline: float) -> bool:
        # To get past popup blockers, a page opens a blank tab first and gives it an address once it has one.
        opener = self._tabs.previous if tab.url == BLANK and self._activity.interruption == "tab" else None
        if opener and not opener.is_blocked and not await self._is_idle(opener, "keys", deadline, drawn=True):
            return False
        if next_step == "frame" and self._capturer.was_captured:
            if not await self._is_idle(tab, next_step, deadline, drawn=False):
                return False
            self._capturer.start_prefetch(tab)
        if not (settled := await self._is_idle(tab, next_step, deadline, drawn=True)):
            self._capturer.cancel_prefetch()
        return settled

    async def _is_idle(self, tab: Tab, next_step: NextStep, deadline: float, *, drawn: bool) -> bool:
        version, seconds = self._activity.version, deadline - time.monotonic()
        query = {
            "since": self._page_time(self._since),
            "changesSince": self._changes_since and self._page_time(self._changes_since),
            "need": next_step,
            "drawn": drawn,
            "limit": seconds * 1000,
            "longPolls": list(self._long_polls),
        }
        try:
            reports = await tab.call_tracker("settle", query, seconds + ANSWER_SECONDS)
        except PageTimeoutError:
            if not tab.navigating and seconds > self._timeout / 2 and not await tab.stop_hung_script():
                self._tabs.discard(tab, "stopped answering")
            return False
        except PageUnavailableError:  # The document went away; what replaces it is announced next.
            if version == self._activity.version:
                await self._tabs.check_alive()
            if version == self._activity.version:
                await self._activity.wait_for_change(time.monotonic() + 0.02)
            return False
        self._is_busy = False
        for report in reports:
            await self._apply_report(report, tab, next_step)
        # Work in one frame may have sent a message to another that had already answered.
        may_have_messaged = len(reports) > 1 and any(report["worked"] for report in reports)
        return version == self._activity.version and not may_have_messaged

    async def _apply_report(self, report: Json, tab: Tab, next_step: NextStep) -> None:
        self._is_busy |= report["busy"]
        self._long_polls |= dict.fromkeys(report["longPolls"][: 100 - len(self._long_polls)])
        self._activity.unrelated_writes.update(report["unrelatedWrites"])
        self._network.trace(report["sent"])
        if report["wrote"]:
            self._activity.writes.add(OWN_WRITE)
        if report["invalid"]:
            self._activity.note(
                "hint", "The form was not sent. The browser says of the focused field: {}", report["invalid"]
            )
        if report["suggestions"] and next_step == "frame":
            self._activity.note(
                "hint", "The field suggests these values; type one: {}.", ", ".join(report["suggestions"])
            )
        if report["pdf"] and not tab.loaded_by_post:  # Full Chromium shows a PDF, where the headless shell saves it.
            self._activity.spawn(_save_document(tab))
        if report["pdf"] or report["download"]:
            self._activity.expect_download(DOWNLOAD_SECONDS)
        if report["popup"] and not tab.overlay:
            await take_over_popup(tab)

    def _page_time(self, ours: float) -> int:
        return int((ours + self._network.clock_offset) * 1000)


async def _save_document(tab: Tab) -> None:
    await (await World.of(tab)).call("saveDocument")
