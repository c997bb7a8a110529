"""A private X server, open only to those who hold its cookie."""

import contextlib
import os
import secrets
import select
import socket
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from handrail_sandbox.children import Child, Command
from handrail_sandbox.errors import DriverError
from handrail_sandbox.tools import SYSTEM_PATH, require

SOCKETS = Path("/tmp/.X11-unix")
COOKIE_KIND = b"MIT-MAGIC-COOKIE-1"
FAMILY_LOCAL, FAMILY_WILD = 256, 65535
NUMBERS = range(100, 30_000)
START_TIMEOUT = 20.0
ATTEMPTS = 2


@dataclass(frozen=True, slots=True)
class Display:
    number: int
    authority: Path
    """The file that holds the cookie."""
    cookie: bytes = field(repr=False)
    server: Child = field(repr=False)

    @property
    def name(self) -> str:
        return f":{self.number}"

    @property
    def socket(self) -> Path:
        return _socket(self.number)

    @property
    def environment(self) -> dict[str, str]:
        """What a program needs to open a window here."""
        return {"DISPLAY": self.name, "XAUTHORITY": str(self.authority)}


@contextlib.contextmanager
def private_display(folder: Path, size: tuple[int, int], *, shared_memory: bool = True) -> Iterator[Display]:
    """Run Xvfb. Its cookie goes in `folder`, which is removed at the end."""
    arguments = [require("Xvfb"), "-screen", "0", f"{size[0]}x{size[1]}x24", "-dpi", "96", "-s", "0"]
    arguments += ["-noreset", "-nolisten", "tcp", *(() if shared_memory else ("-extension", "MIT-SHM"))]
    with contextlib.suppress(FileExistsError):  # Xvfb makes this folder only for root
        SOCKETS.mkdir()
        SOCKETS.chmod(0o1777)
    with contextlib.ExitStack() as stack:
        for _ in range(ATTEMPTS):  # another server may take the number between our look and its start
            display, ready = _start(arguments, folder)
            stack.callback(_stop, display, ready)
            if ready:
                yield display
                return
        raise DriverError(f"The X server did not start. {display.server.last_output()}Run `handrail doctor`.")


def _socket(number: int) -> Path:
    return SOCKETS / f"X{number}"


def _start(arguments: list[str], folder: Path) -> tuple[Display, bool]:
    # Left to choose, Xvfb starts at :0 and replaces the socket of a server that runs in another container.
    while _socket(number := secrets.choice(NUMBERS)).exists():
        pass
    cookie, authority = secrets.token_bytes(16), folder / "cookie"
    authority.touch(0o600)
    # Some libraries know only an exact entry; the wild one holds under any host name, as in another container.
    exact = _entry(FAMILY_LOCAL, socket.gethostname().encode(), str(number).encode(), COOKIE_KIND, cookie)
    authority.write_bytes(exact + _entry(FAMILY_WILD, b"", b"", COOKIE_KIND, cookie))
    ours, theirs = os.pipe()
    with os.fdopen(ours, "rb") as announcement:
        with os.fdopen(theirs, "wb"):
            arguments = [*arguments, f":{number}", "-auth", str(authority), "-displayfd", str(theirs)]
            server = Child("The X server", Command(arguments, {"PATH": SYSTEM_PATH}), folder, [theirs])
        waiting = select.poll()
        waiting.register(announcement, select.POLLIN)
        ready = bool(waiting.poll(START_TIMEOUT * 1000) and announcement.readline())
    return Display(number, authority, cookie, server), ready


def _stop(display: Display, was_ready: bool) -> None:
    display.server.stop()
    if was_ready:
        display.socket.unlink(missing_ok=True)  # a server that was killed leaves it behind


def _entry(family: int, *fields: bytes) -> bytes:
    return struct.pack(">H", family) + b"".join(struct.pack(">H", len(value)) + value for value in fields)
