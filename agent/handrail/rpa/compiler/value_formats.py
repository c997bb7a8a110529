"""The ways in which a run may have written a variable's value."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import product

from handrail.rpa.script.model import VariableKind
from handrail.rpa.script.parsing import DateOrder, read_date, read_number, write_number
from handrail.rpa.script.templates import Placeholder

_NUMERIC_DATES = [
    mark.join(parts)
    for day, month in (("%d", "%m"), ("%-d", "%-m"))
    for mark in ("-", "/", ".", "", " ")
    for parts in (
        ("%Y", month, day),
        *((*pair, year) for pair in ((day, month), (month, day)) for year in ("%Y", "%y")),
    )
    if mark or day == "%d"
]
_WORDED_DATES = [
    form.replace("D", day).replace("M", month)
    for day, month, form in product(
        ("%-d", "%d"), ("%B", "%b"), ("D M %Y", "M D, %Y", "M D %Y", "D-M-%Y", "D-M-%y", "D. M %Y")
    )
]
_NUMBERS = [
    f"1{gap}234{mark}{'0' * zeros}"
    for zeros in (0, 2, 1, 3, 4)
    for mark in ".,"
    for gap in ("", ",", ".", " ", "'")
    if gap != mark
]


@dataclass(frozen=True)
class Spelling:
    text: str
    placeholder: Placeholder
    kind: VariableKind
    meaning: str = ""
    """Spellings of one variable that give the same text must agree on this, or the recording is ambiguous."""


def spellings_of(name: str, value: str) -> Iterator[Spelling]:
    """The likeliest first."""
    value, plain = value.strip(), Placeholder(name)
    if not value.isdecimal() and (dates := read_date(value)):
        yield from _as_date(name, value, dates)
    elif not re.match(r"0\d|\+", value):  # a code or a telephone number
        yield from _as_number(name, value)
    yield Spelling(value, plain, "text")
    yield Spelling(value.upper(), Placeholder(name, "upper"), "text")
    yield Spelling(value.lower(), Placeholder(name, "lower"), "text")


def _as_date(name: str, value: str, dates: dict[DateOrder, date]) -> Iterator[Spelling]:
    is_ambiguous = len(set(dates.values())) > 1
    if is_ambiguous:
        yield Spelling(value, Placeholder(name), "text")  # typed as it was given, nobody need know what it means
    shows_order = is_ambiguous or len(dates) == 1
    for (order, day), form in product(dates.items(), (*_NUMERIC_DATES, *_WORDED_DATES)):
        kind: VariableKind = "date" if not shows_order else "date-dmy" if order == "dmy" else "date-mdy"
        text, day_and_month = day.strftime(form), "".join(re.findall("[dm]", form))
        meaning = day_and_month if len(day_and_month) == 2 and not form.startswith("%Y") else ""
        placeholder = Placeholder(name) if form == "%Y-%m-%d" else Placeholder(name, "date", form)
        if not (is_ambiguous and text == value):
            yield Spelling(text, placeholder, kind, meaning)


def _as_number(name: str, value: str) -> Iterator[Spelling]:
    meanings = set(read_number(value).values())
    is_plain = value in meanings
    is_amount = len(meanings) == 1 and not value.lstrip("-").isdecimal()
    if is_plain or not is_amount:
        yield Spelling(value, Placeholder(name), "number" if is_amount else "text")
    if is_plain or len(meanings) == 1:
        number = value if is_plain else meanings.pop()
        decimals = len(number.partition(".")[2])
        for example in sorted(_NUMBERS, key=lambda example: example.count("0") != decimals):
            yield Spelling(write_number(number, example), Placeholder(name, "number", example), "number")
