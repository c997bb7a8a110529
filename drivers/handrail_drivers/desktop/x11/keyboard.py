"""The keyboard, through XTEST: exact for all of Unicode on any layout.

A character that the layout has on a plain or a shifted key is typed there. Any other is lent a keycode that the layout
does not use. An application looks a keycode up only when it gets to the event, so a keycode keeps its character until
the application has read everything typed with it.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence

from handrail_drivers.desktop.gestures import held
from handrail_drivers.desktop.x11.connection import Connection
from handrail_drivers.keys import SHIFT, Key
from handrail_drivers.notes import quote
from handrail_sandbox.errors import ActionError

PRESS, RELEASE = 2, 3
CORE_KEYBOARD = 0x100
CAPS_LOCK = 0x02
FIRST_USABLE = 9
"""Chromium takes keycode 8 for no key at all."""


class Layout:
    """The keymap as it is now, and the keycodes that we have borrowed from it."""

    def __init__(self, x: Connection, drain: Callable[[], object]) -> None:
        self._x, self._drain = x, drain
        last = x.setup.max_keycode
        # The server has a keymap for each keyboard and shows that of the last one used. This makes it XTEST's.
        x.fake(RELEASE, last)
        reply = x.core.GetKeyboardMapping(FIRST_USABLE, last - FIRST_USABLE + 1).reply()
        keysyms, width = reply.keysyms.list, reply.keysyms_per_keycode
        rows = {
            FIRST_USABLE + start // width: keysyms[start : start + width] for start in range(0, len(keysyms), width)
        }
        self._spare = [code for code, row in rows.items() if not any(row)]
        # The lowest keycode wins: the main block comes before the extra keys that repeat its characters.
        self._keys = {row[level]: (code, bool(level)) for code, row in reversed(rows.items()) for level in (1, 0)}
        self._lent: dict[int, int] = {}
        self._touched: set[int] = set()

    def prepare(self, keys: Sequence[Key]) -> int:
        """Make as many of the keys as possible ready to be found, from the first on, and say how many."""
        if missing := next((key for key in keys if key.keysym not in self._keys), None):
            if not self._spare:
                raise ActionError(f"{quote(missing.name)} is not on this keyboard, and no keycode is free to lend it.")
            if len(self._lent) == len(self._spare) and keys[0] == missing and missing.keysym not in self._lent:
                self._drain()
                self._lent.clear()
        for count, key in enumerate(keys):
            if key.keysym not in self._keys and key.keysym not in self._lent:
                if len(self._lent) == len(self._spare):
                    return count
                self._lend(key.keysym)
        return len(keys)

    def find(self, key: Key) -> tuple[int, bool]:
        """The keycode, and whether it needs Shift."""
        return self._keys.get(key.keysym) or (self._lent[key.keysym], False)

    def restore(self) -> None:
        try:
            if self._touched:
                self._drain()
        finally:
            for code in self._touched:
                self._x.core.ChangeKeyboardMapping(1, code, 1, [0])
            self._x.sync()

    def _lend(self, keysym: int) -> None:
        code = self._lent[keysym] = self._spare[len(self._lent)]
        self._touched.add(code)
        self._x.core.ChangeKeyboardMapping(1, code, 2, [keysym, keysym])  # alone, a capital would be made small


class X11Keyboard:
    def __init__(self, x: Connection, drain: Callable[[], object]) -> None:
        self._x, self._drain = x, drain
        self._down: set[int] = set()

    @contextlib.contextmanager
    def holding(self, keys: Sequence[Key]) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if keys:
                layout = stack.enter_context(self._layout(unlocking=0))
                if layout.prepare(keys) < len(keys):
                    raise ActionError("Those are too many keys to hold at once. Use type for text.")
                for code, shifted in map(layout.find, keys):
                    for needed in (layout.find(SHIFT)[0], code) if shifted else (code,):
                        stack.enter_context(self._holding(needed))
                self._x.sync()
            yield

    @contextlib.contextmanager
    def typing(self) -> Iterator[Callable[[Sequence[Key]], None]]:
        with self._layout(unlocking=CAPS_LOCK) as layout:
            yield functools.partial(self._type, layout)

    def _type(self, layout: Layout, keys: Sequence[Key]) -> None:
        shift = layout.find(SHIFT)[0]
        while keys:
            ready = layout.prepare(keys)
            for code, shifted in map(layout.find, keys[:ready]):
                with self._holding(shift) if shifted else contextlib.nullcontext(), self._holding(code):
                    pass
            keys = keys[ready:]
        self._x.sync()

    def _holding(self, code: int) -> contextlib.AbstractContextManager[None]:
        if code in self._down:
            return contextlib.nullcontext()
        return held(lambda: self._send(PRESS, code), lambda: self._send(RELEASE, code))

    def _send(self, kind: int, code: int) -> None:
        self._x.fake(kind, code)
        self._down ^= {code}

    @contextlib.contextmanager
    def _layout(self, unlocking: int) -> Iterator[Layout]:
        """The first layout of the keymap is active meanwhile, and the locks in `unlocking` are off."""
        layout = Layout(self._x, self._drain)
        state = self._x.xkb.GetState(CORE_KEYBOARD).reply()
        locks = state.lockedMods & unlocking
        with contextlib.ExitStack() as stack:
            stack.callback(layout.restore)
            if locks or state.lockedGroup:
                self._lock(locks, 0, 0)
                stack.callback(self._lock, locks, locks, state.lockedGroup)
            yield layout

    def _lock(self, which: int, locks: int, group: int) -> None:
        self._x.xkb.LatchLockState(CORE_KEYBOARD, which, locks, True, group, 0, False, 0)
