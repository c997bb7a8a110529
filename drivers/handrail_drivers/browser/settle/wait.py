"""The `wait` action: until the screen differs from the one that the model saw, spinners and clocks aside."""

import asyncio
import contextlib
import time

from handrail_drivers.browser.session.tab import PageUnavailableError, Tab
from handrail_drivers.browser.settle.capture import FrameCapturer, decode
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.imaging import PixelDiff
from handrail_drivers.protocol import Frame
from handrail_drivers.values import Box, Size

IDLE_SECONDS = 1.0
"""The wait on a page with no timer, request or connection, where nothing is likely to come."""
POLL_SECONDS = 0.25
"""Canvases and videos change without telling the tracker, so the pixels are compared this often."""
CARET_WIDTH = 3


async def wait_for_change(tabs: Tabs, capturer: FrameCapturer, seen: Frame | None) -> None:
    """Return when the screen differs from `seen`, the batch is interrupted, a download ends or the time is up."""
    began, first = time.monotonic(), await tabs.current()
    seen = seen or await capturer.capture()
    seconds = min(IDLE_SECONDS, first.timeout)
    while (tab := await tabs.current()) is first and not tab.is_blocked and not tabs.activity.interruption:
        frame = await capturer.capture()
        with contextlib.suppress(PageUnavailableError):
            if frame != seen and await asyncio.to_thread(_differs, seen, frame, tab.size, await _moving_regions(tab)):
                return
        if time.monotonic() - began >= seconds or tabs.activity.has_download_note:
            return
        try:
            is_alive = any(await tab.call_tracker("nextChange", POLL_SECONDS * 1000, 2 * POLL_SECONDS))
        except PageUnavailableError:
            is_alive = True
        if is_alive:
            seconds = tab.timeout


async def _moving_regions(tab: Tab) -> list[Box]:
    """Where the page keeps changing by itself."""
    if tab.navigating:
        return []
    return [tab.to_frame(rect) for rects in await tab.call_tracker("restless") for rect in rects]


def _differs(old: Frame, new: Frame, size: Size, ignored: list[Box]) -> bool:
    diff = PixelDiff(decode(old.data, size), decode(new.data, size))
    # The right and bottom edges count too, since a box is rounded to whole pixels.
    diff.ignore(Box(x=box.x, y=box.y, width=box.width + 1, height=box.height + 1) for box in ignored)
    return diff.width() > CARET_WIDTH
