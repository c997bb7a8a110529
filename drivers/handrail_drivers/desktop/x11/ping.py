"""Pings, which a program answers only once it has handled the input before them."""

import math
import re
import struct
import time

from xcffib import xproto

from handrail_drivers.desktop.x11.connection import Connection

SELECTION_REQUEST = 30
FIRST_ANSWER = 10.0
"""The seconds that a program gets to answer its first ping, before we take it to answer none."""


class Pinger:
    """Sends pings and recognises their answers.

    Most toolkits offer `_NET_WM_PING`. Tk does not, so we ask it for a selection that it lacks and await the refusal.
    """

    def __init__(self, x: Connection) -> None:
        self._x = x
        self._reply_window = x.make_window()
        self._token = self._reply_window  # unlike that of any other connection to this display
        self._asked = (0, b"")
        self._trusted_until: dict[tuple[int, bytes], float] = {}
        self.awaited = 0
        """The window that owes an answer, or 0."""

    def send(self, window: int) -> None:
        """Ping a window, and set `awaited` if its program can be expected to answer."""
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
            request = (SELECTION_REQUEST, self._token, window, self._reply_window, nothing, nothing, nothing)
            x.core.SendEvent(False, window, 0, struct.pack("=B3x6I4x", *request))
        # Other programs may never refuse a selection, so we wait only for one that has before.
        self.awaited = window if time.monotonic() < self._trusted_until.get(self._asked, 0) else 0

    def receive(self, event: object) -> None:
        """Clear `awaited` if the event answers the latest ping."""
        refused = isinstance(event, xproto.SelectionNotifyEvent) and event.time == self._token
        if refused or (isinstance(event, xproto.ClientMessageEvent) and event.data.data32[1] == self._token):
            self._trusted_until[self._asked] = math.inf
            self.awaited = 0

    def _is_tk(self, window: int) -> bool:
        """Whether a window is a Tk program's. Each lists a window of its own on the root, for the `send` command."""
        x = self._x
        listed = re.findall(rb"(?:^|\0)([0-9a-f]+) ", x.property(x.root, "InterpRegistry"))
        return any(x.client(int(number, 16)) == x.client(window) for number in listed)
