"""The pointer, through XTEST."""

from contextlib import AbstractContextManager
from typing import Literal

from handrail_drivers.actions import Button
from handrail_drivers.desktop.gestures import Position, held
from handrail_drivers.desktop.x11.connection import Connection

PRESS, RELEASE, MOTION = 4, 5, 6
BUTTONS = {"left": 1, "wheel": 2, "right": 3, "back": 8, "forward": 9}
WHEEL = {"y": (4, 5), "x": (6, 7)}


class X11Pointer:
    """A `PointerDevice` on X11."""

    def __init__(self, x: Connection) -> None:
        self._x = x

    def move(self, position: Position) -> None:
        self._x.send_input(MOTION, 0, position)
        self._x.sync()

    def holding(self, button: Button) -> AbstractContextManager[None]:
        return held(lambda: self._send(PRESS, BUTTONS[button]), lambda: self._send(RELEASE, BUTTONS[button]))

    def turn_wheel(self, axis: Literal["x", "y"], notches: int) -> None:
        for _ in range(abs(notches)):
            self._x.send_input(PRESS, WHEEL[axis][notches > 0])
            self._send(RELEASE, WHEEL[axis][notches > 0])

    def _send(self, kind: int, button: int) -> None:
        self._x.send_input(kind, button)
        self._x.sync()
