"""Dates, numbers and yes or no, as people write them. Each reader gives every meaning that a text can have."""

import calendar
import contextlib
import re
import unicodedata
from datetime import date
from typing import Literal

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MIDNIGHT = re.compile(r"[T ]\s*(0?0:00(:00(\.0+)?)?Z?|12:00(:00)? AM)$", re.IGNORECASE)
_WEEKDAY = re.compile(rf"^({'|'.join(day[:3] for day in calendar.day_name)})[a-z]*\.?,?\s+", re.IGNORECASE)
_YES, _NO = (
    "yes y true t 1 x on checked ja oui sí si sì sim tak да 是 はい wahr vrai ✓ ✔",
    "no n false f 0 off unchecked nein non não nee nei nej nie нет 否 いいえ falsch faux -",
)
_BOOLEANS = {**dict.fromkeys(_YES.split(), True), **dict.fromkeys(_NO.split(), False), "": False}


def read_boolean(text: str) -> bool | None:
    return _BOOLEANS.get(text.strip().casefold())


def read_date(text: str) -> dict[DateOrder, date]:
    """What the text means under each order of day and month in which it means anything."""
    text = _WEEKDAY.sub("", _MIDNIGHT.sub("", text.strip()))
    if parts := re.fullmatch(r"(\d{4})([-/.]?)(\d\d)\2(\d\d)|(\d{4})([-/.])(\d\d?)\6(\d\d?)", text):
        year, month, day = filter(str.isdecimal, filter(None, parts.groups()))
        return _dates(year, dmy=(month, day), mdy=(month, day))
    if parts := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        first, mark, second, year = parts.groups()
        found = _dates(year, dmy=(second, first), mdy=(first, second))
        # Nobody writes the month first with dots, unless the numbers leave no choice.
        return dict.fromkeys(("dmy", "mdy"), found["dmy"]) if mark == "." and "dmy" in found else found
    words = re.fullmatch(r"(?:(\d\d?)\W+([a-z]{3,})|([a-z]{3,})\W+(\d\d?))\W+(\d{4}|\d\d)", _without_ordinals(text))
    months = [number for number, name in enumerate(_MONTHS, 1) if words and name.startswith(words[2] or words[3])]
    if not (words and months):
        return {}
    month_and_day = (str(months[0]), words[1] or words[4])
    return _dates(words[5], dmy=month_and_day, mdy=month_and_day)


def _without_ordinals(text: str) -> str:
    return re.sub(r"(?<=\d)(st|nd|rd|th)\b( of)?", "", text.lower())


def _dates(year: str, *, dmy: tuple[str, str], mdy: tuple[str, str]) -> dict[DateOrder, date]:
    full_year = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 69 else 1900)
    orders: dict[DateOrder, tuple[str, str]] = {"dmy": dmy, "mdy": mdy}
    found = {}
    for order, (month, day) in orders.items():
        with contextlib.suppress(ValueError):
            found[order] = date(full_year, int(month), int(day))
    return found


def read_number(text: str) -> dict[DecimalMark, str]:
    """The plain form, such as `-1234.50`, under each decimal mark with which the text is a number."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKC", text) if unicodedata.category(letter) != "Sc")
    bare = re.sub(r"^(USD|EUR|GBP|CHF)|(USD|EUR|GBP|CHF)$", "", bare.strip()).replace("−", "-").strip()
    signed = re.fullmatch(r"\((.*)\)|-(.*)|(.*)-", bare)
    digits = (signed[signed.lastindex or 0] if signed else bare.removeprefix("+")).strip()
    found: dict[DecimalMark, str] = {}
    marks: tuple[tuple[DecimalMark, str], ...] = ((".", ","), (",", "."))
    for mark, other in marks:
        grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other} '’])(?:\d\d(?P=gap))*\d{{3}}(?:(?P=gap)\d{{3}})*"
        parts = re.fullmatch(rf"(?P<whole>{grouped}|\d*)(?:[{mark}](?P<part>\d+))?", digits, re.ASCII)
        if parts and digits:
            whole = re.sub(r"\D", "", parts["whole"]) or "0"
            found[mark] = "-" * bool(signed) + whole + (f".{parts['part']}" if parts["part"] else "")
    return found


NUMBER_EXAMPLE = re.compile(r"1(\D?)234([.,])(0*)")


def write_number(plain: str, example: str) -> str:
    """Write like the example: `1.234,00` groups with dots, and has at least two decimals after a comma."""
    style = NUMBER_EXAMPLE.fullmatch(example)
    assert style
    gap, mark, zeros = style.groups()
    whole, _, part = plain.partition(".")
    part = part.rstrip("0").ljust(len(zeros), "0")
    return re.sub(r"(?<=\d)(?=(\d{3})+$)", gap, whole) + (mark + part if part else "")


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
