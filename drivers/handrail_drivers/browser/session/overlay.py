"""The base of what a real browser shows outside the page, and we draw and operate ourselves."""

from abc import ABC, abstractmethod

from PIL import Image

from handrail_drivers.actions import Action, KeyPress, Type
from handrail_drivers.keys import Key, keys_for, parse_keys
from handrail_drivers.targets import Target
from handrail_drivers.values import Box, Point


class Overlay(ABC):
    """A dialog, list or address bar drawn over a page. While a tab has one, it receives every action."""

    outlives_page = False

    @abstractmethod
    async def perform(self, action: Action) -> Action | None:
        """Take an action. Returns the part of it that the page should get, now that the overlay has closed."""

    @abstractmethod
    def describe(self, action: Action) -> Target: ...

    @abstractmethod
    async def close(self) -> None: ...

    def lets_through(self, action: Action) -> bool:
        """Whether the action would close the overlay and go on to the page."""
        return False

    def paint(self, image: Image.Image) -> Image.Image:
        """Draw over a capture of the page. An overlay that is an element of the page is in the capture already."""
        return image


def keystrokes(action: Action) -> tuple[list[Key], set[str]]:
    """The keys of an action, and the names of the modifiers held around them."""
    if isinstance(action, Type):
        return keys_for(action.text), set()
    keys = parse_keys(action.keys) if isinstance(action, KeyPress) else ()
    return [key for key in keys if not key.is_modifier], {key.name for key in keys if key.is_modifier}


def remaining_text(action: Action, keys: int) -> Action | None:
    """The action that types what is left of a text after its first `keys` keys, if anything is."""
    text = action.text.replace("\r\n", "\n")[keys:] if isinstance(action, Type) else ""
    return Type(text=text) if text else None


def contains(box: Box, point: Point) -> bool:
    return box.x <= point.x < box.x + box.width and box.y <= point.y < box.y + box.height


def corners(box: Box) -> tuple[int, int, int, int]:
    return box.x, box.y, box.x + box.width, box.y + box.height
