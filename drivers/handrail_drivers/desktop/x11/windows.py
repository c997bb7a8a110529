"""The windows of an X display: which is active, which are new, and whether their program is listening."""

import secrets

import xcffib
from xcffib import xproto

from handrail_drivers.desktop.x11.connection import Connection

REARRANGING = (xproto.MapNotifyEvent, xproto.UnmapNotifyEvent, xproto.ConfigureNotifyEvent)
TO_WINDOW_MANAGER = xproto.EventMask.SubstructureNotify | xproto.EventMask.SubstructureRedirect
SMALLEST_WINDOW = 16
"""Toolkits keep tiny windows for their own use."""
FROM_A_PAGER = 2


class X11Windows:
    def __init__(self, x: Connection) -> None:
        self._x = x
        x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [xproto.EventMask.SubstructureNotify])
        self._rearranged = False
        self._pinged = self._token = 0
        self._known = set(self.shown())

    def manager(self) -> int:
        """The window manager's own window, or 0."""
        return next(iter(self._x.numbers(self._x.root, "_NET_SUPPORTING_WM_CHECK")), 0)

    def managed(self) -> bool:
        """Whether a window manager has finished starting. It sets the work area last."""
        return bool(self._x.property(self._x.root, "_NET_WORKAREA"))

    def shown(self) -> list[int]:
        """The applications' windows, without menus and tooltips where a window manager tells them apart."""
        return self._x.numbers(self._x.root, "_NET_CLIENT_LIST") if self.manager() else self._on_root()

    def main_windows(self) -> list[int]:
        """What shows that an application is up: any window but a splash screen, managed or not."""
        client = ~self._x.setup.resource_id_mask
        unmanaged = [window for window in self._on_root() if window & client != self.manager() & client]
        return [
            window
            for window in (*self.shown(), *unmanaged)
            if self._viewable(window) and not self._is(window, "SPLASH")
        ]

    def active(self) -> int:
        """The top-level window that gets the keys, or 0."""
        x = self._x
        try:
            window: int = x.core.GetInputFocus().reply().focus
            if window in (xproto.InputFocus._None, xproto.InputFocus.PointerRoot, x.root):
                return int(x.core.QueryPointer(x.root).reply().child)
            while not x.property(window, "WM_STATE") and (parent := x.core.QueryTree(window).reply().parent) != x.root:
                window = parent
        except xcffib.Error:
            return 0
        return window

    def activate(self, window: int) -> None:
        if self.manager() and window in self.shown():
            self._x.send_message(self._x.root, TO_WINDOW_MANAGER, window, "_NET_ACTIVE_WINDOW", FROM_A_PAGER)
        else:
            self._x.core.SetInputFocus(xproto.InputFocus.PointerRoot, window, xproto.Time.CurrentTime)
        self._x.sync()

    def title(self) -> str:
        return self._title(self.active())

    def rearranged(self) -> bool:
        self._read_events()
        rearranged, self._rearranged = self._rearranged, False
        return rearranged

    def ping(self) -> bool:
        x, window = self._x, self.active()
        self._pinged = window if x.atom("_NET_WM_PING") in x.numbers(window, "WM_PROTOCOLS") else 0
        if self._pinged:
            self._token = secrets.randbits(31)
            x.send_message(window, 0, window, "WM_PROTOCOLS", x.atom("_NET_WM_PING"), self._token, window)
        return bool(self._pinged)

    def answered(self) -> bool:
        if self._pinged and not self._viewable(self._pinged):
            self._pinged = 0
        self._read_events()
        return not self._pinged

    def new_dialog(self) -> str | None:
        known, self._known = self._known, set(self.shown())
        return next((self._title(window) for window in self._known - known if self._is_dialog(window)), None)

    def _read_events(self) -> None:
        for event in self._x.events():
            if isinstance(event, REARRANGING):
                self._rearranged = True
            elif isinstance(event, xproto.ClientMessageEvent) and event.data.data32[1] == self._token:
                self._pinged = 0

    def _title(self, window: int) -> str:
        modern = self._x.property(window, "_NET_WM_NAME").decode(errors="replace")
        return modern or self._x.property(window, "WM_NAME").decode("latin-1")

    def _is(self, window: int, kind: str) -> bool:
        return self._x.atom(f"_NET_WM_WINDOW_TYPE_{kind}") in self._x.numbers(window, "_NET_WM_WINDOW_TYPE")

    def _is_dialog(self, window: int) -> bool:
        if self._x.property(window, "_NET_WM_WINDOW_TYPE") and not self._is(window, "NORMAL"):
            return self._is(window, "DIALOG")
        return bool(self._x.property(window, "WM_TRANSIENT_FOR"))

    def _viewable(self, window: int) -> bool:
        try:
            return bool(self._x.core.GetWindowAttributes(window).reply().map_state == xproto.MapState.Viewable)
        except xcffib.Error:
            return False

    def _on_root(self) -> list[int]:
        return [w for w in self._x.core.QueryTree(self._x.root).reply().children if self._viewable(w) and self._big(w)]

    def _big(self, window: int) -> bool:
        try:
            shape = self._x.core.GetGeometry(window).reply()
        except xcffib.Error:
            return False
        return bool(min(shape.width, shape.height) >= SMALLEST_WINDOW)
