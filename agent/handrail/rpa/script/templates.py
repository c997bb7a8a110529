"""Text with `{{variables}}` in it. A template is read once, so braces in a value stay as they are."""

import re
import shlex
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

from handrail.rpa.script.parsing import NUMBER_EXAMPLE, write_number
from handrail.rpa.script.wording import EDGE
from handrail.safety.placeholders import find_placeholders, replace_placeholders, split_placeholders

FILTERS = ("upper", "lower", "url", "date", "number")


class Placeholder(NamedTuple):
    name: str
    filter: str = ""
    argument: str = ""

    def __str__(self) -> str:
        return "{{" + " ".join(filter(None, (self.name, self.filter and "|", self.filter, self.argument))) + "}}"

    def problem(self, kind: str) -> str | None:
        """What is wrong with it, for a variable of that kind."""
        if self.filter and self.filter not in FILTERS:
            return f"there is no filter {self.filter}. There are {', '.join(FILTERS)}"
        if self.filter in ("date", "number") and not kind.startswith(self.filter):
            return f"{self.name} must be declared as a {self.filter} for that filter"
        if self.filter == "number" and not NUMBER_EXAMPLE.fullmatch(self.argument):
            return "the number filter takes an example such as 1,234.00 or 1234,00"
        if self.filter == "date" and "%" not in self.argument:
            return "the date filter takes a format such as %d/%m/%Y"
        return None

    def render(self, value: str) -> str:
        match self.filter if value else "":
            case "upper" | "lower":
                return value.upper() if self.filter == "upper" else value.lower()
            case "url":
                return quote(value, safe="")
            case "date":
                return date.fromisoformat(value).strftime(self.argument)
            case "number":
                return write_number(value, self.argument)
        return value


def parse(template: str) -> Iterator[str | Placeholder]:
    for part in split_placeholders(template, escapes=True):
        if isinstance(part, str):
            yield part
        else:
            yield part.source[1:] if part.is_escaped else Placeholder(part.name, part.filter, part.argument)


def placeholders(template: str) -> list[Placeholder]:
    return [part for part in parse(template) if isinstance(part, Placeholder)]


def escape(text: str) -> str:
    """A template that gives exactly this text."""
    return replace_placeholders(text, lambda found: "\\" + found.source)


def render(template: str, values: Mapping[str, str]) -> str:
    """A placeholder with no value is a secret's, and stays, as it does in what we read from a page."""
    return "".join(part if isinstance(part, str) else _value(part, values) for part in parse(template))


def split_words(command: str) -> list[str]:
    """Split as a shell would, before any value is filled in, so that a value is never more than its own argument."""
    if "\0" in command:
        raise ValueError("it holds a NUL character")
    kept = [found.source for found in find_placeholders(command, escapes=True)]
    masked = replace_placeholders(command, lambda _: "\0", escapes=True)
    return [re.sub("\0", lambda _: kept.pop(0), word) for word in shlex.split(masked)]


def is_lone_placeholder(template: str) -> bool:
    return [found.source for found in find_placeholders(template)] == [template]


def has_words(template: str) -> bool:
    """Whether it says anything of its own, beside its values."""
    return any(isinstance(part, str) and re.search(r"[^\W\d]{2}", part) for part in parse(template))


def pattern(template: str, values: Mapping[str, str], *, whole: bool = False) -> re.Pattern[str]:
    """Finds the template in a line, in any case and spacing. `*` is any text, and is captured.

    With `whole`, the line holds no other word.
    """
    parts = [
        "(.*?)".join(map(_literal, part.split("*"))) if isinstance(part, str) else _literal(_value(part, values))
        for part in parse(template.strip())
    ]
    # An empty value leaves the spaces around it.
    body = re.sub(r"(\\s\+){2,}", r"\\s+", "".join(parts)).removeprefix(r"\s+").removesuffix(r"\s+")
    start, end = (r"^\W*", r"\W*$") if whole else (EDGE, EDGE)
    return re.compile(start + body + ("$" if body.endswith("(.*?)") else end), re.IGNORECASE)


def _value(placeholder: Placeholder, values: Mapping[str, str]) -> str:
    return placeholder.render(values[placeholder.name]) if placeholder.name in values else str(placeholder)


def _literal(text: str) -> str:
    return r"\s+".join(map(re.escape, re.split(r"\s+", text)))
