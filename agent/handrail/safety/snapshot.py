"""What a person is shown when asked to approve, and whether the screen still matches it when the answer comes."""

import asyncio
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from PIL import ImageDraw, ImageFont

from handrail.safety import pixels
from handrail.safety.readable_screen import ReadableScreen
from handrail_drivers.actions import Action, points
from handrail_drivers.protocol import Frame
from handrail_drivers.targets import Target

MARK = "#ff2d55"
REACH = 12
"""Pixels above and below a target in which a change counts. Sideways there is no limit: a row names its button."""


@dataclass(frozen=True)
class ApprovalSnapshot:
    frame: Frame
    location: str
    actions: tuple[Action, ...]
    targets: tuple[Target | None, ...]

    @classmethod
    async def take(cls, screen: ReadableScreen, actions: Sequence[Action]) -> Self:
        return cls(await screen.capture(reuse=True), screen.location, tuple(actions), await _targets(screen, actions))

    async def still_holds(self, screen: ReadableScreen) -> bool:
        # The targets come last: judging the pixels can take a second, and the action follows at once.
        return await self._looks_the_same(screen) and await _targets(screen, self.actions) == self.targets

    async def _looks_the_same(self, screen: ReadableScreen) -> bool:
        now = await screen.capture()
        if screen.location != self.location:
            return False
        if now == self.frame:
            return True
        changed = await asyncio.to_thread(lambda: pixels.changed_cells(pixels.decode(self.frame), pixels.decode(now)))
        rows = self._rows()
        near = frozenset(cell for cell in changed if not rows or cell[1] in rows)
        return not near or near <= await pixels.moving_cells(screen.capture, explaining=near)

    def marked(self) -> Frame:
        """The frame with each target ringed and numbered as in the list of actions."""
        image = pixels.decode(self.frame)
        draw = ImageDraw.Draw(image)
        font = ImageFont.load_default(18)
        for number, (action, target) in enumerate(zip(self.actions, self.targets, strict=True), 1):
            path = [(point.x, point.y) for point in points(action)]
            draw.line(path, fill=MARK, width=3)
            if not path and target and (box := target.box):
                draw.rectangle((box.x, box.y, box.x + box.width, box.y + box.height), outline=MARK, width=3)
            for x, y in path[:1] + path[1:][-1:]:
                draw.circle((x, y), 14, outline=MARK, width=3)
                draw.text((x + 14, y - 28), str(number), fill=MARK, font=font, stroke_width=2, stroke_fill="white")
        encoded = io.BytesIO()
        image.save(encoded, "png", compress_level=1)
        return Frame(encoded.getvalue())

    def _rows(self) -> set[int]:
        """The rows of cells that the actions aim at. None, for keys on a desktop, means the whole screen."""
        heights = [point.y for action in self.actions for point in points(action)]
        heights = heights or [box.y + box.height // 2 for target in self.targets if target and (box := target.box)]
        return {row for y in heights for row in range((y - REACH) // pixels.CELL, (y + REACH) // pixels.CELL + 1)}


async def _targets(screen: ReadableScreen, actions: Sequence[Action]) -> tuple[Target | None, ...]:
    """Return each action's target. Keys after the first action have none, since the focus may move before them."""
    found = [await screen.describe(act) if index == 0 or points(act) else None for index, act in enumerate(actions)]
    # An identity holds the text of its whole row, clocks included. The pixels are the better judge of that.
    return tuple(target and target.model_copy(update={"identity": None}) for target in found)
