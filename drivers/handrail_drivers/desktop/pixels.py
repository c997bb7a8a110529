"""The screen's pixels: a copy that is kept current, what changed in it, and the frames made from it."""

import io
from collections.abc import Callable, Container

import mss
from PIL import Image, ImageChops

from handrail_drivers.protocol import Frame
from handrail_drivers.values import Point, Size
from handrail_sandbox.errors import DriverError

Cell = tuple[int, int]
"""A column and a row in a grid over the screen."""
CELL = 16
CARET_WIDTH = 3
DEPTH = 4
"""Bytes in a pixel."""
ANY = [0] + [255] * 255


class Pixels:
    def __init__(self, grabber: mss.MSS, area: dict[str, int], limit: Size, damage: Callable[[], range] | None) -> None:
        """`damage` gives the rows drawn on since it was last asked. Without it, every row is compared every time."""
        self._grabber, self._area, self._damage = grabber, area, damage
        first = grabber.grab(area)
        self.screen = Size(*first.size)
        """In device pixels, of which a Retina screen has more than its pointer has positions."""
        scale = min(1, limit.width / self.screen.width, limit.height / self.screen.height)
        self.size = Size(round(self.screen.width * scale), round(self.screen.height * scale))
        self._stride = self.screen.width * DEPTH
        self._current = first.raw
        self._marked = bytes(self._current)
        self._frame: tuple[bytes, Frame] | None = None

    def locate(self, point: Point) -> tuple[int, int]:
        """Where a point of the frame is on the screen. Corners map to corners."""
        area = self._area
        x = round(point.x * (area["width"] - 1) / (self.size.width - 1))
        y = round(point.y * (area["height"] - 1) / (self.size.height - 1))
        return area["left"] + x, area["top"] + y

    def refresh(self, ignoring: Container[Cell] = ()) -> tuple[set[Cell], bool]:
        """Update the copy. Gives the cells that changed, and whether more than a caret did outside `ignoring`."""
        rows = self._damaged_rows()
        if not rows:
            return set(), False
        span = slice(rows.start * self._stride, rows.stop * self._stride)
        old, new = self._current[span], self._grab(rows)
        self._current[span] = new
        return self._compare(old, new, rows.start, ignoring)

    def mark(self) -> None:
        self._marked = bytes(self._current)

    def differs_from_mark(self, ignoring: Container[Cell]) -> bool:
        return self._compare(self._marked, self._current, 0, ignoring)[1]

    def image(self) -> Image.Image:
        """The copy, at the size of a frame."""
        image = Image.frombytes("RGB", self.screen, self._current, "raw", "BGRX")
        factor, rest = divmod(self.screen.width, self.size.width)
        if not rest and self.size.height * factor == self.screen.height:
            return image.reduce(factor) if factor > 1 else image
        return image.resize(self.size, Image.Resampling.HAMMING)

    def frame(self) -> Frame:
        """The screen as it is now."""
        self._current = self._grab(range(self.screen.height))
        self.mark()
        if self._frame is None or self._frame[0] != self._marked:
            encoded = io.BytesIO()
            self.image().save(encoded, "png", compress_level=1)
            self._frame = self._marked, Frame(encoded.getvalue())
        return self._frame[1]

    def _damaged_rows(self) -> range:
        if not self._damage:
            return range(self.screen.height)
        rows, top = self._damage(), self._area["top"]
        return (
            range(max(rows.start - top, 0) // CELL * CELL, min(rows.stop - top, self.screen.height)) if rows else rows
        )

    def _grab(self, rows: range) -> bytearray:
        part = {"top": self._area["top"] + rows.start, "height": len(rows)} if len(rows) < self.screen.height else {}
        pixels = self._grabber.grab(self._area | part).raw
        if len(pixels) != len(rows) * self._stride:
            raise DriverError("The screen changed its size during the run. Start again.")
        return pixels

    def _compare(
        self, old: bytes | bytearray, new: bytearray, top: int, ignoring: Container[Cell]
    ) -> tuple[set[Cell], bool]:
        cells: set[Cell] = set()
        left, right = self._stride, 0
        band = self._stride * CELL
        for start in range(0, len(new), band):
            before, after = old[start : start + band], new[start : start + band]
            if before == after:
                continue
            shape = (self._stride, len(after) // self._stride)
            difference = ImageChops.difference(Image.frombytes("L", shape, before), Image.frombytes("L", shape, after))
            # Averaged in two steps, so that a single pixel is not rounded away.
            columns = difference.point(ANY).reduce((DEPTH, CELL)).point(ANY).tobytes()
            row = (top + start // self._stride) // CELL
            for x in range(0, len(columns), CELL):
                if (first := columns.find(255, x, x + CELL)) >= 0:
                    cells.add((x // CELL, row))
                    if (x // CELL, row) not in ignoring:
                        left, right = min(left, first), max(right, columns.rfind(255, x, x + CELL))
        return cells, right - left >= CARET_WIDTH
