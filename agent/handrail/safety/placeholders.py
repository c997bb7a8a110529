"""The parser of `{{name}}` and `{{name | filter argument}}`, shared by tasks, secrets and scripts."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_BRACES = re.compile(r"\{\{([^{}|]*)(?:\|\s*+(\w++)([^{}]*))?\}\}")


class PlaceholderMatch(NamedTuple):
    """One placeholder in a text."""

    source: str
    """Exactly as it was written."""
    name: str
    filter: str
    argument: str

    @property
    def is_escaped(self) -> bool:
        return self.source.startswith("\\")


def split_placeholders(text: str, *, escapes: bool = False) -> Iterator[str | PlaceholderMatch]:
    """Yield literal text and placeholders in turn. The first and the last part are text, and any text may be empty.

    With `escapes`, a backslash just before a placeholder belongs to the placeholder and not to the text.
    """
    end = 0
    for found in _BRACES.finditer(text):
        start = found.start() - (escapes and text.endswith("\\", end, found.start()))
        yield text[end:start]
        end = found.end()
        yield PlaceholderMatch(text[start:end], *(group.strip() for group in found.groups("")))
    yield text[end:]


def find_placeholders(text: str, *, escapes: bool = False) -> list[PlaceholderMatch]:
    """Return the placeholders in a text, in order."""
    return [part for part in split_placeholders(text, escapes=escapes) if not isinstance(part, str)]


def replace_placeholders(text: str, replace: Callable[[PlaceholderMatch], str], *, escapes: bool = False) -> str:
    """Return the text with each placeholder replaced. A replacement is not parsed again."""
    parts = split_placeholders(text, escapes=escapes)
    return "".join(part if isinstance(part, str) else replace(part) for part in parts)
