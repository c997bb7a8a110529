"""The keyboard, through XTEST: exact for all of Unicode on any layout."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence

from handrail_drivers.desktop.gestures import held
from handrail_drivers.desktop.x11.connection import Connection
from handrail_drivers.desktop.x11.keymap import CORE_KEYBOARD, KEY_RELEASE, Keymap
from handrail_drivers.keys import SHIFT, Key
from handrail_sandbox.errors import ActionError

KEY_PRESS = 2
CAPS_LOCK = 0x02


class X11Keyboard:
    """A `KeyboardDevice` on X11. `drain` waits until the application has read the input so far."""

    def __init__(self, x: Connection, drain: Callable[[], object]) -> None:
        self._x, self._drain = x, drain
        self._down: set[int] = set()

    @contextlib.contextmanager
    def holding(self, keys: Sequence[Key]) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if keys:
                keymap = stack.enter_context(self._keymap(for_text=False))
                if keymap.prepare(keys) < len(keys):
                    raise ActionError("Those are too many keys to hold at once. Use type for text.")
                for key in keys:
                    self._press(stack, keymap, key)
                self._x.sync()  # the pointer may be on another connection
            yield

    @contextlib.contextmanager
    def typing(self) -> Iterator[Callable[[Sequence[Key]], None]]:
        with self._keymap(for_text=True) as keymap:
            yield functools.partial(self._type, keymap)

    def _type(self, keymap: Keymap, keys: Sequence[Key]) -> None:
        while keys:
            ready = keymap.prepare(keys)
            for key in keys[:ready]:
                with contextlib.ExitStack() as stack:
                    self._press(stack, keymap, key)
            keys = keys[ready:]

    def _press(self, releases: contextlib.ExitStack, keymap: Keymap, key: Key) -> None:
        code, shifted = keymap.find(key)
        if shifted:
            self._press(releases, keymap, SHIFT)
        if code not in self._down:
            releases.enter_context(held(lambda: self._send(KEY_PRESS, code), lambda: self._send(KEY_RELEASE, code)))

    def _send(self, kind: int, code: int) -> None:
        self._x.send_input(kind, code)
        self._down ^= {code}

    @contextlib.contextmanager
    def _keymap(self, *, for_text: bool) -> Iterator[Keymap]:
        """Yield the keymap, with the first layout active and, for text, Caps Lock off until the block ends."""
        keymap = Keymap(self._x, self._drain, remap_shifted=for_text)
        state = self._x.xkb.GetState(CORE_KEYBOARD).reply()
        locks = state.lockedMods & CAPS_LOCK if for_text else 0
        with contextlib.ExitStack() as stack:
            stack.callback(self._x.sync)
            if locks or state.lockedGroup:
                self._lock(locks, 0, 0)
                stack.callback(self._lock, locks, locks, state.lockedGroup)
            stack.callback(keymap.restore)
            yield keymap

    def _lock(self, which: int, locks: int, group: int) -> None:
        self._x.xkb.LatchLockState(CORE_KEYBOARD, which, locks, True, group, 0, False, 0)
