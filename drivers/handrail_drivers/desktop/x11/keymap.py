"""Finding a key for every character.

A character that the layout has on a plain or a shifted key is typed there. Any other is lent a place on a keycode that
the layout does not use. An application looks a keycode up only when it gets to the event, so a place keeps its
character until the application has read everything typed with it.
"""

from collections.abc import Callable, Sequence

from xcffib import xkb

from handrail_drivers.desktop.x11.connection import Connection
from handrail_drivers.keys import Key
from handrail_drivers.notes import quote
from handrail_sandbox.errors import ActionError

Place = tuple[int, bool]
"""A keycode, and whether it needs Shift."""

KEY_RELEASE = 3
CORE_KEYBOARD = 0x100
TWO_LEVEL = 1
FIRST_USABLE = 9
"""Chromium takes keycode 8 for no key at all."""


class Keymap:
    """The keymap as it is now, and the places that we have lent on it."""

    def __init__(self, x: Connection, drain: Callable[[], object], *, lend_shifted: bool) -> None:
        self._x, self._drain = x, drain
        # The server has a keymap for each keyboard and shows that of the last one used. This makes it XTEST's.
        x.fake(KEY_RELEASE, x.setup.max_keycode)
        reply = x.xkb.GetMap(CORE_KEYBOARD, xkb.MapPart.KeySyms, *[0] * 16).reply()
        self._original = {
            code: key for code, key in enumerate(reply.syms_rtrn, reply.firstKeySym) if code >= FIRST_USABLE
        }
        # The lowest keycode wins: the main block comes before the extra keys that repeat its characters.
        self._own: dict[int, Place] = {
            keysym: (code, bool(level))
            for code, key in reversed(self._original.items())
            for level, keysym in reversed(list(enumerate(key.syms[: min(key.width, 2)])))
        }
        self._unused = [code for code, key in self._original.items() if not any(key.syms)]
        self._free = [(code, shifted) for shifted in (False, True)[: 1 + lend_shifted] for code in self._unused]
        self._lent: dict[int, Place] = {}

    def prepare(self, keys: Sequence[Key]) -> int:
        """Make the first of the keys ready to be found, and as many after it as fit. Says how many are ready."""
        missing = next((key for key in keys if not self._has(key)), None)
        if missing and (missing == keys[0] or not self._lent):
            if not self._free:
                raise ActionError(f"{quote(missing.name)} is not on this keyboard, and no keycode is free to lend it.")
            wanted = dict.fromkeys(key.keysym for key in keys if key.keysym not in self._own)
            self._drain()
            self._lent = dict(zip(wanted, self._free, strict=False))
            self._send()
            self._drain()  # Chromium hears of a new keymap on another connection than the keys, and may lag behind them
        return next((count for count, key in enumerate(keys) if not self._has(key)), len(keys))

    def find(self, key: Key) -> Place:
        return self._own.get(key.keysym) or self._lent[key.keysym]

    def restore(self) -> None:
        if self._lent:
            try:
                self._drain()
            finally:
                self._lent = {}
                self._send()

    def _has(self, key: Key) -> bool:
        return key.keysym in self._own or key.keysym in self._lent

    def _send(self) -> None:
        """In one request: Xlib loses a change that arrives while it is fetching the one before."""
        keys = {code: self._original[code] for code in range(self._unused[0], self._unused[-1] + 1)}
        keysyms = {place: keysym for keysym, place in self._lent.items()}
        for code in self._unused:
            if plain := keysyms.get((code, False)):
                levels = [plain, keysyms.get((code, True), plain)]
                keys[code] = xkb.KeySymMap.synthetic([TWO_LEVEL, 0, 0, 0], 1, 2, 2, levels)
        setup, total = self._x.setup, sum(key.nSyms for key in keys.values())
        header = (CORE_KEYBOARD, xkb.MapPart.KeySyms, 0, setup.min_keycode, setup.max_keycode, 0, 0)
        self._x.xkb.SetMapChecked(*header, self._unused[0], len(keys), total, *[0] * 16, [list(keys.values())]).check()
