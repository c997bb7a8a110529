"""The keyboard where there is no XTEST: pyautogui for keys, and the clipboard for text that it would get wrong."""

import contextlib
import itertools
import string
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from handrail_drivers.desktop.gestures import held
from handrail_drivers.desktop.settling import Settler
from handrail_drivers.keys import Key, parse_keys
from handrail_drivers.notes import quote
from handrail_sandbox.errors import ActionError

MAC = sys.platform == "darwin"
NAMES = {"Control": "ctrl", "Meta": "command" if MAC else "win", "ContextMenu": "apps", " ": "space"}
PASTE = parse_keys(["cmd+v" if MAC else "ctrl+v"])
PASTE_TIMEOUT = 5.0
# On a Mac pyautogui assumes the US layout, so even a letter may come out as another.
EXACT = frozenset("" if MAC else string.ascii_letters + string.digits + " ")


class PastingKeyboard:
    """A `KeyboardDevice` for macOS. It pastes text, and then restores the text that was on the clipboard."""

    def __init__(self, gui: Any, settler: Settler) -> None:
        self._gui, self._settler = gui, settler

    @contextlib.contextmanager
    def holding(self, keys: Sequence[Key]) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            for name in [self._name(key) for key in keys]:
                stack.enter_context(held(partial(self._gui.keyDown, name), partial(self._gui.keyUp, name)))
            yield

    @contextlib.contextmanager
    def typing(self) -> Iterator[Callable[[Sequence[Key]], None]]:
        yield self._type

    def _type(self, keys: Sequence[Key]) -> None:
        for is_text, group in itertools.groupby(keys, lambda key: len(key.name) == 1):
            run = list(group)
            if is_text and not EXACT.issuperset(text := "".join(key.name for key in run)):
                self._paste(text)
            else:
                self._gui.press([self._name(key) for key in run])

    def _paste(self, text: str) -> None:
        import pyperclip

        try:
            saved = pyperclip.paste()
        except pyperclip.PyperclipException as error:
            raise ActionError(f"This text needs the clipboard, which cannot be used: {quote(str(error))}") from None
        with held(partial(pyperclip.copy, text), partial(pyperclip.copy, saved)):
            deadline = time.monotonic() + PASTE_TIMEOUT
            self._settler.settle()
            while pyperclip.paste() != text:  # or the user's own clipboard would be pasted
                if time.monotonic() > deadline:
                    raise ActionError("The clipboard did not take the text, so it was not typed.")
                self._settler.settle()
            with self.holding(PASTE):
                pass
            # The application reads the clipboard only when it gets to the keys.
            self._settler.await_change(PASTE_TIMEOUT)
            self._settler.settle()

    def _name(self, key: Key) -> str:
        name = NAMES.get(key.name) or (key.name if len(key.name) == 1 else key.name.lower().removeprefix("arrow"))
        if not self._gui.isValidKey(name):  # pyautogui would skip it without a word
            raise ActionError(f"The key {quote(key.name)} cannot be pressed on this system. Use type for text.")
        return name
