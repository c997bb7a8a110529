"""Finds the table in a CSV, TSV or XLSX file: the header is the row that names the most of the wanted columns."""

import codecs
import csv
import io
import logging
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path

from bs4.dammit import UnicodeDammit

from handrail.rpa.rows.cells import UNCALCULATED, Line, Repeated, Sheet, Unreadable, cell_name
from handrail.rpa.rows.merged_cells import fill_down, mark_spans
from handrail.rpa.rows.totals import has_gaps, label_place
from handrail_sandbox.errors import UsageError

LARGEST_FILE = 256 * 2**20
MOST_ROWS = 1_000_000
HEADER_WITHIN = 100
SEPARATORS = ",;\t|"
_DAMAGE = (zipfile.BadZipFile, zlib.error, ArithmeticError, EOFError, LookupError, OSError, RuntimeError, SyntaxError)
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Table:
    """A header and the rows of data below it."""

    source: str
    header: list[str]
    lines: list[Line]
    separator: str = ""
    plain_utf8: bool = False
    """It had no byte-order mark, so whatever wrote it may not read one."""
    sheet: str = ""
    hidden: list[Line] = field(default_factory=list)
    """The rows that a sheet hides, which are not among `lines`."""

    @property
    def is_file(self) -> bool:
        return bool(self.separator or self.sheet)

    def locate(self, number: int, place: int | None) -> str:
        """Say where a cell is: by its name in a sheet, and otherwise by its line."""
        where = f"cell {cell_name(number, place)}" if self.sheet and place is not None else f"line {number}"
        return f"{self.source}, {where}"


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
    if data.startswith(_BYTE_ORDER_MARKS):  # as in our own results, whatever the input's encoding was
        encoding = None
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
    (_, header), rows = _below_header(path, lines(separator, strict=True), keys)
    for number, cells in rows:
        if any(cells[len(header) :]):
            raise UsageError(
                f"{path}, line {number}: it has {len(cells)} cells and the header has {len(header)}. "
                f"Put a value that holds {separator!r} in quotation marks."
            )
    plain = decoded.original_encoding in ("utf-8", "ascii") and not data.startswith(codecs.BOM_UTF8)
    return Table(str(path), header, rows, separator, plain)


def _from_workbook(path: Path, data: bytes, keys: set[str], name: str | None) -> Table:
    name, sheet = _read_sheet(path, data, keys, name)
    fill_down(sheet.lines, sheet.merged)
    (top, header), lines = _below_header(path, sheet.lines, keys)
    places = [place for place, title in enumerate(header) if column_key(title) in keys]
    for place in places:
        if any(place in columns for columns in sheet.hidden_columns):
            _logger.warning("The column %s of %s is hidden. The script needs it, so it is read.", header[place], path)
    table = Table(str(path), header, [], sheet=name)
    below = [line for line in _below_merged_header(table, top, lines, sheet, places) if not _is_blank(line[1], places)]
    totals = []
    for number, cells in below:
        is_summary = number in sheet.summary_rows and not has_gaps(header, [sheet.summary_rows[number]])
        if number in sheet.hidden_rows:
            table.hidden.append((number, cells))
        elif number in sheet.total_rows or (is_summary and (label_place(cells) is not None or has_gaps(cells, places))):
            totals.append(number)
        elif is_summary:
            raise UsageError(
                f"{table.locate(number, sheet.summary_rows[number])} sums up its column, so its row may be no data. "
                "Delete the row, or replace the formula by its value."
            )
        elif places and all(place < len(cells) and isinstance(cells[place], Repeated) for place in places):
            raise UsageError(
                f"{table.locate(number, places[0])} is merged with the row above, as is all that the script takes from "
                "its row. Delete the row, or unmerge the cells to enter it twice."
            )
        else:
            table.lines.append((number, cells))
    mark_spans(header, table.lines, sheet.merged)
    _report_left_out(path, "hidden or filtered out", [number for number, _ in table.hidden])
    _report_left_out(path, "totals", totals)
    return table


def _below_merged_header(table: Table, top: int, lines: list[Line], sheet: Sheet, places: list[int]) -> list[Line]:
    """Return the lines without those into which the name of a wanted column is merged."""
    titles = (area for area in sheet.merged if area.top <= top <= area.bottom and area.left in places)
    bottom = max((area.bottom for area in titles), default=top)
    for number, cells in takewhile(lambda line: line[0] <= bottom, lines):
        for place in places:
            if not has_gaps(cells, [place]) and not isinstance(cells[place], Repeated):
                raise UsageError(
                    f"{table.locate(number, place)} is beside a merged header, and could be a part of it or data. "
                    "Unmerge the header, and give it one row."
                )
    return [line for line in lines if line[0] > bottom]


def _read_sheet(path: Path, data: bytes, keys: set[str], name: str | None) -> tuple[str, Sheet]:
    from handrail.rpa.rows.xlsx import Workbook  # openpyxl is slow to import

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in archive.infolist()) > 4 * LARGEST_FILE:
            raise UsageError(f"{path} unpacks to more than {4 * LARGEST_FILE // 2**20} MiB. Split it.")
        book = Workbook(archive)
        if not name:
            heads = {title: book.sheet(title, HEADER_WITHIN).lines for title in book.visible_names}
            name = _best_sheet(path, heads, keys)
        if name not in book.names:
            raise UsageError(f"{path} has no sheet {name}. It has {', '.join(book.names)}.")
        sheet = book.sheet(name, MOST_ROWS + HEADER_WITHIN + 1)
    except UsageError:
        raise
    except (*_DAMAGE, TypeError, ValueError):
        raise UsageError(f"{path} is not an XLSX workbook, or is damaged. Save it as XLSX or CSV.") from None
    if len(sheet.lines) > MOST_ROWS + HEADER_WITHIN:
        raise UsageError(f"{path} has more than {MOST_ROWS:,} rows. Split it.")
    return name, sheet


def _best_sheet(path: Path, heads: dict[str, list[Line]], keys: set[str]) -> str:
    fits = {name: _header_place(head, keys)[0] for name, head in heads.items() if head}
    if not fits:
        raise UsageError(f"{path} is empty.")
    most = max(fits.values())
    best = [name for name, fit in fits.items() if fit == most]
    if len(best) > 1 and most:
        raise UsageError(f"The sheets {' and '.join(best)} of {path} have the same columns. Choose one with --sheet.")
    return best[0]


def _is_blank(cells: list[str], places: list[int]) -> bool:
    """Whether a row holds only formulas with no value, in columns that are not entered."""
    return all(
        isinstance(cell, Unreadable) and cell.problem == UNCALCULATED and place not in places
        for place, cell in enumerate(cells)
        if cell
    )


def _report_left_out(path: Path, reason: str, numbers: list[int]) -> None:
    if numbers:
        more = f" and {len(numbers) - 10:,} more" if len(numbers) > 10 else ""
        listed = f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:10]))}{more}"
        _logger.warning("Left out of %s as %s: %s of the sheet.", path, reason, listed)


def _header_place(head: list[Line], keys: set[str]) -> tuple[int, int]:
    """How many wanted columns the likeliest header names, and its place. With none, it is the first widest row."""
    scores = [(len(keys & set(map(column_key, cells))), sum(map(bool, cells))) for _, cells in head]
    best = max(scores, default=(0, 0))
    if best[0] == len(keys) > 1:  # a later row cannot be a better header just for being wider
        best = next(score for score in scores if score[0] == best[0])
    return best[0], scores.index(best) if scores else 0


def _below_header(path: Path, lines: Iterable[Line], keys: set[str]) -> tuple[Line, list[Line]]:
    filled = list(islice((line for line in lines if any(line[1])), MOST_ROWS + HEADER_WITHIN + 1))
    if not filled:
        raise UsageError(f"{path} is empty.")
    place = _header_place(filled[:HEADER_WITHIN], keys)[1]
    header = filled[place][1]
    rows = [line for line in filled[place + 1 :] if line[1] != header]  # exports repeat it on each page
    if len(rows) > MOST_ROWS:
        raise UsageError(f"{path} has more than {MOST_ROWS:,} rows. Split it.")
    return filled[place], rows
