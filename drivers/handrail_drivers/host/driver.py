"""`Host`: the user's own screen. Nothing is confined; moving the pointer into a corner stops the run."""

import os
import sys
import time
from typing import Any

import mss

from handrail_drivers import actions
from handrail_drivers.desktop.activity import ProcessActivity
from handrail_drivers.desktop.base import ScreenDriver, ScreenParts, open_x11
from handrail_drivers.desktop.gestures import Gestures, KeyboardDevice
from handrail_drivers.desktop.pixels import ScreenBuffer
from handrail_drivers.desktop.settling import Settler
from handrail_drivers.desktop.thread import ScreenThread
from handrail_drivers.host.keyboard import PastingKeyboard
from handrail_drivers.host.library import loaded_pyautogui
from handrail_drivers.host.options import HostOptions
from handrail_drivers.host.pointer import FailSafe, HostPointer
from handrail_drivers.host.windows import FocusKeeper, MacWindows
from handrail_drivers.protocol import Effects, Observation
from handrail_sandbox.errors import ActionError, DriverError

USES_X11 = sys.platform == "linux"
FOCUS_TIMEOUT = 2.0
STOPPED = "Stopped by the fail-safe: the pointer is in a corner of the screen. Move it away before you start again."


class Host(ScreenDriver):
    """A driver for the user's own screen, which needs the extra `host`.

    Open it with `async with Host() as host`. Moving the pointer into a corner of the screen stops the run.

    Args:
        **options: The fields of `HostOptions`.

    Raises:
        UsageError: An option is wrong.
        DriverError: On entering, the extra is missing or the screen cannot be opened.
    """

    _fail_safe: FailSafe
    _focus: FocusKeeper

    def __init__(self, **options: Any) -> None:
        self.options = HostOptions.read(**options)
        super().__init__(self.options.size)

    def _open(self, thread: ScreenThread) -> ScreenParts:
        def pause(seconds: float) -> None:
            thread.pause(seconds)
            if not self._fail_safe.tripped and self._fail_safe.check():  # once only, so that keys can be released
                raise DriverError(STOPPED)

        x11 = open_x11(self._connections, _own_display(), None, self.options.size) if USES_X11 else None
        if x11 and x11.x.has("XWAYLAND"):
            raise DriverError("This is a Wayland session, which --host cannot see. Log in with X11, or use --app.")
        gui = self._connections.enter_context(loaded_pyautogui())
        self._fail_safe = FailSafe(gui)
        windows = x11.windows if x11 else MacWindows()
        if x11:
            pixels, activity = x11.pixels, x11.activity()
        else:
            grabber = self._connections.enter_context(mss.MSS())
            pixels, activity = (
                ScreenBuffer(grabber, grabber.primary_monitor, self.options.size, None),
                ProcessActivity(set, set()),
            )
        settler = Settler(pixels, windows, activity, pause, self.options.settle_seconds)
        # On X11 our own keyboard is exact on every layout and in terminals, and leaves the clipboard alone.
        keyboard: KeyboardDevice = x11.keyboard(settler.drain) if x11 else PastingKeyboard(gui, settler)
        devices = HostPointer(gui, keyboard, self._fail_safe), keyboard
        self._focus = FocusKeeper(windows)
        self._focus.remember()
        settler.settle()
        return ScreenParts(pixels, windows, settler, Gestures(devices, pixels, settler, pause, windows.new_dialog))

    def _perform(self, screen: ScreenParts, action: actions.Action) -> None:
        self._check(for_input=True)
        if self._focus.lost():
            self._focus.take_back()
            deadline = time.monotonic() + FOCUS_TIMEOUT
            screen.settler.settle()
            while self._focus.lost():
                if time.monotonic() > deadline:
                    raise ActionError("Another window has taken the focus and keeps it. Nothing was done.")
                screen.settler.settle()
        super()._perform(screen, action)
        self._focus.remember()

    def _settle(self, screen: ScreenParts, before: actions.Action | None) -> Effects:
        effects = super()._settle(screen, before)
        self._focus.remember()
        return effects

    def _observe(self, screen: ScreenParts) -> Observation:
        observation = super()._observe(screen)
        if not self._focus.lost():  # a screenshot that is taken after the prompt must not make the terminal the target
            self._focus.remember()
        return observation

    def _idle(self, screen: ScreenParts) -> None:
        self._fail_safe.check()
        super()._idle(screen)

    def _check(self, *, for_input: bool) -> None:
        if self._fail_safe.check():
            raise DriverError(STOPPED)

    def _screen_lost_error(self) -> DriverError:
        return DriverError("Your screen has gone, or changed its size. Start again.")


def _own_display() -> str:
    if name := os.environ.get("DISPLAY"):
        return name
    raise DriverError("DISPLAY is not set, so there is no screen of your own. Use --app for a private desktop.")
