"""Comparing two images of a screen, and learning which regions of it change by themselves."""

import functools
import math
import time
from collections.abc import Iterable, Set

from PIL import Image, ImageChops

from handrail_drivers.values import Box

Cell = tuple[int, int]
"""A column and a row in a square grid over the screen."""

NOISE = 24
"""The largest difference in a colour channel that JPEG compression and anti-aliasing cause."""


class PixelDiff:
    """The pixels in which two images differ.

    Args:
        before: An image of mode L, RGB or RGBX.
        after: An image of the same mode and size.
        noise: The largest difference in a channel that does not count.
    """

    def __init__(self, before: Image.Image, after: Image.Image, *, noise: int = NOISE) -> None:
        difference = ImageChops.difference(before, after)
        self._mask = Image.new("L", difference.size)
        if edges := difference.getbbox():  # most changes are small, and the rest of the image needs no more work
            # A channel at 255 gives at least 29 in grey, so each changed pixel stays above 0.
            self._mask.paste(_above(noise, difference.crop(edges)).convert("L"), edges)

    def ignore(self, boxes: Iterable[Box]) -> None:
        """Treat these parts of the images as equal from now on."""
        for box in boxes:
            self._mask.paste(0, _edges(box))

    def width(self) -> int:
        """The width of the box around all changed pixels."""
        left, _, right, _ = self._mask.getbbox() or (0, 0, 0, 0)
        return right - left

    def count(self, *, also_in: "PixelDiff | None" = None) -> int:
        """The number of changed pixels, or of those that changed in `also_in` too."""
        mask = ImageChops.darker(self._mask, also_in._mask) if also_in else self._mask
        return sum(mask.histogram()[1:])

    def count_columns(self, box: Box) -> int:
        """The number of pixel columns in the box that hold a change."""
        return sum(self._mask.crop(_edges(box)).getprojection()[0])

    def cells(self, size: int) -> dict[Cell, range]:
        """The changed cells of a grid, each with the x positions from its first changed pixel to its last.

        Args:
            size: The side of a cell in pixels, at most 48. In a taller cell one faint pixel would round to nothing.
        """
        width = self._mask.width
        strips = _above(0, self._mask.reduce((1, size))).tobytes()
        found: dict[Cell, range] = {}
        for row, start in enumerate(range(0, len(strips), width)):
            strip, x = strips[start : start + width], 0
            while (first := strip.find(255, x)) >= 0:
                x = (first // size + 1) * size
                found[first // size, row] = range(first, strip.rfind(255, first, x) + 1)
        return found


class AnimatedRegions:
    """The cells of a screen that change by themselves, as under a spinner, a clock or a video.

    Args:
        changes: How many times a cell must change to count as animated.
        margin: How many columns and rows around such a cell count too.
        memory: The seconds after which a cell that has stood still is forgotten.
    """

    def __init__(self, *, changes: int, margin: tuple[int, int], memory: float = math.inf) -> None:
        self._needed, self._margin, self._memory = changes, margin, memory
        self._history: dict[Cell, tuple[int, float]] = {}
        """For each cell, how often it has changed and when it last did."""
        self.cells: frozenset[Cell] = frozenset()
        """The animated cells and their margin. What moves into the margin is followed."""

    def record(self, changed: Set[Cell], weight: int = 1) -> None:
        """Count one comparison of the screen with an earlier image of it.

        Args:
            changed: The cells that differed.
            weight: How many changes this counts as. At 0 it only keeps known regions from being forgotten.
        """
        now = time.monotonic()
        if not changed and not self._history:
            return
        history = {cell: seen for cell, seen in self._history.items() if now - seen[1] < self._memory}
        # A change that reaches beyond the margin is an action's effect, which must not widen the region.
        for cell in changed if weight or changed <= self.cells else history.keys() & changed:
            history[cell] = (self._needed if cell in self.cells else history.get(cell, (0, 0))[0] + weight, now)
        if changed or len(history) < len(self._history):
            animated = (cell for cell, (count, _) in history.items() if count >= self._needed)
            self.cells = with_margin(animated, self._margin)
        self._history = history


def with_margin(cells: Iterable[Cell], margin: tuple[int, int]) -> frozenset[Cell]:
    """The cells, and all within `margin` columns and rows of one of them."""
    columns, rows = (range(-reach, reach + 1) for reach in margin)
    wide = {(x + step, y) for x, y in cells for step in columns}
    return frozenset({(x, y + step) for x, y in wide for step in rows})


def _above(level: int, image: Image.Image) -> Image.Image:
    """The image with each channel at 255 where it is above the level, and at 0 elsewhere."""
    return image.point(_threshold_table(level, len(image.getbands())))


@functools.cache
def _threshold_table(level: int, channels: int) -> list[int]:
    return [255 * (value > level) for value in range(256)] * channels


def _edges(box: Box) -> tuple[int, int, int, int]:
    return box.x, box.y, box.x + box.width, box.y + box.height
