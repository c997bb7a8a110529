"""The regions of a screen that change by themselves: a spinner, a clock, a video."""

import time

from handrail_drivers.desktop.pixels import Cell

MEMORY = 2.5
"""A region that has been still for this long no longer counts as restless."""
RESTLESS_CHANGES = 3


class AnimatedRegions:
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
        # A change that reaches beyond the margin is an effect, which must not widen the region.
        for cell in changed if weight or changed <= self.cells else changed & changes.keys():
            changes[cell] = (RESTLESS_CHANGES if cell in self.cells else changes.get(cell, (0, 0))[0] + weight, now)
        if changed or len(changes) < len(self._changes):
            core = [cell for cell, (count, _) in changes.items() if count >= RESTLESS_CHANGES]
            wide = {(x + step, y) for x, y in core for step in (-1, 0, 1)}
            self.cells = {(x, y + step) for x, y in wide for step in (-1, 0, 1)}
        self._changes = changes
