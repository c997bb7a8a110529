"""Asking a program a question that it answers only when it has got through the input before it."""

import math
import re
import struct
import time

from xcffib import xproto

from handrail_drivers.desktop.x11.connection import Connection

SELECTION_REQUEST = 30
FIRST_ANSWER = 10.0
"""A program that offers pings, and has answered none for this long since the first, is taken to offer none."""


class Pinger:
    """Most toolkits offer `_NET_WM_PING`. Tk does not, but it refuses a request for a selection that it lacks."""

    def __init__(self, x: Connection) -> None:
        self._x = x
        self._mailbox = x.make_window()
        self._token = self._mailbox  # unlike that of any other connection to this display
        self._asked = (0, b"")
        self._trusted_until: dict[tuple[int, bytes], float] = {}
        self.awaited = 0
        """The window that owes an answer, or 0."""

    def send(self, window: int) -> None:
        x = self._x
        self._token += 1
        self._asked = (x.client(window), x.property(window, "WM_CLASS"))
        if x.atom("_NET_WM_PING") in x.numbers(window, "WM_PROTOCOLS"):
            self._trusted_until.setdefault(self._asked, time.monotonic() + FIRST_ANSWER)
            x.send_message(window, 0, window, "WM_PROTOCOLS", x.atom("_NET_WM_PING"), self._token, window)
        elif window:
            if self._asked not in self._trusted_until:
                self._trusted_until[self._asked] = time.monotonic() + FIRST_ANSWER if self._is_tk(window) else 0
            nothing = x.atom("HANDRAIL_PING")
            request = (SELECTION_REQUEST, self._token, window, self._mailbox, nothing, nothing, nothing)
            x.core.SendEvent(False, window, 0, struct.pack("=B3x6I4x", *request))
        # Other programs may never refuse a selection, so we wait only for one that has before.
        self.awaited = window if time.monotonic() < self._trusted_until.get(self._asked, 0) else 0

    def receive(self, event: object) -> None:
        refused = isinstance(event, xproto.SelectionNotifyEvent) and event.time == self._token
        if refused or (isinstance(event, xproto.ClientMessageEvent) and event.data.data32[1] == self._token):
            self._trusted_until[self._asked] = math.inf
            self.awaited = 0

    def _is_tk(self, window: int) -> bool:
        """Each Tk program lists a window of its own on the root, for the `send` command."""
        x = self._x
        listed = re.findall(rb"(?:^|\0)([0-9a-f]+) ", x.property(x.root, "InterpRegistry"))
        return any(x.client(int(number, 16)) == x.client(window) for number in listed)
