"""Causal settling: wait for what the actions set off, and for nothing else.

The tracker in each frame (js/tracker) follows scripts, animations and scrolling. `Activity` holds what only the browser
sees: documents, assets, popups and downloads. The page has settled when both are idle at once.
"""

import contextlib
import time
from typing import Literal

import playwright.async_api as pw

from handrail_drivers.actions import Action, KeyPress, Screenshot, Type, Wait
from handrail_drivers.browser.options import BLANK
from handrail_drivers.browser.session.activity import OWN_WRITE
from handrail_drivers.browser.session.addresses import without_userinfo
from handrail_drivers.browser.session.isolated import World
from handrail_drivers.browser.session.tab import Json, SilentError, Tab, UnavailableError
from handrail_drivers.browser.settle.capture import Camera
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.browser.tabs.traffic import NAVIGATION_FACTOR
from handrail_drivers.browser.ui.popups import take_over_popup
from handrail_drivers.protocol import Effects

Need = Literal["frame", "pointer", "keys", "text"]
"""What comes next. `js/tracker/settle.js` says what each of them waits for."""

ANSWER_SECONDS = 0.5
DOWNLOAD_SECONDS = 3


def need_of(action: Action | None) -> Need:
    if action is None or isinstance(action, Wait | Screenshot):
        return "frame"
    if isinstance(action, Type):
        return "keys" if action.text.startswith(("\n", "\r", "\t")) else "text"
    return "keys" if isinstance(action, KeyPress) else "pointer"


class Settler:
    def __init__(self, tabs: Tabs, camera: Camera, patience: float) -> None:
        self._camera = camera
        self._tabs = tabs
        self._events = tabs.events
        self._patience = patience
        self.clock_offset = 0.0
        """How far the browser's clock is ahead of ours, if it is on another machine."""
        self._since = 0.0
        self._changes_since: float | None = None
        self._long_polls: dict[str, None] = {}
        self._is_busy = False
        self._was_held = False
        """A dialog cut the last settling short, so what was under way then is still to be followed."""

    def begin(self, changes_since: float | None = None) -> None:
        """An action is about to run. With `changes_since`, also follow whatever changed the page after that time."""
        self._camera.drop_early()
        if not self._events.acting:
            self._events.acting, self._events.has_downloaded = True, False
            self._since = self._since if self._was_held else time.time()
        self._changes_since = changes_since or self._changes_since

    async def has_leftovers(self, tab: Tab, after: float) -> bool:
        """Whether actions begun after a time have left work running that settling did not wait for."""
        with contextlib.suppress(UnavailableError):
            return self._since > after and any(await tab.track("hasLeftovers", self._page_time(self._since)))
        return False

    async def settle(self, before: Action | None) -> Effects:
        self.begin()
        await self.catch_up(need_of(before))
        if before is not None and self._events.interruption:
            await self.catch_up("frame")  # The batch ends here, so the next thing is a frame.
        effects = Effects(
            interruption=self._events.interruption, wrote=bool(self._events.writes - self._events.unrelated_writes)
        )
        self._events.interruption = self._events.surprise = None
        self._events.writes.clear()
        self._events.unrelated_writes.clear()
        if before is None or effects.interruption:
            self.end()
        return effects

    def end(self) -> None:
        """From here on, whatever is still running is background."""
        if not self._events.acting:
            return
        unfinished = [work for work in self._events.take_unfinished() if isinstance(work, pw.Request)]
        self._was_held = self._tabs.shown.is_blocked
        if not self._was_held:
            if unfinished:
                self._events.note("busy", "The page is still loading {}.", without_userinfo(unfinished[0].url))
            elif self._is_busy:
                self._events.note(
                    "busy", "The page was still busy when this screenshot was taken. Wait, if it matters."
                )
        self._events.acting, self._changes_since, self._is_busy = False, None, False
        self._camera.is_watched = False
        self._tabs.shown.double_clicked = None

    async def catch_up(self, need: Need, seconds: float | None = None) -> None:
        began, seconds, shown = time.monotonic(), seconds or self._patience, None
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
            if self._events.awaited_until > time.monotonic():
                await self._events.change(min(deadline, self._events.awaited_until))
            elif tab.navigating or await self._has_settled(tab, need, deadline):
                return

    async def _has_settled(self, tab: Tab, need: Need, deadline: float) -> bool:
        # To get past popup blockers, a page opens a blank tab first and gives it an address once it has one.
        opener = self._tabs.behind if tab.url == BLANK and self._events.interruption == "tab" else None
        if opener and not opener.is_blocked and not await self._is_idle(opener, "keys", deadline, drawn=True):
            return False
        if need == "frame" and self._camera.is_watched:
            if not await self._is_idle(tab, need, deadline, drawn=False):
                return False
            self._camera.shoot_early(tab)
        if not (settled := await self._is_idle(tab, need, deadline, drawn=True)):
            self._camera.drop_early()
        return settled

    async def _is_idle(self, tab: Tab, need: Need, deadline: float, *, drawn: bool) -> bool:
        count, seconds = self._events.count, deadline - time.monotonic()
        question = {
            "since": self._page_time(self._since),
            "changesSince": self._changes_since and self._page_time(self._changes_since),
            "need": need,
            "drawn": drawn,
            "limit": seconds * 1000,
            "longPolls": list(self._long_polls),
        }
        try:
            reports = await tab.track("settle", question, seconds + ANSWER_SECONDS)
        except SilentError:
            if not tab.navigating and seconds > self._patience / 2 and not await tab.revive():
                self._tabs.discard(tab, "stopped answering")
            return False
        except UnavailableError:  # The document went away; what replaces it is announced next.
            if count == self._events.count:
                await self._tabs.check_alive()
            if count == self._events.count:
                await self._events.change(time.monotonic() + 0.02)
            return False
        self._is_busy = False
        for report in reports:
            await self._read(report, tab, need)
        # Work in one frame may have sent a message to another that had already answered.
        crossed = len(reports) > 1 and any(report["worked"] for report in reports)
        return count == self._events.count and not crossed

    async def _read(self, report: Json, tab: Tab, need: Need) -> None:
        self._is_busy |= report["busy"]
        self._long_polls |= dict.fromkeys(report["longPolls"][: 100 - len(self._long_polls)])
        self._events.unrelated_writes.update(report["unrelatedWrites"])
        if report["wrote"]:
            self._events.writes.add(OWN_WRITE)
        if report["invalid"]:
            self._events.note(
                "hint", "The form was not sent. The browser says of the focused field: {}", report["invalid"]
            )
        if report["suggestions"] and need == "frame":
            self._events.note(
                "hint", "The field suggests these values; type one: {}.", ", ".join(report["suggestions"])
            )
        if report["pdf"] and not tab.came_by_post:  # Full Chromium shows a PDF, where the headless shell saves it.
            self._events.spawn(_save_document(tab))
        if report["pdf"] or report["download"]:
            self._events.expect_download(DOWNLOAD_SECONDS)
        if report["popup"] and not tab.overlay:
            await take_over_popup(tab)

    def _page_time(self, ours: float) -> int:
        return int((ours + self.clock_offset) * 1000)


async def _save_document(tab: Tab) -> None:
    await (await World.of(tab)).call("saveDocument")
