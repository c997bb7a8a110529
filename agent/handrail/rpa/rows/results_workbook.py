"""Writes results as an XLSX workbook, in which no text can become a formula."""

import io
import re
from collections.abc import Iterable
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from handrail.rpa.rows.cells import Stored
from handrail.rpa.rows.earlier_results import escape_formula


def workbook_bytes(title: str, lines: Iterable[list[str]]) -> bytes:
    book = Workbook(write_only=True)
    sheet = book.create_sheet(re.sub(r"[\\*?:/\[\]]", " ", title)[:31])
    sheet.freeze_panes = "A2"
    for cells in lines:
        sheet.append([_cell(sheet, text) if text else None for text in cells])
    book.save(file := io.BytesIO())
    return file.getvalue()


def _cell(sheet: Any, text: str) -> Any:
    if isinstance(text, Stored):
        cell = WriteOnlyCell(sheet)
        cell.value, cell.number_format = text.value, text.style
        return cell
    if text.startswith("'"):  # reading the results takes one off
        text = escape_formula(text)
    text = re.sub("[\ud800-\udfff\ufffe\uffff]", "\ufffd", re.sub(r"\r\n?", "\n", text))
    # XML has no control characters, so XLSX writes them as _x001B_.
    text = re.sub(r"[\x00-\x08\x0b-\x1f]|_(?=x[\dA-Fa-f]{4}_)", lambda found: f"_x{ord(found[0]):04X}_", text)
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.number_format = "s", "@"
    return cell
