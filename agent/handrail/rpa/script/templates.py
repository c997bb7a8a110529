"""Text with `{{variables}}` in it. A template is read once, so braces in a value stay as they are."""

import re
import shlex
from collections.abc import Iterator, Mapping
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

from handrail.rpa.script.parsing import NUMBER_EXAMPLE, write_number
from handrail.safety.placeholders import find_placeholders, replace_placeholders, split_placeholders

FILTERS = ("upper", "lower", "url", "date", "number", "list")
ANY_NUMBER = "{{#}}"
"""Stands for a number that differs from row to row, such as a new record's id. In a message, it is never 0."""
LETTER = r"(?-i:(?=\w)[0-9A-Za-z\u00c0-\u0dff\u1e00-\u1eff])"
"""A character that carries a word on: a digit, or a letter of the alphabets from Latin to Sinhala.

Chinese, Japanese, Korean and Thai put no space between a name and the rest. Patterns are compiled for each row, and
naming those scripts, or folding the case of a range, would cost tens of milliseconds.
"""
EDGE = rf"(?:(?<!{LETTER})|(?!{LETTER}))"
"""A place that is not inside a word."""
SHOWN_OF_A_LONG_VALUE = 15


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
        if self.filter == "list" and not self.argument:
            return "the list filter takes a separator, such as a comma"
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
    return [part for part in parse(template) if isinstance(part, Placeholder) and str(part) != ANY_NUMBER]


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
        "(.*?)".join(map(_literal, part.split("*"))) if isinstance(part, str) else _as_shown(part, values)
        for part in parse(template.strip())
    ]
    # An empty value leaves the spaces around it.
    body = re.sub(r"(\\s\+){2,}", r"\\s+", "".join(parts)).removeprefix(r"\s+").removesuffix(r"\s+")
    start, end = (r"^\W*", r"\W*$") if whole else (EDGE, EDGE)
    return re.compile(start + body + ("$" if body.endswith("(.*?)") else end), re.IGNORECASE)


def _as_shown(placeholder: Placeholder, values: Mapping[str, str]) -> str:
    """A pattern for a value as a message repeats it: whole, cut short with an ellipsis, or with its quotes changed."""
    if str(placeholder) == ANY_NUMBER:
        return r"0*[1-9](?:[.,]?\d)*"
    value = _value(placeholder, values).strip()
    forms = [value, re.sub(r"<[^<>]*>", "", value)] if "<" in value else [value]
    whole = [re.sub("[\"']", "[\"'“”„‘’«»]", _literal(form)) for form in forms]
    start = value[:SHOWN_OF_A_LONG_VALUE]
    cut = [rf"{_literal(start)}[^…]*?(?:…|\.\.\.)"] if start != value else []
    return f"(?:{'|'.join([*whole, *cut])})" if value else ""


def items_of(text: str, separator: str) -> list[str]:
    """Return the items of a list that one cell holds. With no separator, the text is one item."""
    return [item for item in map(str.strip, text.split(separator) if separator else [text]) if item]


def _value(placeholder: Placeholder, values: Mapping[str, str]) -> str:
    return placeholder.render(values[placeholder.name]) if placeholder.name in values else str(placeholder)


def _literal(text: str) -> str:
    return r"\s+".join(map(re.escape, re.split(r"\s+", text)))
