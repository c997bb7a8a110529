"""The application on a private desktop: starting it, and noticing that it has ended."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from handrail_drivers.notes import Note
from handrail_sandbox.children import Child
from handrail_sandbox.errors import DriverError
from handrail_sandbox.home import saved_in
from handrail_sandbox.session import Session

if TYPE_CHECKING:
    from handrail_drivers.desktop.x11.windows import X11Windows

POLL = 0.01
MANAGER_TIMEOUT = 30.0
LAST_WORDS = 0.3
"""How long a server that has dropped us is given to exit, so that we can say why."""
NEXT_WINDOW = 5.0
"""How long we wait for the window after a splash screen, or after the last one has closed."""


class Application:
    def __init__(
        self,
        session: Session,
        command: Sequence[str],
        windows: "X11Windows",
        pause: Callable[[float], None],
        tell: Callable[[Note], None],
    ) -> None:
        self._session, self._command, self._windows = session, command, windows
        self._pause, self._tell = pause, tell
        self._child: Child | None = None
        self._hidden = session.hidden(command[1:])
        self._doomed: set[str] = set()
        self._has_forked = self._exit_told = self._is_empty = False

    def start(self) -> set[int]:
        """Gives the processes that everything on the desktop descends from."""
        manager = self._session.start_window_manager()
        if not self._await(self._windows.managed, manager, MANAGER_TIMEOUT):
            raise manager.failed_start()
        child = self._child = self._session.start(f"The application {Path(self._command[0]).name}", self._command)
        if shares := tuple(map(str, self._session.policy.shares)):
            places = " or ".join(["{}"] * len(shares))
            self._tell(
                Note(kind="hint", message=f"Save files in {places}. The home folder is thrown away.", data=shares)
            )
        for word in self._hidden:
            self._tell(Note(kind="hint", message="The application cannot see {}: it is not shared.", data=(word,)))
        return {manager.pid, child.pid}

    def await_window(self, timeout: float, settle: Callable[[], object]) -> None:
        """Return once a window has settled and has the keys. One that closes again was a splash screen."""
        child, deadline = self._child, time.monotonic() + timeout
        assert child
        while self._await(self._windows.main_windows, child, deadline - time.monotonic()):
            self._await(self._has_real_window, child, min(NEXT_WINDOW, deadline - time.monotonic()))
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
        """If the last window has just closed, wait for another or for the exit. Says whether one came."""
        assert self._child
        was_empty, self._is_empty = self._is_empty, not self._has_window()
        if was_empty or not self._is_empty:
            return False
        self._is_empty = not self._await(self._has_window, self._child, NEXT_WINDOW)
        return not self._is_empty

    def check(self, *, for_input: bool) -> None:
        """A crash is an error at once. Quitting may have been the task, so it is one only when more input follows."""
        self._warn_of_doomed_files()
        self.await_next_window()
        child = self._child
        assert child
        if not self._is_empty or not (child.gone if self._has_forked else child.status is not None):
            return
        if child.status or for_input:
            raise DriverError(f"{child.exit_summary()}Nothing is left on the desktop; start again.")
        if not self._exit_told:
            self._exit_told = True
            self._tell(Note(kind="hint", message="The application has exited. No more input is possible."))

    def lost_display(self) -> DriverError:
        server = self._session.display.server
        self._await(lambda: False, server, LAST_WORDS)
        application = f"{self._child.name} was on it. {self._child.last_output()}" if self._child else ""
        return DriverError(f"{server.exit_summary()}{application}Start again.")

    def _warn_of_doomed_files(self) -> None:
        known, self._doomed = self._doomed, saved_in(self._session.home)
        if new := self._doomed - known:
            message = "{} is in the home folder, which is thrown away. Only files in a shared folder are kept."
            self._tell(Note(kind="hint", message=message, data=(min(new),)))

    def _has_window(self) -> bool:
        return bool(self._windows.shown() or self._windows.main_windows())

    def _has_real_window(self) -> bool:
        return not all(map(self._windows.may_be_splash, self._windows.main_windows()))

    def _await(self, condition: Callable[[], object], child: Child, timeout: float) -> bool:
        """Gives up early if the child fails. A launcher that exits with 0 and leaves a process has not failed."""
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
