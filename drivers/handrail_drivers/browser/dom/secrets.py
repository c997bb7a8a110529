"""Secrets: entered only where they belong, masked wherever they show, and never carried off by the user's means."""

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
from handrail_drivers.browser.session.overlay import strokes
from handrail_drivers.browser.session.tab import Json, Tab, UnavailableError
from handrail_drivers.keys import parse_keys
from handrail_drivers.values import Box
from handrail_sandbox.errors import ActionError

MAX_HIDDEN_ECHOES = 50


class Secrets:
    def __init__(self) -> None:
        self._values: list[str] = []
        self._forms: list[str] = []
        """Each value as it is and as a URL spells it, the longest first."""

    @property
    def any(self) -> bool:
        return bool(self._values)

    def guard(self, value: str) -> None:
        if value.strip() and value not in self._values:
            self._values.append(value)
            forms = {*self._forms, value, quote(value), quote(value, safe=""), quote_plus(value)}
            self._forms = sorted(forms, key=len, reverse=True)

    def conceal(self, text: str) -> str:
        return (
            re.sub("|".join(map(re.escape, self._forms)), "••••••", text, flags=re.IGNORECASE) if self._forms else text
        )

    async def type(self, tab: Tab, value: str, origins: Sequence[str]) -> None:
        self.guard(value)
        if tab.overlay:
            raise ActionError("A secret goes only into a field of the page, never a dialog, a list or the address bar.")
        allowed = [origin for origin in map(origin_of, origins) if origin]
        try:
            # One call checks the field and fills it, so the focus has no moment in which to move.
            outcome = await (await focused(tab)).call("enterSecret", value, allowed)
            while outcome.get("rest"):  # a row of boxes that take a character each
                await tab.track("drain")
                outcome = await (await focused(tab)).call("enterSecret", outcome["rest"], allowed, True)
        except UnavailableError:
            raise ActionError("The page did not answer, so the secret may not have been entered.") from None
        if outcome.get("refused") == "origin":
            raise ActionError(f"This secret is not for {notes.quote(outcome['origin'])}, so it was not entered.")
        if "refused" in outcome:
            raise ActionError(
                "A secret goes only into a single-line field that has room for it. Click the field first."
            )
        with contextlib.suppress(UnavailableError):
            await devices.press(tab, parse_keys(["Shift"]))  # Some forms enable their button only on a keyup.

    async def during(self, tab: Tab, shoot: Callable[[], Awaitable[Json]]) -> tuple[Json, set[Box]]:
        """Take a screenshot, and say where a secret showed just before it or just after.

        Raises `UnavailableError` if any frame cannot be searched.
        """
        if not self._values:
            return await shoot(), set()
        everywhere = await worlds(tab)
        sessions = {world.session for world in everywhere}
        before = self._places(everywhere)  # Commands run in the order in which they are sent.
        shot = tab.events.spawn(shoot())
        reveals = [self._reveal([world for world in everywhere if world.session is each]) for each in sessions]
        await asyncio.gather(before, shot, *reveals)
        after = await self._places(await worlds(tab) if tab.frames else everywhere[:1])
        return shot.result(), {box for boxes in (*before.result(), *after) for box in boxes}

    def _places(self, everywhere: list[World]) -> asyncio.Future[list[list[Box]]]:
        async def search(world: World) -> list[Box]:
            return [world.box(rect) for rect in await world.call("secretRects", self._forms)]

        return asyncio.gather(*map(search, everywhere))

    async def _reveal(self, neighbours: list[World]) -> None:
        """Show the worlds of one process the closed shadow roots that hold a secret. Only Chromium can search those."""
        send = neighbours[0].send
        searches = [send("DOM.performSearch", query=value) for value in self._values]
        _, *found = await asyncio.gather(send("DOM.getDocument", depth=0), *searches)
        for search in found:
            if count := min(search["resultCount"], MAX_HIDDEN_ECHOES):
                nodes = await send("DOM.getSearchResults", searchId=search["searchId"], fromIndex=0, toIndex=count)
                reveals = [world.reveal(nodeId=node) for world in neighbours for node in nodes["nodeIds"]]
                await asyncio.gather(*reveals, return_exceptions=True)  # A node resolves only in its own frame.
        neighbours[0].tab.events.spawn(send("DOM.disable"))

    async def check(self, tab: Tab, action: Action) -> None:
        """Refuse an action that would take a secret, or a part of one, out of its place."""
        if not self._values or tab.overlay:
            return
        keys, held = strokes(action) if isinstance(action, KeyPress) else ([], set())
        names = {key.name.lower() for key in keys} if held else set()
        copies = bool(names & {"c", "x", "insert", "delete"})
        is_middle = isinstance(action, Click) and action.button == "wheel"
        if not (copies or is_middle or "v" in names or isinstance(action, Drag)):
            return
        try:
            found = [await world.call("guardTransfers", self._forms, is_middle) for world in await worlds(tab)]
        except UnavailableError:
            raise ActionError("The page could not be checked for secrets. Take a screenshot and try again.") from None
        if any(found) and (copies or isinstance(action, Drag)):
            raise ActionError("The selection holds a secret, which cannot be copied or dragged. Click elsewhere first.")
