"""Waiting until an application has done what an action set off.

The screen has settled when, for a short while, no pixel changed, no window came or went and no process worked, and
the application then answers a ping. Regions and processes that never rest are learned and left out.
"""

import time
from collections.abc import Callable
from typing import Protocol

from handrail_drivers.desktop.activity import Activity
from handrail_drivers.desktop.pixels import Cell, Pixels

TICK = 0.004
QUIET = 0.045
"""Longer than two frames of a toolkit's clock, so that a repaint that is only scheduled still arrives."""
BRIEF_QUIET = 0.02
BLIND_QUIET = 0.15
"""For an application that answers no ping and whose processes we cannot see."""
PROMPT_ANSWER = 0.01
ANIMATION_LIMIT = 2.0
"""How long pixels alone may keep a step waiting."""
WAIT_LIMIT = 5.0
MEMORY = 2.5
"""A region that has been still for this long no longer counts as restless."""
RESTLESS_CHANGES = 3


class Windows(Protocol):
    """What the windowing system says about the application."""

    def title(self) -> str:
        """The title of the active window."""

    def rearranged(self) -> bool:
        """Whether a window came, went or moved since the last call."""

    def ping(self) -> bool:
        """Put a question behind the input in the active window's queue. False if it takes none."""

    def answered(self) -> bool:
        """Whether the last ping has been answered, or never will be."""

    def new_dialog(self) -> str | None:
        """The title of a dialog that has opened since the last call."""


class Restless:
    """The cells that change by themselves: a spinner, a clock, a video."""

    def __init__(self) -> None:
        self._changes: dict[Cell, tuple[int, float]] = {}
        self.cells: set[Cell] = set()
        """With a margin, in which something that moves is followed."""

    def record(self, changed: set[Cell], weight: int) -> None:
        """Count a change `weight` times. At 0 it only keeps known regions alive."""
        now = time.monotonic()
        if not changed and not self._changes:
            return
        changes = {cell: seen for cell, seen in self._changes.items() if now - seen[1] < MEMORY}
        for cell in changed if weight else changed & self.cells:
            changes[cell] = (RESTLESS_CHANGES if cell in self.cells else changes.get(cell, (0, 0))[0] + weight, now)
        if changed or len(changes) < len(self._changes):
            core = [cell for cell, (count, _) in changes.items() if count >= RESTLESS_CHANGES]
            wide = {(x + step, y) for x, y in core for step in (-1, 0, 1)}
            self.cells = {(x, y + step) for x, y in wide for step in (-1, 0, 1)}
        self._changes = changes


class Settler:
    def __init__(
        self, pixels: Pixels, windows: Windows, activity: Activity, pause: Callable[[float], None], limit: float
    ) -> None:
        self._pixels, self._windows, self._activity = pixels, windows, activity
        self._pause, self._limit = pause, limit
        self._restless = Restless()

    def watch(self) -> None:
        """Between actions, whatever moves does so by itself."""
        self._restless.record(self._pixels.refresh()[0], weight=1)
        self._windows.rearranged()
        self._activity.learn(unprompted=True)

    def drain(self, limit: float | None = None) -> bool:
        """Wait until the application has read the input so far. Says whether that rearranged any window."""
        deadline = time.monotonic() + (limit or self._limit)
        if not self._await_answer(deadline) and not self._activity.sees_application:
            self.settle(limit=limit)
        calm = 0
        while calm < 2 and time.monotonic() < deadline:  # one look can miss work that passes between two processes
            self._activity.sample()
            calm = 0 if self._activity.runnable() else calm + 1
            self._pause(0 if calm else TICK / 4)
        if calm < 2 and not limit:
            self._activity.give_up()
        return self._windows.rearranged()

    def settle(self, quiet: float = QUIET, limit: float | None = None) -> bool:
        """False if the application was still busy at the limit."""
        deadline = time.monotonic() + (limit or self._limit)
        self._activity.sample()
        if not self._await_answer(deadline) and not self._activity.sees_application:
            quiet = BLIND_QUIET
        stirred = worked = time.monotonic()
        while (now := time.monotonic()) < deadline:
            self._pause(TICK)
            self._activity.learn(unprompted=False)
            self._activity.sample()
            if self._activity.worked_within(quiet):
                worked = now
            # Movement that goes on and on in an application with nothing to do is an animation, not an effect.
            changed, matters = self._pixels.refresh(self._restless.cells)
            self._restless.record(changed, weight=RESTLESS_CHANGES if now - worked > ANIMATION_LIMIT else 0)
            if self._windows.rearranged():
                quiet, matters = max(quiet, QUIET), True
            if matters:
                stirred = time.monotonic()
            elif now - stirred >= quiet and worked < now:
                if self._is_idle(deadline):
                    return True
                stirred = time.monotonic()
        if not limit:
            self._give_up()
        return False

    def await_change(self) -> None:
        """Return once the screen differs from the one last shown, or at the limit."""
        deadline = time.monotonic() + min(WAIT_LIMIT, self._limit)
        self.watch()
        while not self._pixels.differs_from_shown(self._restless.cells) and time.monotonic() < deadline:
            self._pause(5 * TICK)
            self.watch()

    def _is_idle(self, deadline: float) -> bool:
        if self._activity.runnable():
            return False
        self._windows.ping()
        # A late answer means that it was blocked, and has yet to draw the result.
        prompt = self._await(self._windows.answered, time.monotonic() + PROMPT_ANSWER)
        self._await(self._windows.answered, deadline)
        return prompt and not self._pixels.refresh(self._restless.cells)[1] and not self._windows.rearranged()

    def _await_answer(self, deadline: float) -> bool:
        """False if the application takes no pings."""
        if not self._windows.ping():
            return False
        self._await(self._windows.answered, deadline)
        return True

    def _await(self, condition: Callable[[], bool], deadline: float) -> bool:
        began = time.monotonic()
        while not (met := condition()) and (now := time.monotonic()) < deadline:
            self._pause(min(TICK, max(now - began, TICK / 8)))
        return met

    def _give_up(self) -> None:
        self._activity.sample()
        self._activity.give_up()
        for _ in range(10):
            self._pause(2 * TICK)
            self._restless.record(self._pixels.refresh()[0], weight=RESTLESS_CHANGES)
