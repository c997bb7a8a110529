"""Gives a merged cell's value to each row that it spans, and marks the cells that span several columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter

from handrail.rpa.rows.cells import Area, Line, Repeated, unreadable


def fill_down(lines: list[Line], merged: list[Area]) -> None:
    for area in merged:
        covered = _covered(lines, area)
        number, first = next(covered, (0, []))
        if number != area.top or area.left >= len(first) or not first[area.left]:
            continue
        repeated = Repeated(first[area.left])
        repeated.original = first[area.left]
        for _, cells in covered:
            cells += [""] * (area.left + 1 - len(cells))
            cells[area.left] = repeated


def mark_spans(header: list[str], lines: list[Line], merged: list[Area]) -> None:
    """A value under two column names belongs to either, or is a heading or a note."""
    for area in merged:
        named = [place for place in range(area.left, min(area.right + 1, len(header))) if header[place]]
        if not named or named == [area.left]:
            continue
        for _, cells in _covered(lines, area):
            if area.left < len(cells) and (text := cells[area.left]):
                cells += [""] * (named[-1] + 1 - len(cells))
                for place in named:
                    problem = "is merged across columns. Unmerge it, or delete the row if it is no data"
                    cells[place] = unreadable(text if place == area.left else "", problem)


def _covered(lines: list[Line], area: Area) -> Iterator[Line]:
    start, end = bisect_left(lines, area.top, key=itemgetter(0)), bisect_right(lines, area.bottom, key=itemgetter(0))
    return iter(lines[start:end])
