"""Real pointer and key input on a found control, and the ways past whatever lies over it."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from handrail.core.screen import Screen
from handrail.rpa.replay.player import click_action
from handrail.rpa.rows.outcomes import NoMatch, Obstructed
from handrail.rpa.script import steps
from handrail_drivers import actions
from handrail_drivers.finding import Control, Finder
from handrail_drivers.notes import quote
from handrail_drivers.protocol import Effects
from handrail_drivers.values import Point
from handrail_sandbox.errors import ActionError

T = TypeVar("T")
Allow = Callable[[actions.Action], Awaitable[None]]

_POINTER = actions.Move(x=0, y=0)
"""What settling is told comes next, so that it waits until the page can be pointed at."""
_TAB = actions.KeyPress(keys=("Tab",))


class PageHands:
    def __init__(self, screen: Screen, finder: Finder, admit: Allow, send: Callable[..., Awaitable[Effects]]) -> None:
        self._screen = screen
        self._finder = finder
        self._admit = admit
        self.send = send
        self._began = time.time()
        self.is_in_field = False
        """Whether the last input typed in a field that the page may not have looked at yet."""

    async def click(self, control: Control, how: steps.Click | None = None, *, allow: Allow | None = None) -> Effects:
        """Click a control. Under a banner that cannot be scrolled away from, the keyboard still reaches it."""
        is_plain = not how or (how.button == "left" and not (how.double or how.holding))
        action: actions.Action
        if point := await self._aim(control):
            action = click_action(how, point) if how else actions.Click(x=point.x, y=point.y)
        elif obstacle := await self.obstacle(control):
            raise obstacle
        elif is_plain and control.identity.kind in ("press", "toggle", "file") and await control.focus():
            action = actions.KeyPress(keys=("Space" if control.identity.kind == "toggle" else "Enter",))
        else:
            raise NoMatch("Its target is covered by something else.")
        await (allow or self._admit)(action)
        self.is_in_field = False
        return await self.send(action)

    async def _aim(self, control: Control) -> Point | None:
        """A list or a calendar that an earlier step left open may lie over it."""
        if point := await control.aim():
            return point
        if (holder := await control.holder()) and await self.hover(holder) and (point := await control.aim()):
            return point
        for close in self.ways_to_close:
            if (cover := await control.cover()) and cover.kind == "popup":
                await close()
                if point := await control.aim():
                    return point
        return None

    @property
    def ways_to_close(self) -> tuple[Callable[[], Awaitable[object]], ...]:
        """What may close a popup, the gentlest first. Escape may close a dialog too."""
        return self.leave_field, self.click_away, partial(self.press, "Escape")

    async def obstacle(self, control: Control) -> Obstructed | None:
        """Return the error for a dialog that keeps a control from being used, if there is one."""
        cover = await control.cover()
        return (
            Obstructed(f"The dialog {quote(cover.name)} is in the way.") if cover and cover.kind == "dialog" else None
        )

    async def reach(self, control: Control, operation: Awaitable[T]) -> T:
        """Run an operation on a control. If it fails behind a dialog, the dialog is named as the cause."""
        try:
            return await operation
        except ActionError as error:
            raise await self.obstacle(control) or error from None

    async def hover(self, control: Control) -> bool:
        if point := await control.aim(guarded=False):
            await self.send(actions.Move(x=point.x, y=point.y))
        return bool(point)

    async def press(self, key: str) -> Effects:
        await self._admit(action := actions.KeyPress(keys=(key,)))
        return await self.send(action)

    async def settle(self, *, for_pointer: bool = False) -> Effects:
        self._screen.forget_frame()
        return await self._screen.driver.settle(before=_POINTER if for_pointer else _TAB)

    async def leave_field(self) -> Effects:
        self.is_in_field = False
        await self._finder.leave_field()
        return await self.settle(for_pointer=True)

    async def click_away(self) -> None:
        """Click where there is nothing, as a person does to close a popup or to end an edit."""
        if point := await self._finder.blank_point():
            await self._admit(action := actions.Click(x=point.x, y=point.y))
            await self.send(action)

    async def is_busy(self) -> bool:
        """Return whether the page has a request or a timer under way."""
        return (await self._finder.network.unfinished(self._began)).waiting
