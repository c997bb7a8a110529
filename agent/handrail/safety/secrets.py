"""Secrets: the model types `{{NAME}}`, the driver enters the value, and no text that we keep or send holds it."""

import base64
import binascii
import html
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlsplit

import pyotp
from pydantic import BaseModel

from handrail.options import SecretOptions
from handrail.safety.placeholders import split_placeholders
from handrail_sandbox.environment import withhold
from handrail_sandbox.errors import UsageError

V = TypeVar("V", bound=BaseModel)

SHORTEST = 3
SHORTEST_BASE64 = 8
_OUR_OWN_FIELDS = ("type", "kind", "button", "entry", "message")


@dataclass(frozen=True)
class Secret:
    name: str
    stored: str = field(repr=False)
    origins: tuple[str, ...] = ()
    """Where it may be typed, besides the start origin."""
    totp: pyotp.TOTP | None = field(default=None, repr=False)

    @property
    def placeholder(self) -> str:
        return "{{" + self.name + "}}"


class Secrets:
    """The secrets of a run: reads them from the environment, and removes their values from text."""

    def __init__(self, options: SecretOptions) -> None:
        self.all = _read(options)
        self._replacements: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None
        self._labels: list[str] = []
        for secret in self.all.values():
            self.hide(secret.stored, secret.placeholder)
            if secret.totp:
                self.hide(secret.totp.secret, secret.placeholder)

    def hide(self, value: str, replacement: str) -> None:
        self._replacements[value] = replacement
        values = sorted(self._replacements, key=len, reverse=True)
        # Placeholders come first and stand for themselves, so that redacting twice changes nothing.
        self._labels = [*map(self._replacements.__getitem__, values)] * 2
        patterns = [*map(re.escape, self._labels[: len(values)]), *map(_encodings, values)]
        self._pattern = re.compile("|".join(f"({pattern})" for pattern in patterns))

    def value(self, secret: Secret) -> str:
        """Return the text to type now: the stored value, or the current TOTP code."""
        if not secret.totp:
            return secret.stored
        code = secret.totp.now()
        self.hide(code, secret.placeholder)
        return code

    def split(self, text: str) -> Iterator[str | Secret]:
        """Typed text as literal pieces and secrets. Other braces are literal, and a value is never read again."""
        by_placeholder = {secret.placeholder: secret for secret in self.all.values()}
        literal = ""
        for part in split_placeholders(text):
            source = part if isinstance(part, str) else part.source
            if source in by_placeholder:
                yield from filter(None, (literal, by_placeholder[source]))
                literal = ""
            else:
                literal += source
        if literal:
            yield literal

    def redact(self, text: str) -> str:
        if not self._pattern:
            return text
        return self._pattern.sub(lambda found: self._labels[(found.lastindex or 1) - 1], text)

    def reveal(self, text: str) -> str:
        """Put the values back in redacted text. The result must reach no page, model or file."""
        return "".join(part if isinstance(part, str) else part.stored for part in self.split(text))

    def redact_value(self, value: V) -> V:
        """Redact the outside text in an action, a target or a note."""
        if not self._pattern:
            return value
        return value.model_copy(update={name: self.redact_data(v) for name, v in value if name not in _OUR_OWN_FIELDS})

    def redact_data(self, data: Any) -> Any:
        if isinstance(data, BaseModel):
            return self.redact_value(data)
        if isinstance(data, dict):
            return {key: self.redact_data(value) for key, value in data.items()}
        if type(data) in (list, tuple):
            return type(data)(map(self.redact_data, data))
        return self.redact(data) if isinstance(data, str) else data


def _read(options: SecretOptions) -> dict[str, Secret]:
    secrets: dict[str, Secret] = {}
    for given, is_totp in [*((given, False) for given in options.secret), *((given, True) for given in options.totp)]:
        name, _, origin = given.partition("@")
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            # What was given may be the value itself, so it is not repeated here.
            raise UsageError("--secret and --totp take the name of an environment variable, as NAME or NAME@ORIGIN.")
        value = os.environ.get(name, "").rstrip("\r\n")
        if not value:
            raise UsageError(f"The secret {name} is not set. Put it in the environment variable of that name.")
        if len(value.replace("\xa0", " ").strip()) < SHORTEST or not value.replace("\xa0", " ").isprintable():
            raise UsageError(f"The secret {name} must be one line of at least {SHORTEST} printable characters.")
        withhold(name)
        origins = (*(secrets[name].origins if name in secrets else ()), *([_origin(name, origin)] if origin else []))
        totp = _totp(name, value) if is_totp or value.startswith("otpauth://") else None
        secrets[name] = Secret(name, value, origins, totp)
    return secrets


def _origin(name: str, given: str) -> str:
    parts = urlsplit(given.lower() if "://" in given else f"https://{given.lower()}")
    if parts.scheme not in ("http", "https") or not re.fullmatch(r"([\w.-]+|\[[\da-f:]+])(:\d{1,5})?", parts.netloc):
        raise UsageError(f"The origin of secret {name} is wrong. Write it as {name}@https://login.example.com.")
    return f"{parts.scheme}://{parts.netloc.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def _totp(name: str, value: str) -> pyotp.TOTP:
    try:
        with warnings.catch_warnings(action="ignore"):  # of a short seed, which is the site's choice
            totp = pyotp.parse_uri(value) if "://" in value else pyotp.TOTP(value.replace(" ", ""))
        if isinstance(totp, pyotp.TOTP) and totp.now():
            return totp
    except (ValueError, binascii.Error):
        pass
    raise UsageError(f"{name} is not a TOTP seed. Give the base32 key or the otpauth://totp/ address.")


def _encodings(value: str) -> str:
    """A pattern for the value as pages and programs write it: in any case, escaped in part or whole, or encoded."""
    data = value.encode()
    encoded = [f"(?i:{data.hex()})"]
    for shift in range(3):  # within a longer base64 text, the value can start at any of three offsets
        whole = base64.b64encode(bytes(shift) + data).decode()
        inner = whole[(0, 2, 3)[shift] : (shift + len(data)) * 8 // 6]
        for form in (whole, whole.rstrip("="), inner) if shift == 0 else (inner,):
            if len(inner) >= SHORTEST_BASE64:
                encoded.append(re.sub("[+/]", "(?:[-+/_]|%2[BFbf])", form).replace("=", "(?:=|%3[Dd])"))
    # A page that shows the value trims it, and shows a run of spaces as one.
    words = ["".join(map(_character, word)) for word in value.split()]
    spaces = f"(?:{_character(' ')}|{_character(chr(0xA0))})+"
    return "|".join([f"(?i:{spaces.join(words)})", *encoded])


def _character(character: str) -> str:
    point = ord(character)
    forms = ["".join(f"%(?:25)*{byte:02x}" for byte in character.encode())]
    if not (character.isascii() and character.isalnum()):
        units = character.encode("utf-16-be").hex(" ", 2).split()
        forms += ["".join(rf"\\u{unit}" for unit in units), f"&#0*{point};", f"&#x0*{point:x};"]
        forms += [re.escape(html.escape(character)), rf"\\{re.escape(character)}"]
    if character == " ":
        forms += [r"\+", "%2b"]
    return f"(?:{'|'.join(dict.fromkeys([*forms, re.escape(character)]))})"
