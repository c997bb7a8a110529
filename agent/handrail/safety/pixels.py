"""Compares frames cell by cell, and tells what an action changed from what moves by itself."""

import asyncio
import hashlib
import io
import time
from collections.abc import Awaitable, Callable, Iterable

from PIL import Image, ImageChops, ImageDraw

from handrail_drivers.protocol import Frame

CELL = 24
NOISE = 24
"""Differences in brightness up to this are compression and anti-aliasing."""
CARET_WIDTH = 2
WATCH_SECONDS = 1.3
"""Long enough for a clock to tick and a caret to blink."""
WATCH_INTERVAL = 0.1

Cells = frozenset[tuple[int, int]]


def decode(frame: Frame) -> Image.Image:
    return Image.open(io.BytesIO(frame.data)).convert("RGB")


def changed_cells(before: Image.Image, after: Image.Image) -> Cells:
    """The cells that differ by more than a caret."""
    red, green, blue = ImageChops.difference(before, after).split()
    changed = ImageChops.lighter(red, ImageChops.lighter(green, blue)).point(lambda level: 255 * (level > NOISE))
    left, top, right, bottom = changed.getbbox() or (0, 0, 0, 0)
    return frozenset(
        (column, row)
        for column in range(left // CELL, -(-right // CELL))
        for row in range(top // CELL, -(-bottom // CELL))
        if (box := changed.crop(_box(column, row)).getbbox()) and box[2] - box[0] > CARET_WIDTH
    )


async def moving_cells(
    look: Callable[[], Awaitable[Frame]], *, explaining: Cells, seconds: float = WATCH_SECONDS
) -> Cells:
    """Watch the idle screen for clocks and spinners, and stop early once they account for `explaining`."""
    moving: Cells = frozenset()
    deadline = time.monotonic() + seconds
    first = await look()
    first_image = await asyncio.to_thread(decode, first)
    while not explaining <= moving and time.monotonic() < deadline:
        await asyncio.sleep(WATCH_INTERVAL)
        if (frame := await look()) != first:
            image = await asyncio.to_thread(decode, frame)
            moving |= with_neighbours(await asyncio.to_thread(changed_cells, first_image, image))
    return moving


def fingerprint(frame: Frame, ignoring: Cells) -> bytes:
    if not ignoring:
        return hashlib.sha256(frame.data).digest()
    image = decode(frame)
    draw = ImageDraw.Draw(image)
    for cell in ignoring:
        draw.rectangle(_box(*cell), fill="black")
    return hashlib.sha256(image.tobytes()).digest()


def _box(column: int, row: int) -> tuple[int, int, int, int]:
    return column * CELL, row * CELL, (column + 1) * CELL, (row + 1) * CELL


def with_neighbours(cells: Iterable[tuple[int, int]]) -> Cells:
    """A clock's slower digits stand beside the ones that were seen to change."""
    return frozenset((column + x, row + y) for column, row in cells for x in range(-2, 3) for y in range(-1, 2))
