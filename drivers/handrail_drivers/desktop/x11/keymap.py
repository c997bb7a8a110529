"""Finding a key for every character.

A character that the layout has on a plain or a shifted key is typed there. Any other is mapped for a while to a keycode
that the layout does not use. An application looks a keycode up only when it gets to the event, so the mapping stays
until the application has read everything typed with it.
"""

from collections.abc import Callable, Sequence

from xcffib import xkb

from handrail_drivers.desktop.x11.connection import Connection
from handrail_drivers.keys import Key
from handrail_drivers.notes import quote
from handrail_sandbox.errors import ActionError

KeyPosition = tuple[int, bool]
"""A keycode, and whether it needs Shift."""

KEY_RELEASE = 3
CORE_KEYBOARD = 0x100
TWO_LEVEL = 1
FIRST_USABLE = 9
"""Chromium takes keycode 8 for no key at all."""


class Keymap:
    """The server's keymap, and the characters that we have mapped to its unused keycodes."""

    def __init__(self, x: Connection, drain: Callable[[], object], *, remap_shifted: bool) -> None:
        self._x, self._drain = x, drain
        # The server has a keymap for each keyboard and shows that of the last one used. This makes it XTEST's.
        x.send_input(KEY_RELEASE, x.setup.max_keycode)
        reply = x.xkb.GetMap(CORE_KEYBOARD, xkb.MapPart.KeySyms, *[0] * 16).reply()
        self._original = {
            code: key for code, key in enumerate(reply.syms_rtrn, reply.firstKeySym) if code >= FIRST_USABLE
        }
        # The lowest keycode wins: the main block comes before the extra keys that repeat its characters.
        self._own: dict[int, KeyPosition] = {
            keysym: (code, bool(level))
            for code, key in reversed(self._original.items())
            for level, keysym in reversed(list(enumerate(key.syms[: min(key.width, 2)])))
        }
        self._unused = [code for code, key in self._original.items() if not any(key.syms)]
        self._free = [(code, shifted) for shifted in (False, True)[: 1 + remap_shifted] for code in self._unused]
        self._remapped: dict[int, KeyPosition] = {}

    def prepare(self, keys: Sequence[Key]) -> int:
        """Map as many of the keys as fit, from the first on, and return how many can now be typed.

        Raises:
            ActionError: A key is not on the layout, and no keycode is unused.
        """
        missing = next((key for key in keys if not self._has(key)), None)
        if missing and (missing == keys[0] or not self._remapped):
            if not self._free:
                raise ActionError(
                    f"{quote(missing.name)} cannot be typed: the keyboard layout lacks it and has no unused key."
                )
            wanted = dict.fromkeys(key.keysym for key in keys if key.keysym not in self._own)
            self._drain()
            self._remapped = dict(zip(wanted, self._free, strict=False))
            self._send()
            self._drain()  # Chromium hears of a new keymap on another connection than the keys, and may lag behind them
        return next((count for count, key in enumerate(keys) if not self._has(key)), len(keys))

    def find(self, key: Key) -> KeyPosition:
        """The position of a key that `prepare` has made ready."""
        return self._own.get(key.keysym) or self._remapped[key.keysym]

    def restore(self) -> None:
        """Undo our mappings, once the application has read what was typed with them."""
        if self._remapped:
            try:
                self._drain()
            finally:
                self._remapped = {}
                self._send()

    def _has(self, key: Key) -> bool:
        return key.keysym in self._own or key.keysym in self._remapped

    def _send(self) -> None:
        """Send all our mappings in one request. Xlib loses a change that arrives while it fetches the one before."""
        keys = {code: self._original[code] for code in range(self._unused[0], self._unused[-1] + 1)}
        keysyms = {place: keysym for keysym, place in self._remapped.items()}
        for code in self._unused:
            if plain := keysyms.get((code, False)):
                levels = [plain, keysyms.get((code, True), plain)]
                keys[code] = xkb.KeySymMap.synthetic([TWO_LEVEL, 0, 0, 0], 1, 2, 2, levels)
        setup, total = self._x.setup, sum(key.nSyms for key in keys.values())
        header = (CORE_KEYBOARD, xkb.MapPart.KeySyms, 0, setup.min_keycode, setup.max_keycode, 0, 0)
        self._x.xkb.SetMapChecked(*header, self._unused[0], len(keys), total, *[0] * 16, [list(keys.values())]).check()
