"""Turns an action into presses and moves, for any keyboard and pointer."""

import contextlib
import itertools
import math
import time
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from handrail_drivers import actions
from handrail_drivers.desktop.pixels import ScreenBuffer
from handrail_drivers.desktop.settling import Settler
from handrail_drivers.keys import Key, keys_for, parse_keys
from handrail_drivers.notes import quote
from handrail_sandbox.errors import ActionError

NOTCH = 100
"""The pixels of scrolling that one notch of the wheel stands for."""
MAX_NOTCHES = 1_000
DRAG_STEP = 8
DRAG_MOVES = 12
"""The most moves between two points of a path."""
HOLD_LIMIT = 0.5
"""The most seconds to wait for an application while a key or a button is down."""
DOUBLE_CLICK_TIME, DOUBLE_CLICK_DISTANCE = 0.51, 8
CLICK_GAP = 0.15
"""The longest wait between the halves of a double click. Toolkits allow 0.25 s or more."""
CLOCK_STEP = 0.002
"""The pause inside a double click, since Chromium takes two presses with the same timestamp for one."""
KEYS_AT_ONCE = 256
RECENT_TEXT_SECONDS = 2.0
"""For how long after typing a dialog may still be validating the text."""

Position = tuple[int, int]
Input = (
    actions.Click | actions.DoubleClick | actions.Move | actions.Scroll | actions.Drag | actions.KeyPress | actions.Type
)


class PointerDevice(Protocol):
    """A mouse."""

    def move(self, position: Position) -> None:
        """Move to a position on the screen."""

    def holding(self, button: actions.Button) -> AbstractContextManager[None]:
        """Hold a button down for the length of the block."""

    def turn_wheel(self, axis: Literal["x", "y"], notches: int) -> None:
        """Scroll by some notches. Positive is right or down."""


class KeyboardDevice(Protocol):
    """A keyboard."""

    def holding(self, keys: Sequence[Key]) -> AbstractContextManager[None]:
        """Press keys in order, and release them in reverse whatever happens."""

    def typing(self) -> AbstractContextManager[Callable[[Sequence[Key]], None]]:
        """Yield a function that types exactly the given characters. Afterwards the keyboard is as it was."""


class Gestures:
    """Performs actions with a pointer and a keyboard, at a pace that the application can follow."""

    def __init__(
        self,
        devices: tuple[PointerDevice, KeyboardDevice],
        pixels: ScreenBuffer,
        settler: Settler,
        pause: Callable[[float], None],
        new_dialog: Callable[[], str | None],
    ) -> None:
        self._pointer, self._keyboard = devices
        self._locate, self._settler, self._pause, self._new_dialog = pixels.locate, settler, pause, new_dialog
        self._last_click: tuple[Position, float] = ((0, 0), -math.inf)
        self._just_clicked = False
        self._last_text = -math.inf

    def perform(self, action: Input) -> None:
        """Send the input of one action.

        Raises:
            ActionError: A key cannot be typed, a dialog cut the text short, or the application reads no input.
        """
        if not isinstance(action, actions.Type):
            self._await_text_validation()
        match action:
            case actions.Type():
                self._type(action.text)
            case actions.KeyPress():
                self._press(parse_keys(action.keys))
            case _:
                path = [self._locate(point) for point in actions.points(action)]
                self._keep_apart_from_last_click(action, path[0])
                self._settler.before_input(may_defer=isinstance(action, actions.Move))
                with self._keyboard.holding(parse_keys(action.keys)):
                    self._point(action, path)
                    if action.keys:  # a window manager may hold a click back, but not the release of a key
                        self._settler.drain(HOLD_LIMIT)
        self._just_clicked = isinstance(action, actions.Click | actions.DoubleClick)

    def _point(self, action: actions.Action, path: list[Position]) -> None:
        self._pointer.move(path[0])
        match action:
            case actions.Click():
                self._click(action.button, path[0])
            case actions.DoubleClick():
                self._click("left", path[0])
                self._pause(CLOCK_STEP)
                self._settler.drain(CLICK_GAP)  # a press is lost if the window manager still holds the one before
                self._click("left", path[0])
            case actions.Scroll():
                self._settler.drain(HOLD_LIMIT)  # some toolkits scroll what they last saw the pointer over
                self._pointer.turn_wheel("y", _notches(action.scroll_y))
                self._pointer.turn_wheel("x", _notches(action.scroll_x))
            case actions.Drag():
                self._drag(path)

    def _click(self, button: actions.Button, position: Position) -> None:
        with self._pointer.holding(button):
            self._last_click = (position, time.monotonic())

    def _keep_apart_from_last_click(self, action: actions.Action, position: Position) -> None:
        """Wait until a press here cannot form a double click with an unrelated earlier one."""
        if isinstance(action, actions.Move | actions.Scroll) or (self._just_clicked and action.type == "click"):
            return
        place, moment = self._last_click
        if math.dist(place, position) <= DOUBLE_CLICK_DISTANCE:
            self._pause(moment + DOUBLE_CLICK_TIME - time.monotonic())

    def _drag(self, path: list[Position]) -> None:
        with self._pointer.holding("left"):
            self._settler.drain(HOLD_LIMIT)
            for start, end in itertools.pairwise(path):
                for position in _between(start, end):
                    self._pointer.move(position)
                    self._settler.drain(HOLD_LIMIT / 10)  # toolkits drop moves that they have not read yet
                if math.dist(start, end) > DRAG_STEP:  # and they merge those of one frame, which cuts corners
                    self._settler.let_draw(HOLD_LIMIT)
            # A drop counts only once the target has accepted the last move.
            self._pointer.move(path[-1])
            self._settler.let_draw(HOLD_LIMIT)

    def _press(self, keys: Sequence[Key]) -> None:
        modifiers = [key for key in keys if key.is_modifier]
        self._settler.before_input(may_defer=keys[-1].name == "Enter")
        with self._keyboard.holding(modifiers):
            # Never held while we wait, or the server would repeat them.
            with self._keyboard.holding(keys[len(modifiers) :]):
                pass
            if any(key.name in ("Alt", "Meta") for key in modifiers):  # a window switcher must see the release
                self._settler.drain(HOLD_LIMIT)

    def _type(self, text: str) -> None:
        keys = keys_for(text)
        for key in set(keys):
            if len(key.name) == 1 and unicodedata.category(key.name) in ("Cc", "Cs"):
                raise ActionError(f"U+{ord(key.name):04X} is not a character that can be typed. Use keypress for keys.")
        done, seen_enter = 0, False
        with self._keyboard.typing() as send:
            for run in _chunks(keys):
                if done and (self._settler.drain() or self._settler.may_defer()):
                    self._settler.settle()
                    self._stop_at_dialog(keys, done)
                # A dialog that outlasts one Enter is taking lines of text.
                if submits := run[0].name == "Enter" and not seen_enter:
                    seen_enter = True
                    self._await_text_validation()
                self._settler.before_input(may_defer=submits)
                send(run)
                done += len(run)
                self._last_text = -math.inf if run[-1].name == "Enter" else time.monotonic()

    def _await_text_validation(self) -> None:
        if time.monotonic() - self._last_text < RECENT_TEXT_SECONDS:
            self._settler.await_validation()
        self._last_text = -math.inf

    def _stop_at_dialog(self, keys: list[Key], done: int) -> None:
        if any(key.name != "Enter" for key in keys[done:]) and (title := self._new_dialog()) is not None:
            raise ActionError(
                f"The window {quote(title)} opened after {done} of {len(keys)} characters. The rest was not typed."
            )


def _chunks(keys: list[Key]) -> Iterator[list[Key]]:
    """Split the keys after each one that may open a window or move the focus, and often enough to cancel.

    The first Enter is a chunk of its own.
    """
    run: list[Key] = []
    first_enter = next((index for index, key in enumerate(keys) if key.name == "Enter"), None)
    for index, key in enumerate(keys):
        run.append(key)
        if key.name in ("Enter", "Tab") or len(run) == KEYS_AT_ONCE or index + 1 in (first_enter, len(keys)):
            yield run
            run = []


def _notches(pixels: int) -> int:
    count = min(max((abs(pixels) + NOTCH // 2) // NOTCH, 1), MAX_NOTCHES)
    return count * ((pixels > 0) - (pixels < 0))


def _between(start: Position, end: Position) -> Iterator[Position]:
    moves = min(math.ceil(math.dist(start, end) / DRAG_STEP), DRAG_MOVES)
    for move in range(1, moves + 1):
        share = move / moves
        yield round(start[0] + (end[0] - start[0]) * share), round(start[1] + (end[1] - start[1]) * share)


@contextlib.contextmanager
def held(press: Callable[[], object], release: Callable[[], object]) -> Iterator[None]:
    """Call `press`, and call `release` when the block ends for any reason."""
    press()
    try:
        yield
    finally:
        release()
