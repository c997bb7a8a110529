"""Typing a text: real key events, sent as fast as the page can take them."""

import re
import time

from handrail_drivers.browser.input import dates
from handrail_drivers.browser.session import devices
from handrail_drivers.browser.session.tab import PageUnavailableError, Tab
from handrail_drivers.browser.settle.settler import PageSettler
from handrail_drivers.keys import keys_for
from handrail_sandbox.errors import ActionError

BURST = 64
BULK = 1_000
"""The length above which text is inserted whole, with key events only for the first and last character of a piece."""
DEADLINE_FACTOR = 6

_LINE = re.compile(r"[\t\n]|[^\t\n]+")
_LINES = re.compile(r"\t|(?:[^\t\n]*\n){1,200}|[^\t\n]+")


class Typist:
    """Types one text, and stops with `ActionError` if the page changes under it or takes too long."""

    def __init__(self, tab: Tab, settler: PageSettler, text: str) -> None:
        self._tab = tab
        self._settler = settler
        self._text = re.sub(r"\r\n?", "\n", text)
        self._done = 0
        self._deadline = time.monotonic() + tab.timeout * DEADLINE_FACTOR

    async def type(self) -> None:
        try:
            while self._done < len(self._text):
                await self._type_piece(await self._next_piece())
        except PageUnavailableError:
            if self._done < len(self._text):
                raise self._stopped("a dialog opened" if self._tab.overlay else "the page stopped answering") from None

    async def _next_piece(self) -> str:
        """The next run of text to send. Tab and Enter go alone, as they may move the focus or leave the page."""
        pattern = _LINE
        if self._done:
            if self._text[self._done - 1] == "\n" and any(await self._tab.call_tracker("tookAsText")):
                pattern = _LINES  # In this field Enter is just another character.
            await self._settler.wait_until_ready("keys" if pattern is _LINE else "text")
            self._check()
        piece = pattern.match(self._text, self._done)
        assert piece
        return piece[0]

    async def _type_piece(self, piece: str) -> None:
        is_after_whole, self._tab.has_whole_value = self._tab.has_whole_value, False
        if piece == "\t" and is_after_whole:
            self._done += 1
            await dates.tab_out(self._tab)
            return
        if await dates.set_whole_value(self._tab, piece):
            self._done += len(piece)
            return
        if len(self._text) > BULK and len(piece) > 2:
            await self._press(piece[0])
            piece = piece[1:]
            if any(await self._tab.call_tracker("tookAsText")):  # A console or a canvas hears only keys.
                self._done += len(piece) - 1
                await self._tab.send("Input.insertText", text=piece[:-1])
                piece = piece[-1]
        await self._press(piece)

    async def _press(self, piece: str) -> None:
        # Input jumps the page's queue of tasks. A page that answers a key in a task, as input masks and code boxes
        # do, would fall behind a burst, so the first two keys find out whether this is such a page.
        start, is_slow = 0, False
        while start < len(piece):
            burst = piece[start : start + (1 if is_slow or start < 2 else BURST)]
            start += len(burst)
            self._done += len(burst)
            await devices.tap(self._tab, keys_for(burst))
            if start < len(piece):
                if len(burst) == 1:
                    is_slow |= any(await self._tab.call_tracker("drain"))
                self._check()

    def _check(self) -> None:
        if why := self._tab.activity.interruption:
            raise self._stopped(
                {"navigation": "the page changed", "dialog": "a dialog opened"}.get(why, "the tab changed")
            )
        if time.monotonic() > self._deadline:
            raise self._stopped("the page takes them too slowly")

    def _stopped(self, why: str) -> ActionError:
        return ActionError(f"Typing stopped after {self._done:,} of {len(self._text):,} characters: {why}.")
