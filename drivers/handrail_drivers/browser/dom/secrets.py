"""Keeps secrets in their place in a page: typed only into allowed fields, masked in frames, never copied out."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable, Sequence
from urllib.parse import quote, quote_plus

from handrail_drivers import notes
from handrail_drivers.actions import Action, Click, Drag, KeyPress
from handrail_drivers.browser.session import devices
from handrail_drivers.browser.session.addresses import origin_of
from handrail_drivers.browser.session.isolated import World, focused, worlds
from handrail_drivers.browser.session.overlay import keystrokes
from handrail_drivers.browser.session.tab import Json, PageUnavailableError, Tab
from handrail_drivers.keys import parse_keys
from handrail_drivers.values import Box
from handrail_sandbox.errors import ActionError

MAX_SEARCH_RESULTS = 50


class SecretGuard:
    """The secret values of one browser, and the checks that protect them."""

    def __init__(self) -> None:
        self._values: list[str] = []
        self._spellings: list[str] = []
        """Each value as it is and as a URL spells it, the longest first."""

    @property
    def any(self) -> bool:
        return bool(self._values)

    def guard(self, value: str) -> None:
        if value.strip() and value not in self._values:
            self._values.append(value)
            spellings = {*self._spellings, value, quote(value), quote(value, safe=""), quote_plus(value)}
            self._spellings = sorted(spellings, key=len, reverse=True)

    def redact(self, text: str) -> str:
        """The text with dots in place of every secret."""
        return (
            re.sub("|".join(map(re.escape, self._spellings)), "••••••", text, flags=re.IGNORECASE)
            if self._spellings
            else text
        )

    async def type(self, tab: Tab, value: str, origins: Sequence[str]) -> None:
        """Enter a secret in the focused field. Raises `ActionError` unless it is a single-line field of `origins`."""
        self.guard(value)
        if tab.overlay:
            raise ActionError("A secret goes only into a field of the page, never a dialog, a list or the address bar.")
        allowed = [origin for origin in map(origin_of, origins) if origin]
        try:
            # One call checks the field and fills it, so the focus has no moment in which to move.
            outcome = await (await focused(tab)).call("enterSecret", value, allowed)
            while outcome.get("rest"):  # a row of boxes that take a character each
                await tab.call_tracker("drain")
                outcome = await (await focused(tab)).call("enterSecret", outcome["rest"], allowed, True)
        except PageUnavailableError:
            raise ActionError("The page did not answer, so the secret may not have been entered.") from None
        if outcome.get("refused") == "origin":
            raise ActionError(f"This secret is not for {notes.quote(outcome['origin'])}, so it was not entered.")
        if "refused" in outcome:
            raise ActionError(
                "A secret goes only into a single-line field that has room for it. Click the field first."
            )
        with contextlib.suppress(PageUnavailableError):
            await devices.press(tab, parse_keys(["Shift"]))  # Some forms enable their button only on a keyup.

    async def locate_during(self, tab: Tab, screenshot: Callable[[], Awaitable[Json]]) -> tuple[Json, set[Box]]:
        """Take a screenshot, and say where a secret showed just before it or just after.

        Raises `UnavailableError` if any frame cannot be searched.
        """
        if not self._values:
            return await screenshot(), set()
        all_worlds = await worlds(tab)
        sessions = {world.session for world in all_worlds}
        before = self._find_boxes(all_worlds)  # Commands run in the order in which they are sent.
        shot = tab.activity.spawn(screenshot())
        reveals = [self._reveal([world for world in all_worlds if world.session is each]) for each in sessions]
        await asyncio.gather(before, shot, *reveals)
        after = await self._find_boxes(await worlds(tab) if tab.has_frames else all_worlds[:1])
        return shot.result(), {box for boxes in (*before.result(), *after) for box in boxes}

    def _find_boxes(self, all_worlds: list[World]) -> asyncio.Future[list[list[Box]]]:
        async def search(world: World) -> list[Box]:
            return [world.box(rect) for rect in await world.call("secretRects", self._spellings)]

        return asyncio.gather(*map(search, all_worlds))

    async def _reveal(self, same_process: list[World]) -> None:
        """Let the worlds of one process see the closed shadow roots that hold a secret, which only CDP can search."""
        send = same_process[0].send
        searches = [send("DOM.performSearch", query=value) for value in self._values]
        _, *found = await asyncio.gather(send("DOM.getDocument", depth=0), *searches)
        for search in found:
            if count := min(search["resultCount"], MAX_SEARCH_RESULTS):
                nodes = await send("DOM.getSearchResults", searchId=search["searchId"], fromIndex=0, toIndex=count)
                reveals = [world.reveal(nodeId=node) for world in same_process for node in nodes["nodeIds"]]
                await asyncio.gather(*reveals, return_exceptions=True)  # A node resolves only in its own frame.
        same_process[0].tab.activity.spawn(send("DOM.disable"))

    async def check(self, tab: Tab, action: Action) -> None:
        """Refuse an action that would take a secret, or a part of one, out of its place."""
        if not self._values or tab.overlay:
            return
        keys, held = keystrokes(action) if isinstance(action, KeyPress) else ([], set())
        names = {key.name.lower() for key in keys} if held else set()
        copies = bool(names & {"c", "x", "insert", "delete"})
        is_middle = isinstance(action, Click) and action.button == "wheel"
        if not (copies or is_middle or "v" in names or isinstance(action, Drag)):
            return
        try:
            found = [await world.call("guardTransfers", self._spellings, is_middle) for world in await worlds(tab)]
        except PageUnavailableError:
            raise ActionError("The page could not be checked for secrets. Take a screenshot and try again.") from None
        if any(found) and (copies or isinstance(action, Drag)):
            raise ActionError("The selection holds a secret, which cannot be copied or dragged. Click elsewhere first.")
