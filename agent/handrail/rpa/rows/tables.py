"""Finds the table in a CSV, TSV or XLSX file: the header is the row that names the most of the wanted columns."""

import codecs
import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from bs4.dammit import UnicodeDammit

from handrail_sandbox.errors import UsageError

LARGEST_FILE = 256 * 2**20
MOST_ROWS = 1_000_000
HEADER_WITHIN = 100
SEPARATORS = ",;\t|"
_DIGITS_ONLY = re.compile(r'(0|\\?[- ]|"[- ]")*0')
"""A number format such as 000, or a postcode's 00000-0000."""

Line = tuple[int, list[str]]


class Exact(str):
    """A number that a spreadsheet stored as one, so its dot is a decimal point."""


class Broken(str):
    """A cell that has no value. It holds the reason."""


@dataclass(frozen=True)
class Table:
    source: str
    header: list[str]
    lines: list[Line]
    separator: str = ""
    plain_utf8: bool = False
    """It had no byte-order mark, so whatever wrote it may not read one."""


def column_key(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def read_table(path: Path, wanted: Collection[str], *, sheet: str | None = None, encoding: str | None = None) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > LARGEST_FILE:
        raise UsageError(f"{path} is larger than {LARGEST_FILE // 2**20} MiB. Split it.")
    if not data.removeprefix(codecs.BOM_UTF8):
        raise UsageError(f"{path} is empty.")
    keys = set(map(column_key, wanted))
    if data.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise UsageError(f"{path} is an old or encrypted Excel file, or a PDF. Save it as XLSX or CSV.")
    if data.startswith(b"PK\x03\x04"):
        return _from_workbook(path, data, keys, sheet)
    return _from_text(path, data, keys, encoding)


def _from_text(path: Path, data: bytes, keys: set[str], encoding: str | None) -> Table:
    decoded = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=["utf-8", "windows-1252"])
    text = (decoded.unicode_markup or "").rstrip("\x1a")
    if "\0" in text or decoded.contains_replacement_characters:
        raise UsageError(f"{path} is not text in a known encoding. Save it as CSV UTF-8, or give --encoding.")

    def lines(separator: str, *, strict: bool) -> Iterator[Line]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
        start = 1
        try:
            for cells in reader:
                yield start, [cell.strip() for cell in cells]
                start = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise UsageError(f"{path}, line {start}: {error}. Check the quotation marks in that row.") from None

    def fit(separator: str) -> tuple[int, int, int]:
        head = list(islice(lines(separator, strict=False), HEADER_WITHIN))
        matches, place = _header_place(head, keys)
        width = len(head[place][1]) if head else 0
        return matches, width, -sum(len(cells) > width for _, cells in head[place:])

    separator = max(SEPARATORS, key=fit)
    header, rows = _below_header(path, lines(separator, strict=True), keys)
    for number, cells in rows:
        if any(cells[len(header) :]):
            raise UsageError(
                f"{path}, line {number}: it has {len(cells)} cells and the header has {len(header)}. "
                f"Put a value that holds {separator!r} in quotation marks."
            )
    plain = decoded.original_encoding in ("utf-8", "ascii") and not data.startswith(codecs.BOM_UTF8)
    return Table(str(path), header, rows, separator, plain)


def _from_workbook(path: Path, data: bytes, keys: set[str], sheet: str | None) -> Table:
    import openpyxl

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > 4 * LARGEST_FILE:
            raise UsageError(f"{path} unpacks to more than {4 * LARGEST_FILE // 2**20} MiB. Split it.")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not know
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            name = sheet or _best_sheet(path, book, keys)
            if name not in book.sheetnames:
                raise UsageError(f"{path} has no sheet {name}. It has {', '.join(book.sheetnames)}.")
            lines = list(islice(_sheet_lines(book[name]), MOST_ROWS + HEADER_WITHIN + 1))
            if _has_formula_without_value(data):
                _mark_formulas(lines, openpyxl.load_workbook(io.BytesIO(data), read_only=True)[name])
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError):
        raise UsageError(f"{path} is not an XLSX workbook, or is damaged. Save it as XLSX or CSV.") from None
    return Table(str(path), *_below_header(path, lines, keys))


def _best_sheet(path: Path, book: Any, keys: set[str]) -> str:
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    fits = {sheet.title: _header_place(list(islice(_sheet_lines(sheet), HEADER_WITHIN)), keys)[0] for sheet in shown}
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1 and fits[best[0]]:
        raise UsageError(f"The sheets {' and '.join(best)} of {path} have the same columns. Choose one with --sheet.")
    return str(best[0])


def _sheet_lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs write them wrong, and rows would be lost
    for number, cells in enumerate(sheet.iter_rows(), 1):
        texts = list(map(_cell_text, cells))
        if any(texts):
            yield number, texts


def _cell_text(cell: Any) -> str:
    value = cell.value
    if cell.data_type == "e":
        return Broken(f"the error {value}")
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, bool) or not isinstance(value, int | float):
        text = "" if value is None else str(value).strip()
        return re.sub(r"_x000D_\n?", "\n", text)
    return _number_text(Decimal(f"{value:.15g}") if isinstance(value, float) else Decimal(value), cell.number_format)


def _number_text(number: Decimal, style: str) -> str:
    """With the zeros that its format shows, and never rounded."""
    if _DIGITS_ONLY.fullmatch(style) and number == int(number) >= 0:
        width = style.count("0")
        if len(code := str(int(number)).zfill(width)) == width:
            digits = iter(code)
            return Exact(re.sub("0", lambda _: next(digits), re.sub(r'[\\"]', "", style)))
    if "%" in style:
        return f"{(number * 100).normalize():f}%"
    whole, _, part = f"{number:f}".partition(".")
    decimals = re.search(r"0\.(0+)", style)
    part = part.ljust(len(decimals[1]) if decimals else 0, "0")
    return Exact(f"{whole}.{part}" if part else whole)


def _has_formula_without_value(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        sheets = (book.read(name) for name in book.namelist() if name.startswith("xl/worksheets/"))
        return any(re.search(rb'<c (?![^>]*t="str")[^>]*><f[^<]*</f>(<v ?/>|<v></v>|</c>)', sheet) for sheet in sheets)


def _mark_formulas(lines: list[Line], sheet: Any) -> None:
    texts = dict(lines)
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        for column, cell in enumerate(cells):
            if cell.data_type == "f" and number in texts and not texts[number][column]:
                texts[number][column] = Broken("a formula that was never calculated")


def _header_place(head: list[Line], keys: set[str]) -> tuple[int, int]:
    """How many wanted columns the likeliest header names, and its place. With none, it is the first widest row."""
    scores = [(len(keys & set(map(column_key, cells))), sum(map(bool, cells))) for _, cells in head]
    best = max(scores, default=(0, 0))
    if best[0] == len(keys) > 1:  # a later row cannot be a better header just for being wider
        best = next(score for score in scores if score[0] == best[0])
    return best[0], scores.index(best) if scores else 0


def _below_header(path: Path, lines: Iterable[Line], keys: set[str]) -> tuple[list[str], list[Line]]:
    filled = list(islice((line for line in lines if any(line[1])), MOST_ROWS + HEADER_WITHIN + 1))
    if not filled:
        raise UsageError(f"{path} is empty.")
    place = _header_place(filled[:HEADER_WITHIN], keys)[1]
    header = filled[place][1]
    rows = [line for line in filled[place + 1 :] if line[1] != header]  # exports repeat it on each page
    if len(rows) > MOST_ROWS:
        raise UsageError(f"{path} has more than {MOST_ROWS:,} rows. Split it.")
    return header, rows
