"""Turns a table into rows: one plain value for each variable, all checked, and the key that the ledger knows."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, NoReturn

import orjson

from handrail.rpa.options import DataOptions
from handrail.rpa.rows.tables import Broken, Exact, Table, column_key
from handrail.rpa.script.model import Script
from handrail.rpa.script.parsing import read_boolean, read_date, read_number
from handrail_sandbox.errors import UsageError

LONGEST_VALUE = 100_000
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|totale?)\b:?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """From 1, among the rows of data."""
    key: str
    values: dict[str, str]


@dataclass(frozen=True)
class _Column:
    table: Table
    name: str
    cells: list[str]

    def refuse(self, index: int, problem: str) -> NoReturn:
        where = f"{self.table.source}, line {self.table.lines[index][0]} (row {index + 1})"
        raise UsageError(f"{where}, column {self.name}: {self.cells[index][:80]!r} {problem}. No row was run.")


def make_rows(
    table: Table, script: Script, constants: Mapping[str, str], options: DataOptions, scope: str, files: Sequence[Path]
) -> list[Row]:
    """`scope` is what, besides its values, makes a row the same row again."""
    if not table.lines:
        raise UsageError(f"{table.source} has a header and no rows.")
    columns = _columns(table, [*script.variables, *filter(None, [options.key])], constants)
    _refuse_totals(table, [column for name, column in columns.items() if name not in constants])
    values = {name: _plain(columns[name], kind, script, options, files) for name, kind in script.variables.items()}
    if options.key:
        if "" in (keys := columns[options.key].cells):
            columns[options.key].refuse(keys.index(""), "is empty, and it is the --key")
        identities = [[unicodedata.normalize("NFC", key) for key in keys]]
    else:
        identities = [_identities(values[name], script.variables[name]) for name in sorted(values)]
    rows, seen = [], Counter[bytes]()
    for index in range(len(table.lines)):
        identity = orjson.dumps([script.id, scope, *(column[index] for column in identities)])
        digest = hashlib.sha256(identity).digest()  # orjson's bytes keep a buffer of several kilobytes each
        seen[digest] += 1
        key = hashlib.sha256(b"%s %d" % (identity, seen[digest])).hexdigest()[:24]
        rows.append(Row(index + 1, key, {name: column[index] for name, column in values.items()}))
    return rows


def _columns(table: Table, names: list[str], constants: Mapping[str, str]) -> dict[str, _Column]:
    keys, columns = list(map(column_key, table.header)), {}
    for name in names:
        places = [place for place, key in enumerate(keys) if key == column_key(name)]
        if name in constants and not places:
            columns[name] = _Column(table, name, [constants[name]] * len(table.lines))
            continue
        if not places:
            found = ", ".join(filter(None, table.header))[:1000] or "none"
            raise UsageError(
                f"{table.source} has no column {name}. Found: {found}. Add it, or give --var {name}=VALUE."
            )
        if len(places) > 1 or name in constants:
            raise UsageError(f"{name} is given twice, in the columns of {table.source} or by --var. Keep one.")
        cells = [cells[places[0]] if places[0] < len(cells) else "" for _, cells in table.lines]
        columns[name] = _Column(table, table.header[places[0]], cells)
        for index, (_, line) in enumerate(table.lines):
            if table.separator and places[0] >= len(line):
                columns[name].refuse(index, f"is missing: the row has {len(line)} of {len(keys)} cells")
    return columns


def _refuse_totals(table: Table, columns: list[_Column]) -> None:
    number, cells = table.lines[-1]
    says_total = _TOTAL.fullmatch(next(filter(None, cells), ""))
    has_gaps = not all(column.cells[-1] for column in columns)
    if says_total and has_gaps and len(table.lines) > 1:
        raise UsageError(f"{table.source}, line {number} looks like a row of totals, not data. Remove it.")


def _plain(column: _Column, kind: str, script: Script, options: DataOptions, files: Sequence[Path]) -> list[str]:
    for index, cell in enumerate(column.cells):
        if isinstance(cell, Broken):
            column.refuse(index, "is all that the workbook holds. Open it, put that right and save it")
        if len(cell) > LONGEST_VALUE:
            column.refuse(index, f"is longer than {LONGEST_VALUE:,} characters")
        if script.screen == "desktop" and re.search(r"[\x00-\x1f]", cell):
            column.refuse(index, "holds a tab or a line break, which a desktop would take as a key")
    if kind.startswith("date"):
        return _settled(column, read_date, options.date_order, kind[5:], "a date", "--date-order dmy or mdy")
    if kind == "number":
        # Where commas separate the cells, or there is no file, a dot is a decimal point.
        usual = "." if column.table.separator in ("", ",") and not any("," in cell for cell in column.cells) else ""
        return _settled(column, _read_number, options.decimal, usual, "a number", "--decimal . or --decimal ,")
    if kind == "boolean":
        flags = list(map(read_boolean, column.cells))
        if None in flags:
            column.refuse(flags.index(None), "is not yes or no")
        return ["yes" if flag else "no" for flag in flags]
    if kind == "file":
        return [_file(column, index, files, options.upload_dir) for index in range(len(column.cells))]
    return [str(cell).replace("\r\n", "\n").replace("\r", "\n") for cell in column.cells]


def _read_number(cell: str) -> Mapping[Any, str]:
    is_stored_number = isinstance(cell, Exact) and " " not in cell and "-" not in cell[1:]  # not as 00000-0000
    return dict.fromkeys(".,", str(cell)) if is_stored_number else read_number(cell)


def _settled(
    column: _Column, read: Callable[[str], Mapping[Any, object]], given: str | None, usual: str, what: str, flag: str
) -> list[str]:
    """A cell with two meanings takes the convention that the column's other cells prove."""
    meanings = {cell: read(cell) for cell in set(column.cells) if cell}
    proven = {next(iter(found)) for found in meanings.values() if len(found) == 1}
    convention = given or usual
    if proven and not given:
        convention = proven.pop() if len(proven) == 1 else ""
    plain = {"": ""}
    for index, cell in enumerate(column.cells):
        if cell in plain:
            continue
        found = meanings[cell]
        if not found or (given and given not in found):
            column.refuse(index, f"is not {what}")
        choices = {str(found[convention])} if convention in found else set(map(str, found.values()))
        if len(choices) > 1:
            column.refuse(index, f"could be {' or '.join(sorted(choices))}. Say which with {flag}")
        plain[cell] = choices.pop()
    return [plain[cell] for cell in column.cells]


def _file(column: _Column, index: int, files: Sequence[Path], folder: Path | None) -> str:
    """A cell can name only a file that the user has offered."""
    if not (cell := column.cells[index]):
        return ""
    listed = {file for file in files if cell in (file.name, str(file)) or Path(cell).absolute() == file}
    if len(listed) == 1:
        return str(listed.pop())
    path = (folder / cell).resolve() if folder and "\0" not in cell else None
    if not (folder and path and path.is_relative_to(folder.resolve()) and path.is_file()):
        column.refuse(index, "is not one of the --upload files, nor a file in --upload-dir")
    return str(path)


def _identities(values: list[str], kind: str) -> list[str]:
    """The same value however it was saved: 42.5 is 42.50, and a file is its name wherever the folder is."""
    if kind == "number":
        return [value and f"{Decimal(value).normalize():f}" for value in values]
    return [unicodedata.normalize("NFC", Path(value).name if kind == "file" else value) for value in values]
