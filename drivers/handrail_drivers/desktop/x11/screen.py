"""Putting the parts of an X display together."""

import contextlib
from collections.abc import Callable

from handrail_drivers.desktop.activity import ProcessActivity
from handrail_drivers.desktop.pixels import ScreenBuffer
from handrail_drivers.desktop.x11.connection import Connection
from handrail_drivers.desktop.x11.keyboard import X11Keyboard
from handrail_drivers.desktop.x11.pointer import X11Pointer
from handrail_drivers.desktop.x11.windows import X11Windows
from handrail_drivers.values import Size


class X11Screen:
    """The connection, pixels, windows and input devices of one X display. They close with `stack`."""

    def __init__(self, stack: contextlib.ExitStack, name: str, cookie: bytes | None, size: Size) -> None:
        self.x = Connection(name, cookie)
        stack.callback(self.x.close)
        grabber = self.x.open_grabber()
        stack.callback(_close, grabber.close)
        self.pixels = ScreenBuffer(grabber, dict(grabber.monitors[0]), size, self.x.damaged_rows)
        self.windows = X11Windows(self.x)

    def activity(self, roots: set[int] | None = None) -> ProcessActivity:
        """A monitor of the processes under `roots`, or else of whichever program has the active window."""
        x, windows = self.x, self.windows
        return ProcessActivity(
            lambda: roots or x.owner(windows.active()), x.server_process() | x.owner(windows.manager())
        )

    def pointer(self) -> X11Pointer:
        return X11Pointer(self.x)

    def keyboard(self, drain: Callable[[], object]) -> X11Keyboard:
        return X11Keyboard(self.x, drain)


def _close(close: Callable[[], None]) -> None:
    with contextlib.suppress(Exception):  # mss raises when the server has gone first
        close()
