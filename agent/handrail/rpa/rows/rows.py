"""Turns a table into rows: one plain value for each variable, all checked, and the key that the ledger knows."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, NoReturn

import orjson

from handrail.rpa.options import DataOptions
from handrail.rpa.rows.cells import Repeated, Stored, Unreadable, unmerged
from handrail.rpa.rows.quantities import read_quantity
from handrail.rpa.rows.tables import Table, column_key
from handrail.rpa.rows.totals import likely_total
from handrail.rpa.script.model import Script
from handrail.rpa.script.parsing import read_boolean, read_date
from handrail_sandbox.errors import UsageError

LONGEST_VALUE = 100_000
_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!|NV|WERT!|BEZUG!|#{4,})")
_SCIENTIFIC = re.compile(r"\d(?:[.,](?P<decimals>\d+))?E\+(?P<exponent>\d\d)")


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    """From 1, among the rows of data."""
    key: str
    values: dict[str, str] = field(compare=False)
    identity: tuple[object, ...] = ()
    """The values in one spelling, in the order of their names."""
    is_recorded: bool = False
    """The recording entered these values."""

    @property
    def cells(self) -> str:
        """A short digest of each value. The ledger can tell what was edited, and holds none of the data."""
        return " ".join(hashlib.sha256(orjson.dumps(value)).hexdigest()[:8] for value in self.identity)


@dataclass(frozen=True)
class _Column:
    table: Table
    name: str
    cells: list[str]
    place: int | None = None
    """None for a constant."""

    def refuse(self, index: int, problem: str) -> NoReturn:
        where = f"{self.table.locate(self.table.lines[index][0], self.place)} (row {index + 1})"
        raise UsageError(f"{where}, column {self.name}: {self.cells[index][:80]!r} {problem}. No row was run.")


def make_rows(
    table: Table, script: Script, constants: Mapping[str, str], options: DataOptions, scope: str, files: Sequence[Path]
) -> list[Row]:
    """`scope` is what, besides its values, makes a row the same row again."""
    if not table.lines:
        raise UsageError(f"{table.source} has a header and no rows{' that are shown' * bool(table.hidden)}.")
    columns = _columns(table, [*script.variables, *filter(None, [options.key])], constants)
    _refuse_totals(table, [column.place for column in columns.values() if column.place is not None])
    _refuse_hidden_twins(table, [columns[options.key]] if options.key else list(columns.values()))
    for name, column in columns.items():
        _refuse_damage(column, script.variables.get(name, "text"))
    values = {name: _plain(columns[name], kind, script, options, files) for name, kind in script.variables.items()}
    identities = [_identities(columns[name], values[name], script.variables[name]) for name in sorted(values)]
    by_values = _keys([script.id, scope], identities, len(table.lines))
    keys = _keys([script.id, scope], [_unique(columns[options.key])], len(table.lines)) if options.key else by_values
    return [
        Row(
            number=index + 1,
            key=key,
            values={name: cells[index] for name, cells in values.items()},
            identity=tuple(column[index] for column in identities),
            is_recorded=by_values[index] == script.recorded,
        )
        for index, key in enumerate(keys)
    ]


def _keys(scope: list[str], identities: Sequence[Sequence[object]], count: int) -> list[str]:
    keys, seen = [], Counter[bytes]()
    for index in range(count):
        identity = orjson.dumps([*scope, *(column[index] for column in identities)])
        digest = hashlib.sha256(identity).digest()  # orjson's bytes keep a buffer of several kilobytes each
        seen[digest] += 1
        keys.append(hashlib.sha256(b"%s %d" % (identity, seen[digest])).hexdigest()[:24])
    return keys


def _unique(column: _Column) -> list[str]:
    """Return the cells of the --key column, each of which must tell its row from every other."""
    first: dict[str, int] = {}
    for index, cell in enumerate(column.cells):
        if not cell:
            column.refuse(index, "is empty, and it is the --key")
        if (twin := first.setdefault(unicodedata.normalize("NFC", str(cell)), index)) != index:
            column.refuse(index, f"is in row {twin + 1} too, and it is the --key")
    return list(first)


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
        cells = [_cell(cells, places[0]) for _, cells in table.lines]
        columns[name] = _Column(table, table.header[places[0]], cells, places[0])
        for index, (_, line) in enumerate(table.lines):
            if table.separator and places[0] >= len(line):
                columns[name].refuse(index, f"is missing: the row has {len(line)} of {len(keys)} cells")
    return columns


def _cell(cells: list[str], place: int) -> str:
    return unmerged(cells[place]) if place < len(cells) else ""


def _refuse_totals(table: Table, places: list[int]) -> None:
    if table.is_file and (found := likely_total(table.lines, places)):
        where = table.locate(table.lines[found[0]][0], found[1])
        raise UsageError(
            f"{where} looks like a row of totals, not data. Remove it. If it is data, enter it alone with --var."
        )


def _refuse_hidden_twins(table: Table, columns: list[_Column]) -> None:
    """A key counts the equal rows above, so a row below a hidden twin would change its key with the filter."""
    places = [column.place for column in columns if column.place is not None]
    hidden = {tuple(_cell(cells, place) for place in places): number for number, cells in reversed(table.hidden)}
    for number, cells in table.lines if hidden and places else ():
        if (twin := hidden.get(tuple(_cell(cells, place) for place in places), number)) < number:
            raise UsageError(
                f"{table.locate(number, places[0])}: its row cannot be told from the hidden row {twin}. "
                "Show that row, or give --key with a column in which they differ."
            )


def _refuse_damage(column: _Column, kind: str) -> None:
    """Refuse a cell that a spreadsheet has spoiled, or that does not say which value it has."""
    if column.place is None or not column.table.is_file:
        return
    for index, cell in enumerate(column.cells):
        if isinstance(cell, Unreadable):
            column.refuse(index, cell.problem)
        if isinstance(cell, Stored) and kind == "text" and cell.text_problem:
            column.refuse(index, cell.text_problem)
        if _ERROR.fullmatch(cell):
            column.refuse(index, "is a spreadsheet's error. Put it right, and save the file again")
        if _has_lost_digits(cell, kind):
            column.refuse(index, "is a long number that a spreadsheet has rounded. Export it again, as text")
        if kind == "number" and cell and isinstance(column.table.lines[index][1][column.place], Repeated):
            column.refuse(index, "is merged over several rows, and may be meant for each or for all. Unmerge it")


def _has_lost_digits(cell: str, kind: str) -> bool:
    """Excel writes a number of 12 digits or more as 4.00638E+12, and a shorter one too in a narrow column."""
    found = _SCIENTIFIC.fullmatch(cell)
    least = 11 if kind == "number" else 7
    return bool(found and int(found["exponent"]) >= max(least, len(found["decimals"] or "") + 1))


def _plain(column: _Column, kind: str, script: Script, options: DataOptions, files: Sequence[Path]) -> list[str]:
    for index, cell in enumerate(column.cells):
        if len(cell) > LONGEST_VALUE:
            column.refuse(index, f"is longer than {LONGEST_VALUE:,} characters")
        if script.screen == "desktop" and re.search(r"[\x00-\x1f]", cell):
            column.refuse(index, "holds a tab or a line break, which a desktop would take as a key")
    if kind.startswith("date"):
        return _settled(column, read_date, options.date_order, kind[5:], "a date", "--date-order dmy or mdy")
    if kind == "number":
        return _numbers(column, options.decimal)
    if kind == "boolean":
        flags = list(map(read_boolean, column.cells))
        if None in flags:
            column.refuse(flags.index(None), "is not yes or no")
        return ["yes" if flag else "no" for flag in flags]
    if kind == "file":
        return [_file(column, index, files, options.upload_dir) for index in range(len(column.cells))]
    return [
        cell.shown if isinstance(cell, Stored) else cell.replace("\r\n", "\n").replace("\r", "\n")
        for cell in column.cells
    ]


def _numbers(column: _Column, decimal: str | None) -> list[str]:
    """A percentage is the number before its sign. A number that a workbook stores has no decimal mark to settle."""
    written = replace(column, cells=["" if isinstance(cell, Stored) and cell.number else cell for cell in column.cells])
    # Where commas separate the cells, or there is no file, a dot is a decimal point.
    usual = "." if column.table.separator in ("", ",") and not any("," in cell for cell in written.cells) else ""
    read = _settled(written, read_quantity, decimal, usual, "a number", "--decimal . or --decimal ,")
    numbers = [number or getattr(cell, "number", "") for number, cell in zip(read, column.cells, strict=True)]
    if any("%" in cell for cell in column.cells):
        for index, (cell, number) in enumerate(zip(column.cells, numbers, strict=True)):
            if number and "%" not in cell and 0 < abs(Decimal(number)) < 1:
                column.refuse(index, "is among percentages, and could be a fraction of 1 or of 100. Write it with %")
    return numbers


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


def _identities(column: _Column, values: list[str], kind: str) -> list[str]:
    """The same value however it was saved: 42.5 is 42.50, and a file is its name wherever the folder is."""
    if kind == "number":
        return [value and f"{Decimal(value).normalize():f}" for value in values]
    if kind == "text":  # 7.50% is 7.5%, and 9:30 is 09:30:00
        pairs = zip(column.cells, values, strict=True)
        values = [str(cell) if isinstance(cell, Stored) else value for cell, value in pairs]
    return [unicodedata.normalize("NFC", Path(value).name if kind == "file" else value) for value in values]
