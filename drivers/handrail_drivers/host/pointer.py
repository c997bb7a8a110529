"""The user's pointer, through pyautogui, and the emergency stop."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any, Literal

from handrail_drivers.actions import Button
from handrail_drivers.desktop.gestures import KeyboardDevice, Position, held
from handrail_drivers.keys import SHIFT, parse_keys

BUTTONS = {"left": "left", "right": "right", "wheel": "middle"}
HISTORY = (
    {"back": "cmd+[", "forward": "cmd+]"} if sys.platform == "darwin" else {"back": "alt+left", "forward": "alt+right"}
)
UNITS_IN_A_NOTCH = 3 if sys.platform == "darwin" else 1


class FailSafe:
    """The emergency stop. It trips for good when the pointer is in a corner where we did not put it."""

    def __init__(self, gui: Any) -> None:
        self._gui = gui
        width, height = gui.size()
        self._corners = {(x, y) for x in (0, width - 1) for y in (0, height - 1)}
        self.ours: Position | None = None
        self.tripped = False

    def check(self) -> bool:
        """Read the pointer's position, and return whether the stop has tripped."""
        position = tuple(self._gui.position())
        if position != self.ours:
            self.ours = None
            self.tripped |= position in self._corners
        return self.tripped


class HostPointer:
    """A `PointerDevice` that uses pyautogui."""

    def __init__(self, gui: Any, keyboard: KeyboardDevice, fail_safe: FailSafe) -> None:
        self._gui, self._keyboard, self._fail_safe = gui, keyboard, fail_safe
        self._held: str | None = None

    def move(self, position: Position) -> None:
        self._fail_safe.check()
        if self._held and sys.platform == "darwin":  # there a drag is another kind of event
            self._gui.dragTo(*position, button=self._held, mouseDownUp=False)
        else:
            self._gui.moveTo(*position)
        self._fail_safe.ours = position

    @contextlib.contextmanager
    def holding(self, button: Button) -> Iterator[None]:
        if button in HISTORY:  # pyautogui has only three buttons
            with self._keyboard.holding(parse_keys([HISTORY[button]])):
                pass
            yield
            return
        with held(lambda: self._press(BUTTONS[button]), self._release):
            yield

    def turn_wheel(self, axis: Literal["x", "y"], notches: int) -> None:
        if not notches:
            return
        if axis == "x" and sys.platform == "linux":
            self._gui.hscroll(notches)
            return
        with self._keyboard.holding([SHIFT] if axis == "x" else []):
            self._gui.scroll(-notches * UNITS_IN_A_NOTCH)

    def _press(self, button: str) -> None:
        self._held = button
        self._gui.mouseDown(button=button)

    def _release(self) -> None:
        button, self._held = self._held, None
        self._gui.mouseUp(button=button)
