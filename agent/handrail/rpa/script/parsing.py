"""Dates, numbers and yes or no, as people write them. Each reader gives every meaning that a text can have."""

import calendar
import contextlib
import json
import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]

LOCALE_WORDS = Path(__file__).with_name("locale_words.json")
LONGEST_DATE = 100

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MIDNIGHT = re.compile(r"[T ]\s*(0?0:00(:00(\.0+)?)?Z?|12:00(:00)? AM)$", re.IGNORECASE)
_WEEKDAY = re.compile(rf"^({'|'.join(day[:3] for day in calendar.day_name)})[a-z]*\.?,?\s+", re.IGNORECASE)
_FILLERS = re.compile(r"(?<=\d)(st|nd|rd|th|er|o)\b( of)?|(?<= )(del? |d['’])|(?<=\d{4}) ?(г|р|r|года|року)$")
"""Ordinals, and the small words around a month or a year, as in "1er mars" and "15 de marzo de 2026"."""
_WORDED_DATES = [
    re.compile(form.format(day=r"(?P<day>\d\d?)", month=r"(?P<month>[^\W\d]{3,})"))
    for form in (
        r"{day}\W+{month}\W+(?P<year>\d{{4}}|\d\d)",
        r"{month}\W+{day}\W+(?P<year>\d{{4}}|\d\d)",
        r"(?P<year>\d{{4}})\W+{month}\W+{day}",
    )
]
_YES, _NO = (
    "yes y true t 1 x on checked ja oui sí si sì sim tak да 是 はい wahr vrai ✓ ✔",
    "no n false f 0 off unchecked nein non não nee nei nej nie нет 否 いいえ falsch faux -",
)
_BOOLEANS = {**dict.fromkeys(_YES.split(), True), **dict.fromkeys(_NO.split(), False), "": False}


@dataclass(frozen=True)
class LocaleWords:
    """The names of months, weekdays and currencies in many languages. The first two are as `fold_word` gives them."""

    months: dict[str, int]
    weekdays: frozenset[str]
    currencies: frozenset[str]


@cache
def locale_words() -> LocaleWords:
    words = json.loads(LOCALE_WORDS.read_bytes())
    months = {name: number for number, names in enumerate(words["months"], 1) for name in names.split()}
    months |= {"maerz": 3, "mrz": 3}
    months |= {name[:end]: number for number, name in enumerate(_MONTHS, 1) for end in range(3, len(name) + 1)}
    return LocaleWords(months, frozenset(words["weekdays"].split()), frozenset(words["currencies"].split()))


def fold_word(text: str) -> str:
    """Return the text without case, accents or a final dot."""
    parts = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return "".join(letter for letter in parts if not unicodedata.combining(letter)).rstrip(".")


def read_boolean(text: str) -> bool | None:
    return _BOOLEANS.get(text.strip().casefold())


def read_date(text: str) -> dict[DateOrder, date]:
    """What the text means under each order of day and month in which it means anything."""
    if len(text := text.strip()) > LONGEST_DATE:
        return {}
    whole = _MIDNIGHT.sub("", text)
    if found := _read_bare_date(_WEEKDAY.sub("", whole)):
        return found
    parts = re.fullmatch(r"(\S+?)[.,]*\s+(?:den |le )?(\d.*)", whole)
    return _read_bare_date(parts[2]) if parts and fold_word(parts[1]) in locale_words().weekdays else {}


def _read_bare_date(text: str) -> dict[DateOrder, date]:
    if parts := re.fullmatch(r"(\d{4})([-/.]?)(\d\d)\2(\d\d)|(\d{4})([-/.])(\d\d?)\6(\d\d?)", text):
        year, month, day = filter(str.isdecimal, filter(None, parts.groups()))
        return _dates(year, dmy=(month, day), mdy=(month, day))
    if parts := re.fullmatch(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", text):
        first, mark, second, year = parts.groups()
        found = _dates(year, dmy=(second, first), mdy=(first, second))
        # Nobody writes the month first with dots, unless the numbers leave no choice.
        return dict.fromkeys(("dmy", "mdy"), found["dmy"]) if mark == "." and "dmy" in found else found
    if parts := re.fullmatch(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", text):
        return _dates(parts[1], dmy=(parts[2], parts[3]), mdy=(parts[2], parts[3]))
    text = _FILLERS.sub("", fold_word(text))
    words = next(filter(None, (form.fullmatch(text) for form in _WORDED_DATES)), None)
    if not (words and (number := locale_words().months.get(words["month"]))):
        return {}
    month_and_day = (str(number), words["day"])
    return _dates(words["year"], dmy=month_and_day, mdy=month_and_day)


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
