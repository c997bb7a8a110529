"""A sheet and its cells. A cell is a string, made from its stored value and its format."""

import re
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from handrail.rpa.rows.number_formats import format_number

Line = tuple[int, list[str]]
"""A row's number in its file, from 1, and its cells."""
Value = bool | int | float | datetime | time | timedelta
KEPT_DIGITS = 15
"""How many digits of a number a spreadsheet keeps."""
UNCALCULATED = "is a formula that was never calculated. Open the workbook in a spreadsheet program, and save it"


class Area(NamedTuple):
    """A rectangle of cells. Rows count from 1 and columns from 0, and both ends belong to it."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass
class Sheet:
    """A sheet's rows that are not empty, and its layout."""

    lines: list[Line] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[Area] = field(default_factory=list)
    summary_rows: dict[int, int] = field(default_factory=dict)
    """Rows with a formula that sums up other rows of its own column, and that column."""
    total_rows: set[int] = field(default_factory=set)
    """Rows that a table declares to be its totals."""


class Stored(str):
    """A cell that holds a number, a date, a time or a boolean. As a string, it is its text in keys and results."""

    __slots__ = ("number", "shown", "style", "text_problem", "value")
    value: Value
    style: str
    shown: str
    """What a text variable gets."""
    number: str
    """What a number variable gets, if the cell is clearly one number."""
    text_problem: str
    """Why it cannot be entered as text."""


class Unreadable(str):
    """A cell that must not be entered."""

    __slots__ = ("problem",)
    problem: str


class Repeated(str):
    """A cell that is merged with the one above it."""

    __slots__ = ("original",)
    original: str


def cell_name(row: int, place: int) -> str:
    from openpyxl.utils.cell import get_column_letter  # slow to import

    return f"{get_column_letter(place + 1)}{row}"


def unmerged(cell: str) -> str:
    return cell.original if isinstance(cell, Repeated) else cell


def unreadable(text: str, problem: str) -> Unreadable:
    cell = Unreadable(text)
    cell.problem = problem
    return cell


def stored_cell(value: Value, style: str) -> str:
    if isinstance(value, bool):
        return _stored(str(value), value, style, shown=str(value).upper())
    if isinstance(value, datetime):
        return _date_cell(value, style)
    if isinstance(value, time | timedelta):
        return _time_cell(value, style)
    number = Decimal(f"{value:.{KEPT_DIGITS}g}") if isinstance(value, float) else Decimal(value)
    found = format_number(number, style)
    if not found.text:
        return unreadable(f"{number:f}", f"is hidden by the format {style}. Show it, or clear the cell")
    text = f"{Decimal(found.number).normalize():f}%" if found.is_percentage and found.number else found.text
    cell = _stored(text, value, style, shown=found.text, number=found.number)
    if found.is_fraction:
        cell.text_problem = "is shown as a fraction. Format it as a decimal number, or type it as text"
    elif number.adjusted() >= KEPT_DIGITS and len(number.normalize().as_tuple().digits) <= KEPT_DIGITS:
        cell.text_problem = f"has lost all but {KEPT_DIGITS} digits. Format the column as text, and enter it again"
    return cell


def with_text(cell: Stored, text: str) -> Stored:
    return _stored(text, cell.value, cell.style, shown=cell.shown, number=cell.number)


def _stored(text: str, value: Value, style: str, *, shown: str = "", number: str = "") -> Stored:
    cell = Stored(text)
    cell.value, cell.style, cell.shown, cell.number, cell.text_problem = value, style, shown or text, number, ""
    return cell


def _date_cell(value: datetime, style: str) -> Stored:
    """A date is in ISO form, since the order in which a sheet shows its parts depends on the viewer."""
    codes = _date_codes(style)
    shows_time = "h" in codes or "s" in codes
    if shows_time and not re.search("[dy]|mmm", codes):
        return _time_cell(value.time(), style)
    has_time = shows_time and value.time() != time()
    cell = _stored(value.isoformat(" ", "seconds") if has_time else value.date().isoformat(), value, style)
    if not (re.search("(?<!d)dd?(?!d)", codes) and re.search("[ye]", codes)):
        cell.text_problem = f"is a date of which the format {style} shows a part. Show it whole, or type it as text"
    return cell


def _time_cell(value: time | timedelta, style: str) -> Stored:
    codes = _date_codes(style)
    span = value if isinstance(value, timedelta) else datetime.combine(datetime.min, value) - datetime.min
    total = round(abs(span.total_seconds()))
    hours = total // 3600 if "[h" in codes else total // 3600 % 24
    half = (" PM" if hours >= 12 else " AM") if "am/pm" in codes else ""
    parts = {
        "h": (hours % 12 or 12) if half else hours,
        "m": total // 60 if "[m" in codes else total // 60 % 60,
        "s": total if "[s" in codes else total % 60,
    }
    units = re.findall("h+|m+|s+", codes.replace("am/pm", ""))
    shown = "-" * (span.days < 0) + ":".join(str(parts[unit[0]]).zfill(len(unit)) for unit in units) + half
    if re.search("[dy]", codes) or ".0" in codes:
        shown = str(value)
    return _stored(shown if span.days else str(value), value, style, shown=shown)


@lru_cache(maxsize=1024)
def _date_codes(style: str) -> str:
    """Return a date format without its literal text, colours and locale."""
    return re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', "", style.lower()).partition(";")[0]
