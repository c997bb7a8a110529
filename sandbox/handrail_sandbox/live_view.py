"""A page on loopback, behind a password, where a person can watch a display or take it over."""

import contextlib
import http.client
import secrets
import socket
import string
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from handrail_sandbox.children import START_TIMEOUT, ChildProcess, Command
from handrail_sandbox.errors import DriverError
from handrail_sandbox.session import throwaway_folder
from handrail_sandbox.tools import SYSTEM_PATH, install_command, require

NOVNC = Path("/usr/share/novnc")
LOOPBACK = "127.0.0.1"
PASSWORD_LENGTH = 8  # VNC reads no more


@dataclass(frozen=True, slots=True)
class LiveView:
    """The address of a live view, and its password."""

    url: str
    password: str = field(repr=False)


@contextlib.contextmanager
def live_view(display: Mapping[str, str]) -> Iterator[LiveView]:
    """Serve a display with noVNC for the length of the block.

    Args:
        display: The variables `DISPLAY` and `XAUTHORITY`.

    Raises:
        DriverError: x11vnc or noVNC is missing, or did not start.
    """
    x11vnc, websockify = require("x11vnc"), require("websockify")
    if not NOVNC.is_dir():
        raise DriverError(f"noVNC is not in {NOVNC}. Install it with: {install_command('novnc')}")
    password = "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(PASSWORD_LENGTH))
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(throwaway_folder())
        (folder / "password").write_text(password)
        vnc = str(folder / "vnc")
        serve = [x11vnc, "-norc", "-unixsock", vnc, "-rfbport", "0", "-rfbportv6", "0", "-no6", "-noipv6", "-quiet"]
        serve += ["-passwdfile", f"rm:{folder / 'password'}", "-forever", "-shared", "-noshm", "-repeat"]
        # x11vnc otherwise takes commands from any program on the display, a confined one included.
        serve += ["-safer", "-nocmds", "-noremote", "-nosel"]
        environment = {**display, "PATH": SYSTEM_PATH}
        server = ChildProcess("The live view's x11vnc", Command(serve, environment), folder)
        stack.callback(server.stop)
        # We open the port ourselves, so that no other program can take it first and be given the password.
        with socket.create_server((LOOPBACK, 0)) as listener:
            port = listener.getsockname()[1]
            words = [websockify, "--inetd", "--web", str(NOVNC), f"--unix-target={vnc}"]
            bridge = ChildProcess(
                "The live view's websockify", Command(words, environment, stdin=listener.fileno()), folder
            )
        stack.callback(bridge.stop)
        _await_page(bridge, port)
        _await_socket(server, vnc)
        yield LiveView(f"http://{LOOPBACK}:{port}/vnc.html?autoconnect=1&resize=scale", password)


def _await_page(bridge: ChildProcess, port: int) -> None:
    with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, START_TIMEOUT)) as probe:
        try:
            probe.request("HEAD", "/vnc.html")
            probe.getresponse()
        except OSError:
            raise bridge.failed_start() from None


def _await_socket(server: ChildProcess, path: str) -> None:
    """Wait until x11vnc accepts connections. It reports that itself only when it has a TCP port."""
    deadline = time.monotonic() + START_TIMEOUT
    while server.status is None and time.monotonic() < deadline:
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(path) == 0:
                return
        time.sleep(0.02)
    raise server.failed_start()
