"""Image patches: how a desktop script knows a place. OpenCV is loaded with this module, so import it late.

A patch is a grey PNG whose opaque parts are words or icons; the rest does not count. Each part may be lighter or darker
than it was, as under a pointer, but must have the same shape, down to each letter.
"""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from handrail_drivers.values import Box, Point

Grey = NDArray[Any]

EDGE = 48
"""A difference in brightness that is ink, not shading."""
LINE = 16
"""Straight runs this long are borders, focus rings and carets."""
LIKELY = 0.8
MOST_CANDIDATES = 200
LETTER, STRAY_PIXELS = 8, 2
CARET = 2
SLACK = (40, 3)


def decode(data: bytes) -> Grey:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
    assert image is not None
    return image


def crop(image: Grey, box: Box) -> Grey:
    return image[box.y : box.y + box.height, box.x : box.x + box.width]


@dataclass(frozen=True)
class Patch:
    image: Grey
    parts: tuple[Box, ...]

    @classmethod
    def cut(cls, frame: Grey, boxes: Sequence[Box]) -> tuple[Self, Point]:
        """The patch, and where its corner is in the frame."""
        left, top = min(box.x for box in boxes), min(box.y for box in boxes)
        right, bottom = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
        mask = np.zeros((bottom - top, right - left), np.uint8)
        for box in boxes:
            crop(mask, box.model_copy(update={"x": box.x - left, "y": box.y - top}))[:] = 255
        return cls(frame[top:bottom, left:right] & mask, _rectangles(mask)), Point(x=left, y=top)

    @classmethod
    def load(cls, text: str) -> Self:
        data = base64.b64decode(text)
        layers = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
        image = decode(data)
        opaque = layers[:, :, 3] > 127 if layers is not None and layers.shape[2:] == (4,) else np.ones_like(image)
        return cls(image, _rectangles(opaque.astype(np.uint8)))

    def dump(self) -> str:
        alpha = np.zeros_like(self.image)
        for part in self.parts:
            crop(alpha, part)[:] = 255
        data = cv2.imencode(".png", np.dstack([self.image] * 3 + [alpha]), [cv2.IMWRITE_PNG_COMPRESSION, 9])[1]
        return base64.b64encode(data.tobytes()).decode()

    def find(self, frame: Grey, at: Point | None = None) -> list[Point]:
        """Where its corner is, for each place at which every part matches.

        Layouts stretch with their contents, so the part nearest to `at` gives the place and the rest may be off a bit.
        """
        inked = [part for part in self.parts if np.ptp(crop(self.image, part)) >= EDGE]
        if not inked:
            return []
        aim = at or next((Point(x=part.x, y=part.y) for part in self.parts if part not in inked), Point(x=0, y=0))
        lead = min(inked, key=lambda part: (part.width < 2 * LETTER, distance(part, aim)))
        found: list[Point] = []
        for place in _places(crop(self.image, lead), frame):
            corner = Point(x=place.x - lead.x, y=place.y - lead.y)
            is_new = all(abs(corner.x - other.x) > CARET or abs(corner.y - other.y) > CARET for other in found)
            if is_new and all(self._is_near(part, corner, frame, is_blank=part not in inked) for part in self.parts):
                found.append(corner)
        return found

    def _is_near(self, part: Box, corner: Point, frame: Grey, *, is_blank: bool) -> bool:
        wanted, x, y = crop(self.image, part), corner.x + part.x, corner.y + part.y
        across, down = (0, 0) if is_blank else SLACK
        room = frame[max(y - down, 0) : y + part.height + down, max(x - across, 0) : max(x + part.width + across, 0)]
        if is_blank:
            return room.shape == wanted.shape and same_shape(wanted, room)
        return any(_places(wanted, room))


def _places(wanted: Grey, frame: Grey) -> Iterator[Point]:
    height, width = wanted.shape
    if height > frame.shape[0] or width > frame.shape[1]:
        return
    scores = np.abs(cv2.matchTemplate(frame, wanted, cv2.TM_CCOEFF_NORMED))
    rows, columns = np.nonzero(scores >= LIKELY)
    best = np.argsort(-scores[rows, columns])[:MOST_CANDIDATES]
    for x, y in zip(columns[best].tolist(), rows[best].tolist(), strict=True):
        if same_shape(wanted, frame[y : y + height, x : x + width]):
            yield Point(x=x, y=y)


def distance(box: Box, point: Point) -> int:
    """A field's label is beside it or just above, so distance sideways counts for less."""
    across = max(box.x - point.x, point.x - box.x - box.width, 0)
    return across + 12 * max(box.y - point.y, point.y - box.y - box.height, 0)


def same_shape(wanted: Grey, found: Grey) -> bool:
    """Compare how far each pixel stands out from the background, so that colours may differ."""
    one, other = (np.abs(image.astype(np.float32) - np.median(image)) for image in (wanted, found))
    if one.max() < EDGE:  # an empty field, which may hold a caret
        return int(np.count_nonzero((other >= EDGE).any(axis=0))) <= CARET
    # Greyed-out text is another state of the control, and not the one that was recorded.
    if other.max() < 0.6 * one.max():
        return False
    differs = (np.abs(one / one.max() - other / other.max()) > 0.45).sum(axis=0)
    return bool(np.convolve(differs, np.ones(LETTER)).max() <= STRAY_PIXELS)


def words(frame: Grey) -> list[Box]:
    """The boxes of the words and icons in a frame."""
    edges = (cv2.morphologyEx(frame, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > EDGE // 2).astype(np.uint8)
    lines = [
        cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones(shape, np.uint8))
        for shape in ((1, 3 * LINE + 1), (LINE + 3, 1))
    ]
    ink = cv2.subtract(edges, cv2.dilate(cv2.bitwise_or(lines[0], lines[1]), np.ones((3, 3), np.uint8)))
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return [box for box in _rectangles(joined) if 7 <= box.height <= 48 and 5 <= box.width <= 320]


def words_on_blank(before: Grey, after: Grey) -> list[Box]:
    """What has been written where nothing was. A clock or a count only changes."""
    return [box for box in words(after) if box.width > 2 * LETTER and np.ptp(crop(before, box)) < EDGE]


def _rectangles(mask: Grey) -> tuple[Box, ...]:
    stats = cv2.connectedComponentsWithStats(mask, connectivity=4)[2]
    return tuple(Box(x=x, y=y, width=width, height=height) for x, y, width, height, _ in stats[1:].tolist())
