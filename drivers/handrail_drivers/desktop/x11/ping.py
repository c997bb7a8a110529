"""Asking a program a question that it answers only when it has got through the input before it."""

import struct

from xcffib import xproto

from handrail_drivers.desktop.x11.connection import Connection

SELECTION_REQUEST = 30


class Pinger:
    """Most toolkits offer `_NET_WM_PING`. Tk does not, but it refuses a request for a selection that it lacks."""

    def __init__(self, x: Connection) -> None:
        self._x = x
        self._mailbox = x.make_window()
        self._token = self._mailbox  # unlike that of any other connection to this display
        self._asked = (0, b"")
        self._refusers: set[tuple[int, bytes]] = set()
        self.awaited = 0
        """The window that owes an answer, or 0."""

    def send(self, window: int) -> None:
        x = self._x
        self._token += 1
        self.awaited = window
        if x.atom("_NET_WM_PING") in x.numbers(window, "WM_PROTOCOLS"):
            x.send_message(window, 0, window, "WM_PROTOCOLS", x.atom("_NET_WM_PING"), self._token, window)
        elif window:
            nothing = x.atom("HANDRAIL_PING")
            request = (SELECTION_REQUEST, self._token, window, self._mailbox, nothing, nothing, nothing)
            x.core.SendEvent(False, window, 0, struct.pack("=B3x6I4x", *request))
            self._asked = (x.client(window), x.property(window, "WM_CLASS"))
            if self._asked not in self._refusers:  # many never answer, so we wait only for one that has before
                self.awaited = 0

    def receive(self, event: object) -> None:
        if isinstance(event, xproto.SelectionNotifyEvent) and event.time == self._token:
            self._refusers.add(self._asked)
            self.awaited = 0
        elif isinstance(event, xproto.ClientMessageEvent) and event.data.data32[1] == self._token:
            self.awaited = 0
