"""Tells rows of totals from rows of data. A name alone proves nothing: Total is also a company."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from handrail.rpa.rows.cells import Line, Repeated, Stored
from handrail.rpa.rows.quantities import read_quantity

_WORDS = (
    r"(?:grand |sub[- ]?|sous-)?tota(?:l|ls|le|les|al|ux|lt)|sum|(?:zwischen|gesamt|end)?summe|(?:gesamt)?ergebnis"
    r"|(?:ins)?gesamt(?:betrag)?|summa|suma|somme|soma|i alt|razem|celkem|összesen|yhteensä|toplam|итого|всего"
    r"|[合小总総][計计]|합계"
)
_LABEL = re.compile(rf"(?:{_WORDS})\s?:?", re.IGNORECASE)
_IN_LABEL = re.compile(rf"^(?:{_WORDS})\b|\b(?:{_WORDS})\s?:?$", re.IGNORECASE)
LONGEST_LABEL = 80
ROUNDING = Decimal("0.011")


def label_place(cells: Sequence[str]) -> int | None:
    """Return the place of a row's first cell with a letter, if it is a label such as "Total" or "North total"."""
    for place, cell in enumerate(cells):
        if not isinstance(cell, Stored | Repeated) and any(map(str.isalpha, cell)):
            return place if len(cell) <= LONGEST_LABEL and _IN_LABEL.search(cell) else None
    return None


def has_gaps(cells: Sequence[str], places: Sequence[int]) -> bool:
    return not all(place < len(cells) and cells[place] for place in places)


def likely_total(lines: Sequence[Line], places: Sequence[int]) -> tuple[int, int] | None:
    """Return the index of the first row that seems to hold totals, and the place of the cell that suggests it.

    `places` are the columns that are entered.
    """
    if len(lines) < 2:
        return None
    labels = {index: place for index, (_, cells) in enumerate(lines) if (place := label_place(cells)) is not None}
    exact = {index for index, place in labels.items() if _LABEL.fullmatch(lines[index][1][place])}
    last, last_cells = len(lines) - 1, lines[-1][1]
    if has_gaps(last_cells, places) and all(_numbers(cell) for cell in last_cells if cell) and any(last_cells):
        labels[last] = next(place for place, cell in enumerate(last_cells) if cell)
    if not labels:
        return None
    others = [cells for index, (_, cells) in enumerate(lines) if index not in labels]
    filled = Counter(place for cells in others for place, cell in enumerate(cells) if cell)
    always = [place for place, count in filled.items() if count == len(others)]
    required = [place for place in places if place in always]
    amounts = {
        index: [place for place, cell in enumerate(lines[index][1]) if place >= start and _numbers(cell)]
        for index, start in labels.items()
    }
    sums = {place: _sums(lines, place, labels, exact) for place in set().union(*amounts.values())}
    for index, place in labels.items():
        cells, matches = lines[index][1], [index in sums[amount] for amount in amounts[index]]
        if index in exact and has_gaps(cells, places if index == last else required):
            return index, place
        if any(matches) and (all(matches) or has_gaps(cells, always) or (index in exact and index > 1)):
            return index, place
    return None


def _sums(lines: Sequence[Line], place: int, labels: dict[int, int], exact: set[int]) -> set[int]:
    """Return the labelled rows whose number in a column is the sum of the rows above, or of all the others."""
    found = set()
    column = [_numbers(cells[place]) if place < len(cells) else {} for _, cells in lines]
    for mark in ".,":
        numbers = [Decimal(meanings.get(mark, 0)) for meanings in column]
        everything, above, group, size = sum(numbers), Decimal(), Decimal(), 0
        for index, number in enumerate(numbers):
            if index not in labels:
                above, group, size = above + number, group + number, size + bool(number)
                continue
            sums = [group, above] if size > 1 or index in exact else []
            sums += [everything - number] if index == 0 and index in exact else []
            if number and any(abs(number - total) < ROUNDING for total in sums):
                found.add(index)
            group, size = Decimal(), 0
    return found


def _numbers(cell: str) -> dict[str, str]:
    if isinstance(cell, Stored):
        return dict.fromkeys(".,", cell.number) if cell.number else {}
    return {str(mark): number for mark, number in read_quantity(cell).items()}
