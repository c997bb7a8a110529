"""The active window on macOS, and keeping the focus where the model last saw it."""

import importlib
from collections.abc import Collection
from typing import Protocol


class Focusable(Protocol):
    """Windows whose keyboard focus can be read and set."""

    def active(self) -> int:
        """The window that has the keyboard focus, or 0."""

    def shown(self) -> Collection[int]:
        """The open windows."""

    def activate(self, window: int) -> None:
        """Give a window the keyboard focus."""


class FocusKeeper:
    """Returns the focus to the application after a person has answered a prompt in the terminal."""

    def __init__(self, windows: Focusable) -> None:
        self._windows = windows
        self._window = 0
        self._others: Collection[int] = ()

    def remember(self) -> None:
        """Take the window that has the focus now as the application's."""
        self._window, self._others = self._windows.active(), self._windows.shown()

    def lost(self) -> bool:
        """Whether an older window has taken the focus. One that has opened since is the application's own."""
        active = self._windows.active()
        return active != self._window and active in self._others and self._window in self._windows.shown()

    def take_back(self) -> None:
        """Give the focus back to the remembered window."""
        self._windows.activate(self._window)


class MacWindows:
    """The windows of macOS, where the focus belongs to a program, so a window is the id of its process.

    macOS gives no pings and no window events, so settling there goes by pixels alone.
    """

    def active(self) -> int:
        return self._frontmost()[0]

    def title(self) -> str:
        return self._frontmost()[1]

    def shown(self) -> list[int]:
        return [pid for pid, _ in _mac_programs()]

    def activate(self, window: int) -> None:
        kit = importlib.import_module("AppKit")
        program = kit.NSRunningApplication.runningApplicationWithProcessIdentifier_(window)
        program.activateWithOptions_(kit.NSApplicationActivateIgnoringOtherApps)

    def rearranged(self) -> bool:
        return False

    def ping(self) -> bool:
        return False

    def answered(self) -> bool:
        return True

    def process(self) -> int:
        return 0

    def has_popup(self) -> bool:
        return False

    def new_dialog(self) -> None:
        return None

    def _frontmost(self) -> tuple[int, str]:
        return next(iter(_mac_programs()), (0, ""))


def _mac_programs() -> list[tuple[int, str]]:
    """The owner of each ordinary window, front to back."""
    quartz = importlib.import_module("Quartz")
    windows = quartz.CGWindowListCopyWindowInfo(quartz.kCGWindowListOptionOnScreenOnly, quartz.kCGNullWindowID)
    return [(w["kCGWindowOwnerPID"], w.get("kCGWindowOwnerName", "")) for w in windows if not w["kCGWindowLayer"]]
