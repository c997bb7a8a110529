"""A copy of the screen's pixels, what changed in it, and the frames made from it."""

from collections.abc import Callable, Container

import mss
from PIL import Image

from handrail_drivers.desktop.png import BandEncoder
from handrail_drivers.imaging import Cell, PixelDiff
from handrail_drivers.protocol import Frame
from handrail_drivers.values import Point, Size
from handrail_sandbox.errors import DriverError

CELL = 16
"""The side of a cell of the grid in pixels, and so the height of a band."""
CARET_WIDTH = 3
"""The widest change, in pixels, that is taken for a blinking caret."""
DEPTH = 4
"""Bytes in a pixel."""
BANDS_AT_ONCE = 4
"""How many bands one comparison takes. More no longer fit in the processor's cache."""


class ScreenBuffer:
    """A copy of the screen, kept as horizontal bands. A band that has not changed stays the same object."""

    def __init__(self, grabber: mss.MSS, area: dict[str, int], limit: Size, damage: Callable[[], range] | None) -> None:
        """Take the first copy.

        Args:
            grabber: Reads the screen.
            area: The part of the screen to copy, in the form of an mss monitor.
            limit: The largest size of a frame. A larger screen is scaled down.
            damage: Gives the rows drawn on since its last call. Without it, every row is compared every time.
        """
        self._grabber, self._area, self._damage = grabber, area, damage
        first = grabber.grab(area)
        self.screen = Size(*first.size)
        """The size in device pixels, of which a Retina screen has more than its pointer has positions."""
        scale = min(1, limit.width / self.screen.width, limit.height / self.screen.height)
        self.size = Size(round(self.screen.width * scale), round(self.screen.height * scale))
        self._stride = self.screen.width * DEPTH
        self._bands = self._marked = _cut(first.raw, self.screen.width)
        self._encoder = BandEncoder(self.size)

    def locate(self, point: Point) -> tuple[int, int]:
        """Where a point of the frame is on the screen. Corners map to corners."""
        area = self._area
        x = round(point.x * (area["width"] - 1) / (self.size.width - 1))
        y = round(point.y * (area["height"] - 1) / (self.size.height - 1))
        return area["left"] + x, area["top"] + y

    def refresh(self, ignoring: Container[Cell] = ()) -> tuple[set[Cell], bool]:
        """Update the copy. Returns the changed cells, and whether more than a caret changed outside `ignoring`."""
        before = self._bands
        self._update(self._damaged_rows())
        return self._changes_since(before, ignoring)

    def mark(self) -> None:
        """Remember the current copy for `differs_from_mark`."""
        self._marked = self._bands

    def differs_from_mark(self, ignoring: Container[Cell]) -> bool:
        """Whether more than a caret has changed outside `ignoring` since the last mark or frame."""
        return self._changes_since(self._marked, ignoring)[1]

    def image(self) -> Image.Image:
        """The copy, at the size of a frame."""
        image = Image.frombytes("RGB", self.screen, b"".join(self._bands), "raw", "BGRX")
        factor, rest = divmod(self.screen.width, self.size.width)
        if not rest and self.size.height * factor == self.screen.height:
            return image.reduce(factor)
        return image.resize(self.size, Image.Resampling.HAMMING)

    def frame(self, *, trust_damage: bool) -> Frame:
        """The screen as it is now, as a PNG.

        Args:
            trust_damage: Read only the rows reported as drawn on. A compositor can draw without such a report.

        Raises:
            DriverError: The screen has changed its size.
        """
        self._update(self._damaged_rows() if trust_damage else range(self.screen.height))
        self.mark()
        scaled = self.size != self.screen
        bands = _cut(self.image().tobytes("raw", "BGRX"), self.size.width) if scaled else self._bands
        return Frame(self._encoder.encode(bands))

    def _damaged_rows(self) -> range:
        if not self._damage:
            return range(self.screen.height)
        if not (rows := self._damage()):
            return rows
        start, stop = max(rows.start - self._area["top"], 0), rows.stop - self._area["top"]
        return range(start - start % CELL, min(stop + -stop % CELL, self.screen.height))

    def _update(self, rows: range) -> None:
        if not rows:
            return
        part = {"top": self._area["top"] + rows.start, "height": len(rows)} if len(rows) < self.screen.height else {}
        pixels = self._grabber.grab(self._area | part).raw
        if len(pixels) != len(rows) * self._stride:
            raise DriverError("The screen changed its size during the run. Start again.")
        self._bands = bands = list(self._bands)
        for row, band in enumerate(_cut(pixels, self.screen.width), rows.start // CELL):
            if band != bands[row]:
                bands[row] = band

    def _changes_since(self, earlier: list[bytes], ignoring: Container[Cell]) -> tuple[set[Cell], bool]:
        cells: set[Cell] = set()
        left, right = self.screen.width, 0
        rows = [row for row, (old, new) in enumerate(zip(earlier, self._bands, strict=True)) if old != new]
        for start in range(0, len(rows), BANDS_AT_ONCE):
            group = rows[start : start + BANDS_AT_ONCE]
            diff = PixelDiff(self._stack(earlier, group), self._stack(self._bands, group), noise=0)
            for (column, index), span in diff.cells(CELL).items():
                cells.add(cell := (column, group[index]))
                if cell not in ignoring:
                    left, right = min(left, span.start), max(right, span.stop)
        return cells, right - left > CARET_WIDTH

    def _stack(self, bands: list[bytes], rows: list[int]) -> Image.Image:
        """One image of the bands in these rows. Red and blue are swapped, which a comparison does not mind."""
        data = b"".join(bands[row] for row in rows)
        return Image.frombuffer("RGBX", (self.screen.width, len(data) // self._stride), data, "raw", "RGBX", 0, 1)


def _cut(pixels: bytes | bytearray, width: int) -> list[bytes]:
    view, length = memoryview(pixels), width * DEPTH * CELL
    return [bytes(view[start : start + length]) for start in range(0, len(view), length)]
