"""The windows of an X display: which is active, which are new, and whether their program is listening."""

import xcffib
from xcffib import xproto

from handrail_drivers.desktop.x11.connection import Connection
from handrail_drivers.desktop.x11.ping import Pinger

REARRANGING = (xproto.MapNotifyEvent, xproto.UnmapNotifyEvent, xproto.ConfigureNotifyEvent)
TO_WINDOW_MANAGER = xproto.EventMask.SubstructureNotify | xproto.EventMask.SubstructureRedirect
ROOT_EVENTS = xproto.EventMask.SubstructureNotify | xproto.EventMask.StructureNotify
"""The events that carry the answer to a ping: GTK sends it with the first mask, and Qt with the second."""
SMALLEST_WINDOW = 16
"""The least width and height of a real window. Toolkits keep tinier ones for their own use."""
FROM_A_PAGER = 2
MENUS = ("POPUP_MENU", "DROPDOWN_MENU")


class X11Windows:
    """The `WindowSystem` of an X display."""

    def __init__(self, x: Connection) -> None:
        self._x = x
        x.core.ChangeWindowAttributes(x.root, xproto.CW.EventMask, [ROOT_EVENTS])
        self._rearranged = False
        self._pinger = Pinger(x)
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
        """The windows that show that an application is up: all but splash screens, managed or not."""
        manager = self._x.client(self.manager())
        unmanaged = [window for window in self._on_root() if self._x.client(window) != manager]
        return [
            window
            for window in (*self.shown(), *unmanaged)
            if self._viewable(window) and not self._is(window, "SPLASH")
        ]

    def may_be_splash(self, window: int) -> bool:
        """Whether a window bypasses the window manager, as Tk's splash screens do. A kiosk's starts in the corner."""
        try:
            shape = self._x.core.GetGeometry(window).reply()
        except xcffib.Error:
            return True
        return window not in self.shown() and shape.x > 0 and shape.y > 0

    def active(self) -> int:
        """The top-level window that has the keyboard focus, or 0."""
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
        """Give a window the keyboard focus."""
        if self.manager() and window in self.shown():
            self._x.send_message(self._x.root, TO_WINDOW_MANAGER, window, "_NET_ACTIVE_WINDOW", FROM_A_PAGER)
        else:
            self._x.core.SetInputFocus(xproto.InputFocus.PointerRoot, window, xproto.Time.CurrentTime)
        self._x.sync()

    def title(self) -> str:
        window = self.active()
        return "" if window == self.manager() else self._title(window)

    def rearranged(self) -> bool:
        self._read_events()
        rearranged, self._rearranged = self._rearranged, False
        return rearranged

    def ping(self) -> bool:
        self._read_events()
        self._pinger.send(self.active())
        return bool(self._pinger.awaited)

    def answered(self) -> bool:
        if self._pinger.awaited and not self._viewable(self._pinger.awaited):
            return True
        self._read_events()
        return not self._pinger.awaited

    def process(self) -> int:
        return next(iter(self._x.owner(self.active())), 0)

    def has_popup(self) -> bool:
        topmost = self._on_root()[-1:]
        return self._is_dialog(self.active()) or any(self._is(window, kind) for window in topmost for kind in MENUS)

    def new_dialog(self) -> str | None:
        known, self._known = self._known, set(self.shown())
        for window in self._known - known:
            if self._is_dialog(window) or (self.manager() and window == self.active()):
                return self._title(window)
        return None

    def _read_events(self) -> None:
        for event in self._x.events():
            self._rearranged |= isinstance(event, REARRANGING)
            self._pinger.receive(event)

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
