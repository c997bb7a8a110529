"""Stuck detection. A step makes progress if it leads to a screen, or saves typed text, that was not seen lately."""

import asyncio
import time
from collections import deque

from handrail.runs.result import Stop
from handrail.safety import pixels
from handrail.safety.readable_screen import ReadableScreen
from handrail_drivers.protocol import Frame

WARN_AFTER = 4
STUCK_AFTER = 9
MEMORY = 16
REVIEW_EVERY = 4
WARNING = (
    f"Your last {WARN_AFTER} steps made no progress: the screen did not change, or went back to an earlier state. "
    "Try another way, or finish with BLOCKED."
)


class StuckDetector:
    def __init__(self, screen: ReadableScreen) -> None:
        self._screen = screen
        self._frames: deque[Frame] = deque(maxlen=MEMORY)
        self._fingerprints: deque[tuple[bytes, str]] = deque(maxlen=MEMORY)
        """For each of those frames, its fingerprint and the text that its step saved."""
        self._moving: pixels.Cells = frozenset()
        """Where the screen changes by itself."""
        self._caused_by_us: pixels.Cells = frozenset()
        """Where it changes only when we act."""
        self._late: pixels.Cells = frozenset()
        """Those of our cells that change some time after we act."""
        self._idle = 0
        self._idle_lately: deque[bool] = deque(maxlen=REVIEW_EVERY)
        self._unreviewed = 0
        self._reviewed_at = time.monotonic()
        self._broke_idleness = False
        self._warned = False

    async def check_step(self, frame: Frame, *, only_waited: bool = False, saved: str = "") -> list[str]:
        """Take the frame after a step. Returns the warning when it is due, and raises `Stop` when it did not help.

        `saved` is what the step typed and sent: a form can look the same after each of many different records.
        """
        if only_waited and self._frames and frame != self._frames[-1]:
            return []  # a progress bar moves by itself, and is worth waiting for
        was_idle = sum(self._idle_lately) >= 2
        self._count(frame, saved)
        self._broke_idleness = was_idle and not self._idle
        self._idle_lately.append(bool(self._idle))
        self._unreviewed += 1
        if self._idle >= STUCK_AFTER:
            await self._forget_what_stood_still()
        if self._idle < WARN_AFTER:
            self._warned = False
        elif not self._warned:
            self._warned = True
            return [WARNING]
        elif self._idle >= STUCK_AFTER:
            raise Stop("stuck", f"The screen showed no progress for {self._idle} steps. See the report for where.")
        return []

    async def find_animations(self) -> None:
        """Look now and then for a clock or a spinner, which would make every frame look new."""
        if self._broke_idleness:
            self._idle_lately.clear()
            suspects, seconds = await asyncio.to_thread(self._changed, -2, -1), pixels.WATCH_SECONDS
        elif self._unreviewed >= REVIEW_EVERY and not self._idle:  # a slow clock shows only in a step that changed
            # Whatever changed twice by itself since the last review will change again within as long a time.
            seconds = min(time.monotonic() - self._reviewed_at, pixels.WATCH_SECONDS)
            suspects = await asyncio.to_thread(self._always_changing)
        else:
            return
        if suspects:
            moving = await pixels.moving_cells(self._screen.capture, explaining=suspects, seconds=seconds)
            self._caused_by_us |= pixels.with_neighbours(suspects - moving)
            if found := moving - self._moving - self._late:
                self._moving |= found
                await asyncio.to_thread(self._recount)
        self._broke_idleness, self._unreviewed, self._reviewed_at = False, 0, time.monotonic()

    async def _forget_what_stood_still(self) -> None:
        """Stop ignoring regions that no longer move: they showed a step's late effect, not a clock."""
        if not self._moving:
            return
        before, after = pixels.decode(self._frames[-WARN_AFTER]), pixels.decode(self._frames[-1])
        suspects = pixels.changed_cells(before, after) & self._moving
        for _ in range(2):  # the first movement may be the last step's effect
            if suspects and not suspects & await pixels.moving_cells(self._screen.capture, explaining=suspects):
                self._late |= pixels.with_neighbours(suspects)
                self._caused_by_us |= self._late
                self._moving -= self._late
                await asyncio.to_thread(self._recount)
                return

    def _always_changing(self) -> pixels.Cells:
        """The cells that changed, if they are much the same ones step after step."""
        late = self._changed(-REVIEW_EVERY // 2, -1)
        early = late and self._changed(-REVIEW_EVERY, -REVIEW_EVERY // 2)
        return early | late if len(early & late) * 3 >= len(early | late) else frozenset()

    def _changed(self, earlier: int, later: int) -> pixels.Cells:
        """The cells that differ between two recent frames and are not accounted for, unless they are many."""
        if self._frames[earlier] == self._frames[later]:
            return frozenset()
        before, after = pixels.decode(self._frames[earlier]), pixels.decode(self._frames[later])
        cells = pixels.changed_cells(before, after) - self._moving - self._caused_by_us
        return cells if len(cells) * pixels.CELL**2 <= after.width * after.height / 8 else frozenset()

    def _count(self, frame: Frame, saved: str) -> None:
        seen = pixels.fingerprint(frame, self._moving), saved
        self._idle = self._idle + 1 if seen in self._fingerprints else 0
        self._frames.append(frame)
        self._fingerprints.append(seen)

    def _recount(self) -> None:
        steps = [(frame, saved) for frame, (_, saved) in zip(self._frames, self._fingerprints, strict=True)]
        self._frames.clear()
        self._fingerprints.clear()
        for frame, saved in steps:
            self._count(frame, saved)
