"""The application on a private desktop: starting it, and noticing that it has ended."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from handrail_drivers.notes import Note
from handrail_sandbox.children import ChildProcess
from handrail_sandbox.errors import DriverError
from handrail_sandbox.home import saved_in
from handrail_sandbox.session import DesktopSession

if TYPE_CHECKING:
    from handrail_drivers.desktop.x11.windows import X11Windows

POLL = 0.01
MANAGER_TIMEOUT = 30.0
EXIT_TIMEOUT = 0.3
"""The seconds that a disconnected X server gets to exit, so that the error can say why it did."""
NEXT_WINDOW_TIMEOUT = 5.0
"""The seconds to wait for the window after a splash screen, or after the last one has closed."""


class Application:
    """The user's program and its window manager on a private desktop."""

    def __init__(
        self,
        session: DesktopSession,
        command: Sequence[str],
        windows: "X11Windows",
        pause: Callable[[float], None],
        add_note: Callable[[Note], None],
    ) -> None:
        self._session, self._command, self._windows = session, command, windows
        self._pause, self._add_note = pause, add_note
        self._child: ChildProcess | None = None
        self._hidden = session.hidden(command[1:])
        self._files_in_home: set[str] = set()
        self._has_forked = self._exit_noted = self._is_empty = False

    def start(self) -> set[int]:
        """Start both, and return the processes that everything on the desktop descends from.

        Raises:
            DriverError: The program was not found, or the window manager did not start.
        """
        manager = self._session.start_window_manager()
        if not self._await(self._windows.managed, manager, MANAGER_TIMEOUT):
            raise manager.failed_start()
        child = self._child = self._session.start(f"The application {Path(self._command[0]).name}", self._command)
        if shares := tuple(map(str, self._session.policy.shares)):
            places = " or ".join(["{}"] * len(shares))
            self._add_note(
                Note(kind="hint", message=f"Save files in {places}. The home folder is thrown away.", data=shares)
            )
        for word in self._hidden:
            self._add_note(Note(kind="hint", message="The application cannot see {}: it is not shared.", data=(word,)))
        return {manager.pid, child.pid}

    def await_window(self, timeout: float, settle: Callable[[], object]) -> None:
        """Wait until a window has settled and has the focus. One that closes again was a splash screen.

        Raises:
            DriverError: The program failed, or opened no window within `timeout` seconds.
        """
        child, deadline = self._child, time.monotonic() + timeout
        assert child
        while self._await(self._windows.main_windows, child, deadline - time.monotonic()):
            self._await(self._has_real_window, child, min(NEXT_WINDOW_TIMEOUT, deadline - time.monotonic()))
            settle()
            if windows := self._windows.main_windows():
                self._has_forked = child.status is not None
                if self._windows.active() not in windows:
                    self._windows.activate(windows[-1])
                    settle()
                return
        if child.gone or child.status:
            raise self._failed_start(child.exit_summary())
        waited = f"{child.name} opened no window in {timeout:g} s; --start-seconds allows more."
        raise self._failed_start(f"{waited} {child.last_output()}")

    def await_next_window(self) -> bool:
        """If the last window has just closed, wait for another or for the exit. Returns whether one came."""
        assert self._child
        was_empty, self._is_empty = self._is_empty, not self._has_window()
        if was_empty or not self._is_empty:
            return False
        self._is_empty = not self._await(self._has_window, self._child, NEXT_WINDOW_TIMEOUT)
        return not self._is_empty

    def check(self, *, for_input: bool) -> None:
        """Raise `DriverError` if the application has crashed, or has quit and `for_input` says that input follows.

        Quitting may have been the task, so by itself it only adds a note.
        """
        self._warn_of_files_in_home()
        self.await_next_window()
        child = self._child
        assert child
        if not self._is_empty or not (child.gone if self._has_forked else child.status is not None):
            return
        if child.status or for_input:
            raise DriverError(f"{child.exit_summary()}Nothing is left on the desktop; start again.")
        if not self._exit_noted:
            self._exit_noted = True
            self._add_note(Note(kind="hint", message="The application has exited. No more input is possible."))

    def lost_display(self) -> DriverError:
        """The error for an X server that has gone, with the last output of it and of the application."""
        server = self._session.display.server
        self._await(lambda: False, server, EXIT_TIMEOUT)
        application = f"{self._child.name} was on it. {self._child.last_output()}" if self._child else ""
        return DriverError(f"{server.exit_summary()}{application}Start again.")

    def _warn_of_files_in_home(self) -> None:
        known, self._files_in_home = self._files_in_home, saved_in(self._session.home)
        if new := self._files_in_home - known:
            message = "{} is in the home folder, which is thrown away. Only files in a shared folder are kept."
            self._add_note(Note(kind="hint", message=message, data=(min(new),)))

    def _has_window(self) -> bool:
        return bool(self._windows.shown() or self._windows.main_windows())

    def _has_real_window(self) -> bool:
        return not all(map(self._windows.may_be_splash, self._windows.main_windows()))

    def _await(self, condition: Callable[[], object], child: ChildProcess, timeout: float) -> bool:
        """Wait for the condition and return whether it held. Stops early if the child fails.

        A launcher that exits with 0 and leaves a process running has not failed.
        """
        deadline = time.monotonic() + timeout
        while not (met := condition()) and not child.status and not child.gone and time.monotonic() < deadline:
            self._pause(POLL)
        return bool(met)

    def _failed_start(self, what: str) -> DriverError:
        advice = "Check that the command opens a window; a program for the terminal needs `xterm -e` before it."
        if self._hidden:
            advice = f"It is confined and cannot see {', '.join(self._hidden)}. Pass its folder with --share DIR."
        elif self._session.policy.confine:
            advice += " It is confined: --share DIR gives it files, --network the network, --no-confine everything."
        return DriverError(what + advice)
