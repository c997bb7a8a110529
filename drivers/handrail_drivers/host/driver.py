"""`Host`: the user's own screen. Nothing is confined; moving the pointer into a corner stops the run."""

import os
import sys
import time
from typing import Any

import mss

from handrail_drivers import actions
from handrail_drivers.desktop.activity import Activity
from handrail_drivers.desktop.base import Screen, ScreenDriver, open_x11
from handrail_drivers.desktop.gestures import Gestures, Keyboard
from handrail_drivers.desktop.pixels import Pixels
from handrail_drivers.desktop.settling import Settler
from handrail_drivers.desktop.worker import Worker
from handrail_drivers.host.keyboard import PastingKeyboard
from handrail_drivers.host.library import loaded_pyautogui
from handrail_drivers.host.options import HostOptions
from handrail_drivers.host.pointer import FailSafe, HostPointer
from handrail_drivers.host.windows import Focus, NativeWindows
from handrail_drivers.protocol import Effects, Observation
from handrail_sandbox.errors import ActionError, DriverError

USES_X11 = sys.platform == "linux"
FOCUS_TIMEOUT = 2.0
STOPPED = "Stopped by the fail-safe: the pointer is in a corner of the screen. Move it away before you start again."


class Host(ScreenDriver):
    """`async with Host() as host`. The keywords are the fields of `HostOptions`."""

    _fail_safe: FailSafe
    _focus: Focus

    def __init__(self, **options: Any) -> None:
        self.options = HostOptions.read(**options)
        super().__init__(self.options.size)

    def _open(self, worker: Worker) -> Screen:
        def pause(seconds: float) -> None:
            worker.pause(seconds)
            if not self._fail_safe.tripped and self._fail_safe.look():  # once only, so that keys can be released
                raise DriverError(STOPPED)

        x11 = open_x11(self._connections, _own_display(), None, self.options.size) if USES_X11 else None
        if x11 and x11.x.has("XWAYLAND"):
            raise DriverError("This is a Wayland session, which --host cannot see. Log in with X11, or use --app.")
        gui = self._connections.enter_context(loaded_pyautogui())
        self._fail_safe = FailSafe(gui)
        windows = x11.windows if x11 else NativeWindows(gui)
        if x11:
            pixels, activity = x11.pixels, x11.activity()
        else:
            grabber = self._connections.enter_context(mss.MSS())
            pixels, activity = Pixels(grabber, grabber.primary_monitor, self.options.size, None), Activity(set, set())
        settler = Settler(pixels, windows, activity, pause, self.options.settle_seconds)
        # On X11 our own keyboard is exact on every layout and in terminals, and leaves the clipboard alone.
        keyboard: Keyboard = x11.keyboard(settler.drain) if x11 else PastingKeyboard(gui, settler)
        devices = HostPointer(gui, keyboard, self._fail_safe), keyboard
        self._focus = Focus(windows)
        self._focus.remember()
        settler.settle()
        return Screen(pixels, windows, settler, Gestures(devices, pixels, settler, pause, windows.new_dialog))

    def _perform(self, screen: Screen, action: actions.Action) -> None:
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

    def _settle(self, screen: Screen, before: actions.Action | None) -> Effects:
        effects = super()._settle(screen, before)
        self._focus.remember()
        return effects

    def _observe(self, screen: Screen) -> Observation:
        observation = super()._observe(screen)
        if not self._focus.lost():  # a look that is taken after the prompt must not make the terminal the target
            self._focus.remember()
        return observation

    def _idle(self, screen: Screen) -> None:
        self._fail_safe.look()
        super()._idle(screen)

    def _check(self, *, for_input: bool) -> None:
        if self._fail_safe.look():
            raise DriverError(STOPPED)

    def _lost(self) -> DriverError:
        return DriverError("Your screen has gone, or changed its size. Start again.")


def _own_display() -> str:
    if name := os.environ.get("DISPLAY"):
        return name
    raise DriverError("DISPLAY is not set, so there is no screen of your own. Use --app for a private desktop.")
