"""A private X server, open only to those who hold its cookie."""

import contextlib
import errno
import os
import secrets
import select
import socket
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from handrail_sandbox.children import START_TIMEOUT, ChildProcess, Command
from handrail_sandbox.tools import SYSTEM_PATH, require

SOCKETS = Path("/tmp/.X11-unix")
COOKIE_KIND = b"MIT-MAGIC-COOKIE-1"
FAMILY_LOCAL, FAMILY_WILD = 256, 65535
NUMBERS = range(100, 30_000)


@dataclass(frozen=True, slots=True)
class Display:
    """A running private X display."""

    number: int
    authority: Path
    """The file that holds the cookie."""
    cookie: bytes = field(repr=False)
    server: ChildProcess = field(repr=False)

    @property
    def name(self) -> str:
        """The value for DISPLAY, such as ":101"."""
        return f":{self.number}"

    @property
    def socket(self) -> Path:
        """The path of its Unix socket."""
        return _socket(self.number)

    @property
    def environment(self) -> dict[str, str]:
        """The variables that a program needs to open a window here."""
        return {"DISPLAY": self.name, "XAUTHORITY": str(self.authority)}


@contextlib.contextmanager
def private_display(folder: Path, size: tuple[int, int], *, shared_memory: bool = True) -> Iterator[Display]:
    """Run Xvfb for the length of the block.

    Args:
        folder: Where its cookie goes. It is removed at the end.
        size: The screen's width and height.
        shared_memory: Whether to offer the MIT-SHM extension.

    Raises:
        DriverError: Xvfb is missing, or did not start.
    """
    arguments = [require("Xvfb"), "-screen", "0", f"{size[0]}x{size[1]}x24", "-dpi", "96", "-s", "0"]
    arguments += ["-noreset", "-nolisten", "tcp", "-nolisten", "local"]
    arguments += [] if shared_memory else ["-extension", "MIT-SHM"]
    with contextlib.suppress(FileExistsError):  # Xvfb makes this folder only for root
        SOCKETS.mkdir()
        SOCKETS.chmod(0o1777)
    with contextlib.ExitStack() as stack:
        number = _reserve_number(stack.enter_context(socket.socket(socket.AF_UNIX)))
        stack.callback(_socket(number).unlink, missing_ok=True)  # a server that was killed leaves it behind
        cookie, authority = secrets.token_bytes(16), folder / "cookie"
        _write_authority(authority, number, cookie)
        ours, theirs = os.pipe()
        announcement = stack.enter_context(os.fdopen(ours, "rb"))
        with os.fdopen(theirs, "wb"):
            arguments += [f":{number}", "-auth", str(authority), "-displayfd", str(theirs)]
            server = ChildProcess("The X server", Command(arguments, {"PATH": SYSTEM_PATH}), folder, [theirs])
        stack.callback(server.stop)
        waiting = select.poll()
        waiting.register(announcement, select.POLLIN)
        if not (waiting.poll(START_TIMEOUT * 1000) and announcement.readline()):
            raise server.failed_start()
        yield Display(number, authority, cookie, server)


def _socket(number: int) -> Path:
    return SOCKETS / f"X{number}"


def _reserve_number(reservation: socket.socket) -> int:
    """A free display number. We bind its abstract socket and do not listen, so that its file is the only way in.

    Left to choose, Xvfb starts at :0, and replaces the socket of a server that runs in another container.
    """
    while True:
        if not _socket(number := secrets.choice(NUMBERS)).exists():
            try:
                reservation.bind(f"\0{_socket(number)}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                return number


def _write_authority(path: Path, number: int, cookie: bytes) -> None:
    # Some libraries know only an exact entry; the wild one holds under any host name, as in another container.
    exact = _entry(FAMILY_LOCAL, socket.gethostname().encode(), str(number).encode(), COOKIE_KIND, cookie)
    path.touch(0o600)
    path.write_bytes(exact + _entry(FAMILY_WILD, b"", b"", COOKIE_KIND, cookie))


def _entry(family: int, *fields: bytes) -> bytes:
    return struct.pack(">H", family) + b"".join(struct.pack(">H", len(value)) + value for value in fields)
