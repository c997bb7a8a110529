"""A box with a message, a text field and buttons: dialogs, the address bar and the file chooser.

It is drawn with Pillow, because a page that waits on a dialog can draw nothing.
"""

import copy
import functools
from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass

from PIL import Image, ImageDraw, ImageFont

from handrail_drivers.actions import Action, Click, DoubleClick, Drag, Pointer
from handrail_drivers.browser.session.overlay import Overlay, contains, corners, keystrokes, remaining_text
from handrail_drivers.browser.session.tab import Tab
from handrail_drivers.keys import Key
from handrail_drivers.targets import Target
from handrail_drivers.values import Box
from handrail_sandbox.errors import ActionError

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

WIDTH, TOP, MARGIN, LINE, CONTROL, BUTTON = 560, 40, 20, 21, 34, 96
MAX_LINES = 14
DIALOG_IS_OPEN = "A dialog is open. Answer it first with a click, Enter or Escape, or close the tab with Ctrl+W."
INK, BLUE, EDGE, SELECTION = "#1f1f1f", "#0b57d0", "#8a8f98", "#b4d5fe"


@dataclass(eq=False)
class Panel(Overlay):
    """An overlay with a title, a message, rows, a text field and buttons."""

    tab: Tab
    title: str
    answer: Callable[[str, str], Awaitable[None]]
    """Gets the button or row that was chosen, and the text of the field."""
    _: KW_ONLY
    buttons: tuple[str, ...]
    """Escape presses the first, and Enter the last unless the focus was moved."""
    message: str = ""
    rows: tuple[str, ...] = ()
    text: str | None = None
    """The content of the field, if there is one."""
    modal: bool = True
    outlives_page: bool = False
    _selected: bool = True
    _focus: int = -1

    async def perform(self, action: Action) -> Action | None:
        if isinstance(action, Pointer | Drag):
            if choice := self._clicked(action):
                await self._choose(choice)
            elif self.lets_through(action):
                await self.close()
                return action
            elif not self._covers(action):
                raise ActionError(DIALOG_IS_OPEN)
            return None
        keys, held = keystrokes(action)
        # Text or a shortcut meant for the page must not run on into the Space or Enter that would accept the dialog.
        if self.text is None and (held - {"Shift"} or any(len(key.name) == 1 and key.name != " " for key in keys)):
            raise ActionError(DIALOG_IS_OPEN)
        for done, key in enumerate(keys, 1):
            if choice := self._press(key, held):
                await self._choose(choice)
                if remaining_text(action, done):
                    raise ActionError("The dialog closed, so the rest of the text was not typed.")
                break
        return None

    def describe(self, action: Action) -> Target:
        trial = copy.copy(self)
        keys, held = keystrokes(action)
        choice = self._clicked(action) or next(filter(None, (trial._press(key, held) for key in keys)), None)
        if not choice:
            return Target(role="dialog", name=self.title)
        # "OK" says nothing by itself: what it confirms is in the message.
        names = (choice, self.message) if self.message and choice != "Cancel" else (choice,)
        return Target(role="button", name=choice, box=self._layout().get(choice), activates=names)

    async def close(self) -> None:
        self.tab.overlay = None

    def lets_through(self, action: Action) -> bool:
        return not self.modal and isinstance(action, Pointer | Drag) and not self._covers(action)

    async def _choose(self, choice: str) -> None:
        await self.close()
        await self.answer(choice, self.text or "")

    def _press(self, key: Key, held: set[str]) -> str | None:
        """Edit the field or move the focus, or give the button that the key presses."""
        if key.name == "Escape":
            return self.buttons[0]
        if key.name == "Enter" or (key.name == " " and self.text is None):
            return self.buttons[self._focus]
        if key.name == "Tab" or (key.name in ("ArrowLeft", "ArrowRight") and self.text is None):
            self._focus = (self._focus + 1) % len(self.buttons)
        elif self.text is not None:
            self._edit(self.text, key, shortcut=bool(held - {"Shift"}))
        return None

    def _edit(self, text: str, key: Key, *, shortcut: bool) -> None:
        # With a character less, a secret would no longer be recognised and hidden.
        kept = "" if self._selected or self.tab.activity.redact(text) != text else text
        if key.name == "Backspace":
            self.text = kept[:-1]
        elif key.name == "Delete":
            self.text = kept
        elif len(key.name) == 1 and not shortcut:
            self.text = kept + key.name
        self._selected = shortcut and key.name in ("a", "l")

    def _clicked(self, action: Action) -> str | None:
        if isinstance(action, DoubleClick) or (isinstance(action, Click) and action.button == "left"):
            boxes = self._layout()
            return next((name for name in (*self.buttons, *self.rows) if contains(boxes[name], action.point)), None)
        return None

    def _covers(self, action: Pointer | Drag) -> bool:
        return isinstance(action, Pointer) and contains(self._layout()["/panel"], action.point)

    def _layout(self) -> dict[str, Box]:
        """The box of each button and row, and under names that no file can have, the panel and its field."""
        screen = self.tab.size
        width = min(WIDTH, screen.width - 8)
        left, inner = (screen.width - width) // 2, width - 2 * MARGIN
        y = TOP + MARGIN + LINE * (1 + len(self._lines(inner))) + 12
        boxes = {}
        row_height = max(14, min(CONTROL, (screen.height - y - 4 * CONTROL) // max(1, len(self.rows))))
        for name in self.rows:
            boxes[name] = Box(x=left + MARGIN, y=y, width=inner, height=row_height)
            y += row_height
        if self.text is not None:
            boxes["/field"] = Box(x=left + MARGIN, y=y + 6, width=inner, height=CONTROL)
            y += CONTROL + 18
        button = min(BUTTON, inner // 2 - 4)
        for place, name in enumerate(reversed(self.buttons), 1):
            boxes[name] = Box(x=left + width - MARGIN + 8 - place * (button + 8), y=y, width=button, height=CONTROL)
        return boxes | {"/panel": Box(x=left, y=TOP, width=width, height=y + CONTROL + MARGIN - TOP)}

    def _lines(self, width: int) -> list[str]:
        most = max(1, min(MAX_LINES, (self.tab.size.height - 220) // LINE))
        lines = _wrap(self.tab.activity.redact(self.message)[:2000], width)
        return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1][:-2] + "…"]

    def paint(self, image: Image.Image) -> Image.Image:
        if self.modal:
            image = image.point(lambda level: level * 3 // 5)
        draw, boxes = ImageDraw.Draw(image), self._layout()
        panel = boxes["/panel"]
        draw.rounded_rectangle(corners(panel), 10, "white", EDGE)
        for number, line in enumerate((self.tab.activity.redact(self.title), *self._lines(panel.width - 2 * MARGIN))):
            place = (panel.x + MARGIN, TOP + MARGIN + number * LINE - (0 if number else 6))
            draw.text(place, line, INK if number else BLUE, _font_for(line))
        for name in self.rows:
            draw.rectangle(corners(boxes[name]), "#f3f6fc", EDGE)
            _write(draw, boxes[name], name)
        if self.text is not None:
            draw.rounded_rectangle(corners(boxes["/field"]), 4, "white", BLUE, 2)
            _write(draw, boxes["/field"], self.tab.activity.redact(self.text), SELECTION if self._selected else None)
        for name in self.buttons:
            box, focused = boxes[name], name == self.buttons[self._focus]
            draw.rounded_rectangle(corners(box), 16, BLUE if focused else "white", EDGE)
            middle = (box.x + box.width / 2, box.y + box.height / 2)
            draw.text(middle, name, "white" if focused else INK, _font_for(name), "mm")
        return image


def _write(draw: ImageDraw.ImageDraw, box: Box, text: str, background: str | None = None) -> None:
    """Draw one line of text in a box; if it is too long, only its end."""
    text, font = " ".join(text[-200:].splitlines()), _font_for(text)
    while font.getlength(text) > box.width - 16:
        text = text[1:]
    place = (box.x + 8, box.y + box.height / 2)
    if background and text:
        draw.rectangle(draw.textbbox(place, text, font, "lm"), background)
    draw.text(place, text, INK, font, "lm")


def _wrap(text: str, width: int) -> list[str]:
    font, lines = _font_for(text), []
    for paragraph in text.splitlines():
        line, used = "", 0.0
        for character in paragraph:
            used += font.getlength(character)
            if used > width:
                head, space, tail = line.rpartition(" ")
                lines.append(head if space else line)
                line = tail if space else ""
                used = font.getlength(line + character)
            line += character
        lines.append(line)
    return lines


def _font_for(text: str) -> Font:
    return _font(any("\u2e80" <= character <= "\ud7ff" for character in text))


@functools.cache
def _font(east_asian: bool) -> Font:
    names = ["NotoSansCJK-Regular.ttc", "Arial Unicode.ttf", "msyh.ttc"] if east_asian else []
    for name in (*names, "DejaVuSans.ttf", "LiberationSans-Regular.ttf", "Arial.ttf", "arial.ttf"):
        try:
            return ImageFont.truetype(name, 15)
        except OSError:
            continue
    return ImageFont.load_default(15)
