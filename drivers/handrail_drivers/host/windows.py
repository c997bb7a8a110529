"""The active window on macOS and Windows, and keeping the focus where the model last saw it."""

import importlib
import sys
from collections.abc import Collection
from typing import Any, Protocol


class Focusable(Protocol):
    def active(self) -> int:
        """The window that gets the keys, or 0."""

    def shown(self) -> Collection[int]: ...

    def activate(self, window: int) -> None: ...


class Focus:
    """A person who answers a prompt gives the terminal the focus. The next keys must not go there."""

    def __init__(self, windows: Focusable) -> None:
        self._windows = windows
        self._window = 0
        self._others: Collection[int] = ()

    def remember(self) -> None:
        self._window, self._others = self._windows.active(), self._windows.shown()

    def lost(self) -> bool:
        """A window that has opened since is the application's own doing, and keeps the focus."""
        active = self._windows.active()
        return active != self._window and active in self._others and self._window in self._windows.shown()

    def take_back(self) -> None:
        self._windows.activate(self._window)


class NativeWindows:
    """These systems give no pings and no window events, so settling there goes by pixels alone.

    On a Mac, where the focus belongs to a program, a window is the number of its process.
    """

    def __init__(self, gui: Any) -> None:
        self._gui = gui

    def active(self) -> int:
        return self._active()[0]

    def title(self) -> str:
        return self._active()[1]

    def shown(self) -> list[int]:
        if sys.platform == "darwin":
            return [pid for pid, _ in _mac_programs()]
        return [window._hWnd for window in self._gui.getAllWindows()] if sys.platform == "win32" else []

    def activate(self, window: int) -> None:
        if sys.platform == "darwin":
            kit = importlib.import_module("AppKit")
            program = kit.NSRunningApplication.runningApplicationWithProcessIdentifier_(window)
            program.activateWithOptions_(kit.NSApplicationActivateIgnoringOtherApps)
        else:
            self._gui.Window(window).activate()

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

    def _active(self) -> tuple[int, str]:
        if sys.platform == "darwin":
            return next(iter(_mac_programs()), (0, ""))
        window = self._gui.getActiveWindow() if sys.platform == "win32" else None
        return (window._hWnd, window.title) if window else (0, "")


def _mac_programs() -> list[tuple[int, str]]:
    """The owner of each ordinary window, front to back."""
    quartz = importlib.import_module("Quartz")
    windows = quartz.CGWindowListCopyWindowInfo(quartz.kCGWindowListOptionOnScreenOnly, quartz.kCGNullWindowID)
    return [(w["kCGWindowOwnerPID"], w.get("kCGWindowOwnerName", "")) for w in windows if not w["kCGWindowLayer"]]
