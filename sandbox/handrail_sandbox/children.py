"""ChildProcess processes that end with Handrail, however it ends."""

import contextlib
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from handrail_sandbox.errors import DriverError

SUPERVISOR = Path(__file__).with_name("supervisor.py")
KEPT_OUTPUT = 2_000
"""How many of a child's last bytes of output are kept for error messages."""
START_TIMEOUT, STOP_TIMEOUT = 20.0, 10.0


@dataclass(frozen=True, slots=True)
class Command:
    """A program to run, and how to run it."""

    arguments: Sequence[str]
    """The full path of the program, and then its arguments."""
    environment: Mapping[str, str]
    directory: Path | None = None
    blocks_abstract_sockets: bool = False
    """Whether it is kept from the abstract Unix sockets of other processes."""
    stdin: int | None = None


class ChildProcess:
    """A running command and all that it starts, under `supervisor.py`.

    Args:
        name: What error messages call it, worded as the start of a sentence.
        command: What to run.
        folder: A temporary folder to remove when it stops.
        pass_fds: File descriptors that it inherits.
    """

    def __init__(self, name: str, command: Command, folder: Path, pass_fds: Sequence[int] = ()) -> None:
        self.name = name
        self._reports: list[bytes] = []
        self._output = b""
        self._control, theirs = socket.socketpair()
        sockets = "block" if command.blocks_abstract_sockets else "allow"
        source, pass_fds = ("", pass_fds) if command.stdin is None else (str(command.stdin), [*pass_fds, command.stdin])
        with theirs:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-ISB", str(SUPERVISOR), str(folder), sockets, source, *command.arguments],
                stdin=theirs.fileno(),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                env=command.environment,
                cwd=command.directory,
                pass_fds=pass_fds,
                start_new_session=True,  # Ctrl+C in the terminal is for Handrail, which then closes in order
            )
        self._reader = threading.Thread(target=self._keep_last_output, name=f"handrail: {name}", daemon=True)
        self._reader.start()

    @property
    def pid(self) -> int:
        """The process that all of the command's processes descend from."""
        return self._supervisor.pid

    @property
    def status(self) -> int | None:
        """The exit status of the command itself, or None while it runs. It may have left other processes running."""
        with contextlib.suppress(OSError):
            self._reports += self._control.recv(4096, socket.MSG_DONTWAIT).split()
        return int(self._reports[0]) if self._reports else self._supervisor.poll()

    @property
    def gone(self) -> bool:
        """Whether the command and all that it started have ended."""
        return self.status is not None and (b"gone" in self._reports or self._supervisor.poll() is not None)

    def exit_summary(self) -> str:
        """How it ended, and its last output."""
        status = self.status or 0
        how = f"was killed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
        if status - 128 in signal.valid_signals() and status < 160:  # as shells and bubblewrap pass on a signal
            how += f" ({signal.strsignal(status - 128)})"
        return f"{self.name} {how}. {self.last_output()}"

    def failed_start(self) -> DriverError:
        """The error for a command that did not start, with its last output."""
        self._reader.join(1)
        return DriverError(f"{self.name} did not start. {self.last_output()}Run `handrail doctor`.")

    def last_output(self) -> str:
        """The end of its output, as a part of an error message."""
        if self.gone:
            self._reader.join(1)
        text = self._output.decode(errors="replace").strip()
        harmless = "".join(character if character.isprintable() or character == "\n" else " " for character in text)
        return f"Its last output:\n{harmless}\n" if harmless else "It printed nothing. "

    def stop(self) -> None:
        """End the command and all that it started, and remove the folder."""
        with contextlib.suppress(OSError), self._control:
            self._control.shutdown(socket.SHUT_RDWR)  # unlike closing, this works when a fork holds a copy
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(STOP_TIMEOUT)
        self._reader.join(1)

    def _keep_last_output(self) -> None:
        assert self._supervisor.stdout
        with self._supervisor.stdout as pipe:
            while chunk := pipe.read(65536):
                self._output = (self._output + chunk)[-KEPT_OUTPUT:]
