"""A page on loopback, behind a password, where a person can watch a display or take it over."""

import contextlib
import secrets
import socket
import string
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from handrail_sandbox.children import Child, Command
from handrail_sandbox.errors import DriverError
from handrail_sandbox.session import throwaway_folder
from handrail_sandbox.tools import SYSTEM_PATH, install_command, require

NOVNC = Path("/usr/share/novnc")
LOOPBACK = "127.0.0.1"
PASSWORD_LENGTH = 8  # VNC reads no more
START_TIMEOUT = 20.0


@dataclass(frozen=True, slots=True)
class LiveView:
    url: str
    password: str = field(repr=False)


@contextlib.contextmanager
def live_view(display: Mapping[str, str]) -> Iterator[LiveView]:
    """Serve the display that the variables `DISPLAY` and `XAUTHORITY` in `display` name."""
    x11vnc, websockify = require("x11vnc"), require("websockify")
    if not NOVNC.is_dir():
        raise DriverError(f"noVNC is not in {NOVNC}. Install it with: {install_command('novnc')}")
    password = "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(PASSWORD_LENGTH))
    with socket.create_server((LOOPBACK, 0)) as placeholder:
        port = placeholder.getsockname()[1]
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(throwaway_folder())
        (folder / "password").write_text(password)
        vnc = str(folder / "vnc")
        serve = [x11vnc, "-norc", "-unixsock", vnc, "-rfbport", "0", "-rfbportv6", "0", "-no6", "-noipv6", "-quiet"]
        serve += ["-passwdfile", f"rm:{folder / 'password'}", "-forever", "-shared", "-noshm", "-repeat"]
        # x11vnc otherwise takes commands from any program on the display, a confined one included.
        serve += ["-safer", "-nocmds", "-noremote", "-nosel"]
        bridge = [websockify, "--web", str(NOVNC), f"--unix-target={vnc}", f"{LOOPBACK}:{port}"]
        servers = []
        for name, arguments in (("x11vnc", serve), ("websockify", bridge)):
            servers.append(Child(name, Command(arguments, {**display, "PATH": SYSTEM_PATH}), folder))
            stack.callback(servers[-1].stop)
        _await_listener(servers[0], socket.AF_UNIX, vnc)
        _await_listener(servers[1], socket.AF_INET, (LOOPBACK, port))
        yield LiveView(f"http://{LOOPBACK}:{port}/vnc.html?autoconnect=1&resize=scale", password)


def _await_listener(server: Child, family: socket.AddressFamily, address: str | tuple[str, int]) -> None:
    deadline = time.monotonic() + START_TIMEOUT
    while server.status is None and time.monotonic() < deadline:
        with socket.socket(family) as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.02)
    raise DriverError(
        f"The live view did not start: {server.name} failed. {server.last_output()}Run `handrail doctor`."
    )
