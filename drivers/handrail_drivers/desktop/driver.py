"""`Desktop`: an application on a private X display, or a display that already runs."""

import os
import sys
from collections.abc import Sequence
from typing import Any

from handrail_drivers.desktop.application import Application
from handrail_drivers.desktop.base import ScreenDriver, ScreenParts, open_x11
from handrail_drivers.desktop.gestures import Gestures
from handrail_drivers.desktop.options import DesktopOptions
from handrail_drivers.desktop.settling import Settler
from handrail_drivers.desktop.thread import ScreenThread
from handrail_sandbox.environment import child_environment
from handrail_sandbox.errors import DriverError
from handrail_sandbox.live_view import LiveView, live_view
from handrail_sandbox.programs import find_program, split_command
from handrail_sandbox.session import ConfinementPolicy, private_session

FIRST_QUIET = 0.25
"""The seconds of quiet that a new window needs, since a program that is starting works in bursts."""


class Desktop(ScreenDriver):
    """A driver for an application on a private X display, or for a display that already runs.

    Open it with `async with Desktop("mousepad") as desktop`.

    Args:
        app: The command to run, as one string or as its words. Leave it out with `display=`.
        **options: The fields of `DesktopOptions`.

    Raises:
        UsageError: An option is wrong.
        DriverError: On entering, the display or the application did not start.
    """

    def __init__(self, app: str | os.PathLike[str] | Sequence[str] | None = None, **options: Any) -> None:
        self.options = DesktopOptions.read(**options, **({} if app is None else {"app": app}))
        super().__init__(self.options.size)
        self._command = [] if self.options.app is None else split_command(self.options.app)
        self._application: Application | None = None
        self.live_view: LiveView | None = None
        """The address and password of the live view, once it is open with `live_view=True`."""
        self.environment: dict[str, str] = {}
        """`DISPLAY` and `XAUTHORITY`, with which another program can use this display while it is open."""

    def _open(self, thread: ScreenThread) -> ScreenParts:
        if sys.platform != "linux":
            raise DriverError("A desktop needs Linux. Use the container image, or --host for your own screen.")
        options = self.options
        if options.display:
            x11 = open_x11(self._connections, options.display, None, options.size)
            ours = {name: value for name, value in child_environment().items() if name in ("XAUTHORITY", "HOME")}
            self.environment = ours | {"DISPLAY": options.display}
            activity = x11.activity()
        else:
            find_program(self._command[0])
            policy = ConfinementPolicy(options.confine, options.share, options.network)
            session = self._processes.enter_context(private_session(options.screen or options.size, policy))
            self.environment = session.display.environment
            x11 = open_x11(self._connections, session.display.name, session.display.cookie, options.size)
            self._application = Application(session, self._command, x11.windows, thread.pause, self._notes.append)
            activity = x11.activity(self._application.start())
        if options.live_view:
            self.live_view = self._processes.enter_context(live_view(self.environment))
        settler = Settler(x11.pixels, x11.windows, activity, thread.pause, options.settle_seconds)
        if self._application:
            self._application.await_window(options.start_seconds, lambda: settler.settle(FIRST_QUIET))
        else:
            settler.settle()
        x11.windows.new_dialog()
        devices = x11.pointer(), x11.keyboard(settler.drain)
        gestures = Gestures(devices, x11.pixels, settler, thread.pause, x11.windows.new_dialog)
        return ScreenParts(x11.pixels, x11.windows, settler, gestures, private=not options.display)

    def _check(self, *, for_input: bool) -> None:
        if self._application:
            self._application.check(for_input=for_input)

    def _await_screen(self, screen: ScreenParts, quiet: float) -> bool:
        settled = screen.settler.settle(quiet)
        if self._application and self._application.await_next_window():
            return screen.settler.settle(FIRST_QUIET)
        return settled

    def _screen_lost_error(self) -> DriverError:
        if self._application:
            return self._application.lost_display()
        return DriverError(
            f"The X server of display {self.options.display} has gone, or changed its size. Start again."
        )
