"""Makes a results file read back as the rows that it was written for, so that they keep their keys."""

import re
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal

from handrail.rpa.rows.cells import Stored, unmerged, with_text
from handrail.rpa.rows.outcomes import STATUSES
from handrail.rpa.rows.quantities import read_quantity
from handrail.rpa.rows.tables import Table, column_key

RESULT_COLUMNS = ("status", "error")
INPUT_PREFIX = "input_"
"""Goes before the name of an input's column that the results have too."""
_FORMULA = re.compile(r"'*\s*[=+@-]")


def escape_formula(cell: str) -> str:
    """Put `'` before a cell that a spreadsheet would run, or that looks escaped already. `-1.50` is neither."""
    return f"'{cell}" if _FORMULA.match(cell) and not re.fullmatch(r"-[\d.,]+", cell) else cell


def _unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def spell_out_numbers(table: Table, names: Collection[str], decimal: str | None) -> None:
    """Change the text of a workbook's numbers, in the columns `names`, where CSV results would not give them back.

    `12.5 kg` would be no number there, and `1.234` would be a thousand beside decimal commas.
    """
    keys = set(map(column_key, names)) if table.sheet else set()
    for place in (place for place, name in enumerate(table.header) if column_key(name) in keys):
        lines = [cells for _, cells in table.lines if place < len(cells)]
        has_commas = decimal == "," or any("," in cells[place] for cells in lines)
        for cells in lines:
            cell = unmerged(cells[place])
            if isinstance(cell, Stored) and cell.number and (has_commas or cell != cell.number):
                if has_commas and len(set(read_quantity(cell.number).values())) > 1:
                    cells[place] = with_text(cell, f"{cell.number}0")
                elif Decimal(read_quantity(cell).get(".", "NaN")) != Decimal(cell.number):
                    cells[place] = with_text(cell, cell.number)


def restore_input(table: Table, wanted: Collection[str], extracts: Collection[str]) -> Table:
    """Return the table without the results of an earlier run, if it has them.

    `extracts` are the columns that this run will write again. One that is `wanted` as a variable stays.
    """
    header = table.header
    starts = [place for place in range(len(header)) if tuple(header[place : place + 2]) == RESULT_COLUMNS]
    if not starts or not any(cells[starts[-1]] in STATUSES for _, cells in table.lines if starts[-1] < len(cells)):
        return table
    start = starts[-1]
    renamed = {INPUT_PREFIX + name: name for name in header[start:]}
    names = [renamed.get(name, name) for name in header[:start]]
    rewritten = set(map(column_key, [*RESULT_COLUMNS, *extracts])) - set(map(column_key, wanted))
    dropped = rewritten | set(map(column_key, names))
    places = [place for place, name in enumerate(header) if place < start or column_key(name) not in dropped]

    def restored(cells: list[str]) -> list[str]:
        return [_unescape_formula(cells[place]) for place in places if place < len(cells)]

    return replace(
        table,
        header=restored([*names, *header[start:]]),
        lines=[(number, restored(cells)) for number, cells in table.lines],
        hidden=[(number, restored(cells)) for number, cells in table.hidden],
    )
