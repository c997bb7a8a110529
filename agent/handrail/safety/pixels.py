"""Compares frames cell by cell, and tells what an action changed from what moves by itself."""

import asyncio
import hashlib
import io
import time
from collections.abc import Awaitable, Callable, Iterable

from PIL import Image, ImageDraw

from handrail_drivers.imaging import AnimatedRegions, Cell, PixelDiff, with_margin
from handrail_drivers.protocol import Frame

CELL = 24
"""The side of a cell in pixels."""
CLOCK_MARGIN = (2, 1)
"""The columns and rows around a changing cell that count as moving too: a clock's slower digits stand there."""
CARET_WIDTH = 2
WATCH_SECONDS = 1.3
"""Long enough for a clock to tick and a caret to blink."""
WATCH_INTERVAL = 0.1

Cells = frozenset[Cell]


def decode(frame: Frame) -> Image.Image:
    """The frame as an RGB image."""
    return Image.open(io.BytesIO(frame.data)).convert("RGB")


def changed_cells(before: Image.Image, after: Image.Image) -> Cells:
    """The cells that differ by more than a caret."""
    return frozenset(cell for cell, span in PixelDiff(before, after).cells(CELL).items() if len(span) > CARET_WIDTH)


async def moving_cells(
    look: Callable[[], Awaitable[Frame]], *, explaining: Cells, seconds: float = WATCH_SECONDS
) -> Cells:
    """The cells that change while nothing acts on the screen, as under a clock or a spinner.

    Args:
        look: Gives the current frame.
        explaining: Watching ends early once all of these cells are known to move.
        seconds: The longest time to watch.
    """
    moving = AnimatedRegions(changes=1, margin=CLOCK_MARGIN)
    deadline = time.monotonic() + seconds
    first = await look()
    first_image = await asyncio.to_thread(decode, first)
    while not explaining <= moving.cells and time.monotonic() < deadline:
        await asyncio.sleep(WATCH_INTERVAL)
        if (frame := await look()) != first:
            image = await asyncio.to_thread(decode, frame)
            moving.record(await asyncio.to_thread(changed_cells, first_image, image))
    return moving.cells


def fingerprint(frame: Frame, ignoring: Cells) -> bytes:
    """A hash of the frame outside the cells in `ignoring`."""
    if not ignoring:
        return hashlib.sha256(frame.data).digest()
    image = decode(frame)
    draw = ImageDraw.Draw(image)
    for cell in ignoring:
        draw.rectangle(_box(*cell), fill="black")
    return hashlib.sha256(image.tobytes()).digest()


def _box(column: int, row: int) -> tuple[int, int, int, int]:
    return column * CELL, row * CELL, (column + 1) * CELL, (row + 1) * CELL


def with_neighbours(cells: Iterable[Cell]) -> Cells:
    """The cells and their `CLOCK_MARGIN`."""
    return with_margin(cells, CLOCK_MARGIN)
