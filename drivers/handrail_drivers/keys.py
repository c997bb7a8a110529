"""The one table of key names, shared by every driver."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from handrail_drivers.notes import quote
from handrail_sandbox.errors import ActionError


@dataclass(frozen=True, slots=True)
class Key:
    """One key, as the DOM and X11 know it."""

    name: str
    """The DOM `key` value: a character, or a name such as `ArrowLeft`."""
    code: str
    """The DOM `code` on a US keyboard; empty for a character that is not on one."""
    key_code: int
    """The DOM `keyCode`."""
    keysym: int
    """The X11 keysym."""
    shifted: bool = False
    """Whether a US keyboard needs Shift for this character."""

    @property
    def is_modifier(self) -> bool:
        """Whether it is Shift, Control, Alt or Meta."""
        return self.name in ("Shift", "Control", "Alt", "Meta")


_NAMED = {  # key: the other names that models use for it
    Key("Shift", "ShiftLeft", 16, 0xFFE1): "shiftl shiftr shiftright",
    Key("Control", "ControlLeft", 17, 0xFFE3): "ctrl ctl ctrll ctrlr ctrlleft ctrlright controll controlr controlright",
    Key("Alt", "AltLeft", 18, 0xFFE9): "option opt altl altr altright",
    Key("Meta", "MetaLeft", 91, 0xFFEB): "cmd command super win windows os superl superr metal metar metaright winleft",
    Key("Enter", "Enter", 13, 0xFF0D): "return kpenter numpadenter",
    Key("Tab", "Tab", 9, 0xFF09): "",
    Key(" ", "Space", 32, 0x20): "spacebar",
    Key("Backspace", "Backspace", 8, 0xFF08): "bksp",
    Key("Delete", "Delete", 46, 0xFFFF): "del",
    Key("Escape", "Escape", 27, 0xFF1B): "esc",
    Key("Insert", "Insert", 45, 0xFF63): "ins",
    Key("Home", "Home", 36, 0xFF50): "",
    Key("End", "End", 35, 0xFF57): "",
    Key("PageUp", "PageUp", 33, 0xFF55): "pgup prior",
    Key("PageDown", "PageDown", 34, 0xFF56): "pgdn pgdown next",
    Key("ArrowLeft", "ArrowLeft", 37, 0xFF51): "left leftarrow",
    Key("ArrowUp", "ArrowUp", 38, 0xFF52): "up uparrow",
    Key("ArrowRight", "ArrowRight", 39, 0xFF53): "right rightarrow",
    Key("ArrowDown", "ArrowDown", 40, 0xFF54): "down downarrow",
    Key("CapsLock", "CapsLock", 20, 0xFFE5): "caps",
    Key("NumLock", "NumLock", 144, 0xFF7F): "",
    Key("ScrollLock", "ScrollLock", 145, 0xFF14): "",
    Key("Pause", "Pause", 19, 0xFF13): "break",
    Key("PrintScreen", "PrintScreen", 44, 0xFF61): "print prtsc prtscr",
    Key("ContextMenu", "ContextMenu", 93, 0xFF67): "menu apps",
    **{Key(f"F{n}", f"F{n}", 111 + n, 0xFFBD + n): "" for n in range(1, 25)},
}

_PRINTABLE = [  # plain and shifted character, code, keyCode
    *((letter + letter.upper(), f"Key{letter.upper()}", ord(letter.upper())) for letter in map(chr, range(97, 123))),
    *((f"{digit}{symbol}", f"Digit{digit}", 48 + digit) for digit, symbol in enumerate(")!@#$%^&*(")),
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
]

_CHARACTERS = {
    character: Key(character, code, key_code, ord(character), shifted=character == pair[1])
    for pair, code, key_code in _PRINTABLE
    for character in pair
}
_SPELLED = {"plus": "+", "add": "+", "equals": "=", "dash": "-", "hyphen": "-", "subtract": "-", "dot": "."}
_SPELLED |= {"grave": "`", "backtick": "`", "apostrophe": "'", "asterisk": "*", "underscore": "_", "colon": ":"}
_BY_NAME = {
    **{name: key for key, others in _NAMED.items() for name in (key.name.lower(), key.code.lower(), *others.split())},
    **{code.lower(): _CHARACTERS[pair[0]] for pair, code, _ in _PRINTABLE},
    **{name: _CHARACTERS[character] for name, character in _SPELLED.items()},
}
_CHARACTERS |= {" ": _BY_NAME["space"], "\t": _BY_NAME["tab"], "\n": _BY_NAME["enter"], "\r": _BY_NAME["enter"]}
_WITH_SHIFT = {_CHARACTERS[pair[0]]: _CHARACTERS[pair[1]] for pair, _, _ in _PRINTABLE}

SHIFT = _BY_NAME["shift"]


def key_for(character: str) -> Key:
    """The key that types one character."""
    point = ord(character)
    return _CHARACTERS.get(character) or Key(character, "", 0, point if point < 0x100 else 0x1000000 + point)


def keys_for(text: str) -> list[Key]:
    """The keys that type a text. A Windows line ending is one Enter."""
    return [key_for(character) for character in text.replace("\r\n", "\n")]


def parse_keys(names: Iterable[str]) -> tuple[Key, ...]:
    """The keys for some names, with modifiers first. Names may be in any case, and joined with `+` or not.

    A letter means its key, not its capital: `CTRL`, `A` holds no Shift. With Shift, a key is the character it gives.

    Raises:
        ActionError: A name is not a key.
    """
    keys = [_parse(part) for name in names for part in re.split(r"(?<=[^+])\+(?=.)", name)]
    if SHIFT in keys:
        keys = [_WITH_SHIFT.get(key, key) for key in keys]
    modifiers = dict.fromkeys(key for key in keys if key.is_modifier)
    return (*modifiers, *(key for key in keys if not key.is_modifier))


def _parse(name: str) -> Key:
    bare = name.strip() or name
    if len(bare) == 1 and (bare.isprintable() or bare in _CHARACTERS):
        return key_for(bare.lower()[0])
    if key := _BY_NAME.get(re.sub(r"[\s_-]", "", bare).lower()):
        return key
    raise ActionError(f"{quote(name, 60)} is not a key. Use a name such as Enter, Tab, Ctrl or F5, or one character.")
