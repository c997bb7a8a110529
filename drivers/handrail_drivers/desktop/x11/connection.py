"""One connection to an X server."""

import contextlib
import functools
import os
import socket
import struct
from collections.abc import Iterator
from typing import Any

import mss
import xcffib
from xcffib import damage, res, xfixes, xkb, xproto, xtest

from handrail_sandbox.display import COOKIE_KIND
from handrail_sandbox.errors import DriverError

LONGEST_PROPERTY = 4096
CLIENT_PID = 2


class Connection:
    """A connection to an X server, with the extensions that the driver needs."""

    def __init__(self, name: str, cookie: bytes | None = None) -> None:
        """Connect to a display.

        Args:
            name: The display, such as ":1".
            cookie: Its MIT-MAGIC-COOKIE. Without it, the one in the user's Xauthority file is used.

        Raises:
            DriverError: The display cannot be opened, or lacks an extension.
        """
        self.name, self._cookie = name, cookie
        try:
            self._xcb = xcffib.connect(name, auth=COOKIE_KIND + b":" + cookie if cookie else None)
        except xcffib.ConnectionException:
            raise DriverError(
                f"The display {name} cannot be opened. Check that an X server runs there, "
                "and that XAUTHORITY names the file with its cookie."
            ) from None
        self.core = self._xcb.core
        self.setup = self._xcb.setup
        self.root: int = self.setup.roots[self._xcb.pref_screen].root
        self.atom = functools.cache(self._intern)
        for extension in ("XTEST", "XKEYBOARD", "XFIXES", "DAMAGE"):
            if not self.has(extension):
                self.close()
                raise DriverError(f"The display {name} lacks the {extension} extension. Start its server with it on.")
        self._xtest, self.xkb = self._xcb(xtest.key), self._xcb(xkb.key)
        self._xfixes, self._damage = self._xcb(xfixes.key), self._xcb(damage.key)
        self._xtest.GrabControl(True)  # a program that grabs the server must not stop the input that it waits for
        self.xkb.UseExtension(1, 0).reply()
        self._xfixes.QueryVersion(2, 0).reply()
        self._damage.QueryVersion(1, 1).reply()
        self._drawn, self._region = self._xcb.generate_id(), self._xcb.generate_id()
        self._xfixes.CreateRegion(self._region, 0, [])
        self._damage.Create(self._drawn, self.root, damage.ReportLevel.NonEmpty)
        self._shares_our_pids = self.has("X-Resource") and self._client_pid(self._region) == os.getpid()

    def close(self) -> None:
        self._xcb.disconnect()

    def sync(self) -> None:
        """Return once the server has carried out all that was sent."""
        self.core.GetInputFocus().reply()

    def events(self) -> Iterator[Any]:
        """The events that have arrived, without waiting for more."""
        while True:
            try:
                event = self._xcb.poll_for_event()
            except xcffib.Error:  # a request about a window that had just closed
                continue
            if event is None:
                return
            yield event

    def send_input(self, kind: int, detail: int, position: tuple[int, int] = (0, 0)) -> None:
        """Send one key, button or motion event through XTEST."""
        self._xtest.FakeInput(kind, detail, 0, self.root, *position, 0)

    def damaged_rows(self) -> range:
        """The rows that were drawn on since the last call."""
        self._damage.Subtract(self._drawn, 0, self._region)
        box = self._xfixes.FetchRegion(self._region).reply().extents
        return range(box.y, box.y + box.height)

    def property(self, window: int, name: str) -> bytes:
        """The value of a window's property; empty if it is not set, or the window has closed."""
        try:
            reply = self.core.GetProperty(False, window, self.atom(name), 0, 0, LONGEST_PROPERTY).reply()
        except xcffib.Error:
            return b""
        return bytes(reply.value.buf())

    def numbers(self, window: int, name: str) -> list[int]:
        """The value of a window's property as 32-bit numbers."""
        value = self.property(window, name)
        return list(memoryview(value[: len(value) // 4 * 4]).cast("I"))

    def send_message(self, to: int, mask: int, about: int, kind: str, *numbers: int) -> None:
        """Send a ClientMessage of type `kind` about the window `about` to the window `to`."""
        data = [*numbers, 0, 0, 0, 0, 0][:5]
        self.core.SendEvent(False, to, mask, struct.pack("=BBHII5I", 33, 32, 0, about, self.atom(kind), *data))

    def make_window(self) -> int:
        """Make a window that is never shown, for other programs to send events to."""
        window: int = self._xcb.generate_id()
        self.core.CreateWindow(0, window, self.root, 0, 0, 1, 1, 0, xproto.WindowClass.InputOnly, 0, 0, [])
        return window

    def client(self, window: int) -> int:
        """A number that all the windows of one connection share."""
        return int(window & ~self.setup.resource_id_mask)

    def owner(self, window: int) -> set[int]:
        """The process that made a window, if it is one that we can see."""
        return {pid} if window and self._shares_our_pids and (pid := self._client_pid(window)) else set()

    def server_process(self) -> set[int]:
        """The X server's process, if it is one that we can see."""
        if not self._shares_our_pids:
            return set()
        with socket.socket(fileno=os.dup(self._xcb.get_file_descriptor())) as link:
            return {struct.unpack("3i", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]} - {0}

    def open_grabber(self) -> mss.MSS:
        """Open an mss screen reader on this display."""
        with self._admitting_our_user() if self._cookie else contextlib.nullcontext():
            return mss.MSS(display=self.name)

    @contextlib.contextmanager
    def _admitting_our_user(self) -> Iterator[None]:
        """Let our user connect with no cookie. mss takes one only from the environment, which all threads share."""
        user = f"localuser\0#{os.geteuid()}".encode()
        change = functools.partial(self.core.ChangeHosts, is_checked=True)
        change(xproto.HostMode.Insert, xproto.Family.ServerInterpreted, len(user), user).check()
        try:
            yield
        finally:
            change(xproto.HostMode.Delete, xproto.Family.ServerInterpreted, len(user), user).check()

    def has(self, extension: str) -> bool:
        """Whether the server has an extension."""
        return bool(self.core.QueryExtension(len(extension), extension).reply().present)

    def _intern(self, name: str) -> int:
        return int(self.core.InternAtom(False, len(name), name).reply().atom)

    def _client_pid(self, resource: int) -> int:
        try:
            found = self._xcb(res.key).QueryClientIds(1, [res.ClientIdSpec.synthetic(resource, CLIENT_PID)]).reply()
        except xcffib.Error:
            return 0
        return next((int(entry.value[0]) for entry in found.ids if len(entry.value)), 0)
