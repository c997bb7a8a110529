"""Typing a text: real key events, sent as fast as the page can take them."""

import re
import time

from handrail_drivers.browser import input
from handrail_drivers.browser.isolated import focused
from handrail_drivers.browser.settle import Settler
from handrail_drivers.browser.tab import Tab, UnavailableError
from handrail_drivers.keys import keys_for
from handrail_sandbox.errors import ActionError

BURST = 64
BULK = 1_000
"""In a text longer than this, each piece is inserted whole but for its last character."""
DEADLINE_FACTOR = 6

_LINE = re.compile(r"[\t\n]|[^\t\n]+")
_LINES = re.compile(r"\t|(?:[^\t\n]*\n){1,200}|[^\t\n]+")
_WHOLE_VALUE = re.compile(r"\d{4}-(\d\d(-\d\d([T ]\d\d:\d\d(:\d\d)?)?)?|W\d\d)|\d\d:\d\d(:\d\d)?|#[0-9a-fA-F]{6}")


class Typist:
    def __init__(self, tab: Tab, settler: Settler, text: str) -> None:
        self._tab = tab
        self._settler = settler
        self._text = re.sub(r"\r\n?", "\n", text)
        self._done = 0
        self._deadline = time.monotonic() + tab.patience * DEADLINE_FACTOR

    async def type(self) -> None:
        try:
            while self._done < len(self._text):
                await self._type_piece(await self._next_piece())
        except UnavailableError:
            if self._done < len(self._text):
                raise self._stopped("a dialog opened" if self._tab.overlay else "the page stopped answering") from None

    async def _next_piece(self) -> str:
        """Tab and Enter may move the focus or leave the page, so each is a piece of its own, and the page catches up."""
        pattern = _LINE
        if self._done:
            last = self._text[self._done - 1]
            await self._settler.catch_up("keys" if last in "\t\n" else "text")
            self._check()
            if last == "\n" and any(await self._tab.track("tookLineBreak")):
                pattern = _LINES  # In this field Enter is just another character.
        piece = pattern.match(self._text, self._done)
        assert piece
        return piece[0]

    async def _type_piece(self, piece: str) -> None:
        # A date field takes its parts in the order of the locale, and would make nonsense of 2026-03-15.
        if _WHOLE_VALUE.fullmatch(piece) and await (await focused(self._tab)).call("setWholeValue", piece):
            self._done += len(piece)
            return
        if len(self._text) > BULK and len(piece) > 1:
            self._done += len(piece) - 1
            await self._tab.send("Input.insertText", text=piece[:-1])
            piece = piece[-1]
        # Input jumps the page's queue of tasks. A page that answers a key in a task, as input masks and code boxes
        # do, would fall behind a burst, so the first two keys find out whether this is such a page.
        start, is_slow = 0, False
        while start < len(piece):
            burst = piece[start : start + (1 if is_slow or start < 2 else BURST)]
            start += len(burst)
            self._done += len(burst)
            await input.tap(self._tab, keys_for(burst))
            if start < len(piece):
                if len(burst) == 1:
                    is_slow |= any(await self._tab.track("drain"))
                self._check()

    def _check(self) -> None:
        if why := self._tab.events.interruption:
            raise self._stopped(
                {"navigation": "the page changed", "dialog": "a dialog opened"}.get(why, "the tab changed")
            )
        if time.monotonic() > self._deadline:
            raise self._stopped("the page takes them too slowly")

    def _stopped(self, why: str) -> ActionError:
        return ActionError(f"Typing stopped after {self._done:,} of {len(self._text):,} characters: {why}.")
