"""Reads the sheets of an XLSX file, transitional or strict, in one pass each.

openpyxl gives hidden rows and merged cells only with the whole workbook in memory, and cannot open strict files. It
supplies the built-in formats, the dates and the cell names here.
"""

import contextlib
import posixpath
import re
import zipfile
from collections.abc import Iterator
from datetime import date, datetime, time
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.cell import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from handrail.rpa.rows.cells import UNCALCULATED, Area, Sheet, stored_cell, unreadable
from handrail.rpa.rows.number_formats import format_text

LONGEST_CELL = 32_767
_TRUE = ("1", "true")
_FORMATS = {
    **BUILTIN_FORMATS,
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),  # East Asian dates
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    44: BUILTIN_FORMATS[43],  # openpyxl's lacks its semicolons
}
_SUMMARY = re.compile(
    r"\+?(?:ROUND\()?(?:SUM|SUBTOTAL|AVERAGE|COUNTA?)\((?:\d+,)?([A-Z]+)(\d+):\1(\d+)\)(?:,\d\))?", re.IGNORECASE
)


class Workbook:
    """An open XLSX file. A damaged one raises the errors of `zipfile` and the XML parser, or a built-in one."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        (main,) = self._related("", "officeDocument").values()
        book, parts = self._tree(main), self._related(main, "worksheet")
        self._parts: dict[str, str] = {}
        self.visible_names: list[str] = []
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            if part := parts.get(next((value for key, value in sheet.items() if key.endswith("}id")), "")):
                self._parts[sheet.attrib["name"]] = part
                self.visible_names += [sheet.attrib["name"]] * (sheet.get("state", "visible") == "visible")
        self.names = list(self._parts)
        is_1904 = any(found.get("date1904") in _TRUE for found in book.iterfind("{*}workbookPr"))
        self._epoch = MAC_EPOCH if is_1904 else WINDOWS_EPOCH
        self._is_stale = any(found.get("fullCalcOnLoad") in _TRUE for found in book.iterfind("{*}calcPr"))
        self._styles = [style for part in self._related(main, "styles").values() for style in self._formats(part)]
        self._strings = [
            _rich_text(item)
            for part in self._related(main, "sharedStrings").values()
            for _, item in self._stream(part, "si")
        ]

    def sheet(self, name: str, most_lines: int) -> Sheet:
        sheet, number = Sheet(), 0
        for tag, element in self._stream(self._parts[name], "col", "row", "mergeCell"):
            if tag == "col":
                if element.get("hidden") in _TRUE:
                    sheet.hidden_columns.append(range(int(element.attrib["min"]) - 1, int(element.attrib["max"])))
                continue
            if tag == "mergeCell":
                sheet.merged.append(_area(element.attrib["ref"]))
                continue
            number = int(float(element.get("r") or number + 1))
            if cells := self._cells(element, number, sheet):
                sheet.lines.append((number, cells))
            if element.get("hidden") in _TRUE or float(element.get("ht") or 1) == 0:
                sheet.hidden_rows.add(number)
            if len(sheet.lines) >= most_lines:
                break
        for table in map(self._tree, self._related(self._parts[name], "table").values()):
            if int(table.get("totalsRowCount") or 0):
                sheet.total_rows.add(_area(table.attrib["ref"]).bottom)
        return sheet

    def _cells(self, row: Element, number: int, sheet: Sheet) -> list[str]:
        cells: list[str] = []
        column, namespace = 0, row.tag.removesuffix("row")
        for cell in row:
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            formula = cell.findtext(f"{namespace}f")
            if formula and _sums_up_column(formula, column, number):
                sheet.summary_rows.setdefault(number, column - 1)
            if text := self._text(cell, namespace, formula):
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        return cells

    def _text(self, cell: Element, namespace: str, formula: str | None) -> str:
        kind, raw, index = cell.get("t") or "n", cell.findtext(f"{namespace}v") or "", int(cell.get("s") or 0)
        style = self._styles[index] if index < len(self._styles) else "General"
        if kind == "inlineStr":
            return _text_cell("".join(map(_rich_text, cell.findall(f"{namespace}is"))), style)
        # Programs that cannot calculate leave a formula's value out, or write 0 and ask for a calculation.
        if formula is not None and kind != "str" and (not raw or (raw == "0" and kind == "n" and self._is_stale)):
            return unreadable(f"={formula}", UNCALCULATED)
        if not raw:
            return ""
        if kind in ("s", "str"):
            return _text_cell(self._strings[int(raw)] if kind == "s" else raw, style)
        if kind == "e":
            return unreadable(raw, "is an error. Put it right, and save the workbook")
        if kind == "b":
            return stored_cell(raw in _TRUE, style)
        return _iso_cell(raw, style) if kind == "d" else self._number_cell(raw, style)

    def _number_cell(self, raw: str, style: str) -> str:
        number = float(raw) if re.search("[.Ee]", raw) else int(raw)
        is_date, is_duration = _date_kind(style)
        if not is_date:
            return stored_cell(number, style)
        with contextlib.suppress(OverflowError, ValueError):
            return stored_cell(from_excel(number, self._epoch, timedelta=is_duration), style)
        return unreadable(raw, "is formatted as a date, and is none. Change its format")

    def _formats(self, part: str) -> list[str]:
        tree = self._tree(part)
        own = tree.iterfind("{*}numFmts/{*}numFmt")
        codes = _FORMATS | {int(found.attrib["numFmtId"]): found.get("formatCode", "") for found in own}
        return [codes.get(int(xf.get("numFmtId") or 0)) or "General" for xf in tree.iterfind("{*}cellXfs/{*}xf")]

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """Return the parts of a kind that a part refers to, by their ids."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = self._tree(listing) if listing in self._names else ()
        targets = {
            link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/").lower()
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        }
        return {key: target for key, target in targets.items() if target in self._names or kind == "worksheet"}

    def _tree(self, part: str) -> Element:
        return fromstring(self._archive.read(self._names[part]))

    def _stream(self, part: str, *tags: str) -> Iterator[tuple[str, Element]]:
        """Yield the elements with these names, and empty each one afterwards."""
        with self._archive.open(self._names[part]) as file:
            for _, element in iterparse(file):
                if (tag := element.tag.rpartition("}")[2]) in tags:
                    yield tag, element
                    element.clear()


def _rich_text(item: Element) -> str:
    """Return a string's text without its phonetic guides."""
    namespace = item.tag[:-2]
    return "".join(part.findtext(f"{namespace}t") or "" for part in (item, *item.findall(f"{namespace}r")))


def _text_cell(raw: str, style: str) -> str:
    if len(raw) == LONGEST_CELL:
        return unreadable(raw, f"was cut off at the {LONGEST_CELL:,} characters that a cell holds. Use a CSV file")
    text = raw.strip()
    if "_x00" in text:
        text = re.sub(r"_x000D_\n?|_x00([01][\dA-F]|5F)_", lambda code: chr(int(code[1] or "A", 16)), text)
    return format_text(text, style) if "@" in style else text


def _iso_cell(raw: str, style: str) -> str:
    value = from_ISO8601(raw)
    if value is None:
        return ""
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time())
    return stored_cell(value, style if _date_kind(style)[0] else "yyyy-mm-dd hh:mm:ss")


@lru_cache(maxsize=1024)
def _date_kind(style: str) -> tuple[bool, bool]:
    return is_date_format(style), is_timedelta_format(style)


def _sums_up_column(formula: str, column: int, row: int) -> bool:
    found = _SUMMARY.fullmatch(formula.replace("$", "").replace(" ", ""))
    return bool(found and found[1].upper() == get_column_letter(column) and not int(found[2]) <= row <= int(found[3]))


def _area(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area(top or 1, bottom or 2**20, (left or 1) - 1, (right or 2**14) - 1)
