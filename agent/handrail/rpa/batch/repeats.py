"""Finds the rows that are new to the ledger only because their key has changed, and that would be entered twice."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import orjson

from handrail.rpa.batch.ledger import Entered, Keying
from handrail.rpa.job import Job
from handrail.rpa.rows.rows import Row
from handrail.rpa.script import steps

FEWEST_CELLS = 2
"""With fewer cells, an edited row has nothing left by which to know it."""


def keying_of(job: Job) -> Keying:
    """Two scripts do the same job if they send the same variables to the same addresses."""
    saves = {save.request for step in job.script.steps if isinstance(step, steps.Acting) for save in step.save}
    same_job = orjson.dumps([job.scope, sorted(job.script.variables), sorted(saves)])
    return Keying(hashlib.sha256(same_job).hexdigest()[:16], job.script.id, job.replay.key or "")


def find_repeats(keying: Keying, rows: Sequence[Row], entered: Sequence[Entered]) -> dict[Row, str]:
    """Return each row that looks like an entered one that is no longer in the data, with the reason."""
    keys = {row.key for row in rows}
    gone = [one for one in entered if one.key not in keys]
    if not gone:
        return {}
    known = {one.key for one in entered}
    new = {row: row.cells for row in rows if row.key not in known and row.values}
    rekeyed, repeats = Counter(one.cells for one in gone if one.keying != keying), {}
    for row, cells in new.items():
        if rekeyed[cells]:
            rekeyed[cells] -= 1
            repeats[row] = "was entered by another recording, or under another --key"
    # Other data may resemble the last by chance. It is the same data if an entered row is still in it.
    last = [one for one in entered if one.keying == keying and one.number]
    if not keying.column and any(one.key in keys for one in last):
        repeats = _edits(new, [one for one in last if one.key not in keys]) | repeats
    return dict(sorted(repeats.items(), key=lambda pair: pair[0].number))


def _edits(new: dict[Row, str], gone: Sequence[Entered]) -> dict[Row, str]:
    alike: defaultdict[str, list[Entered]] = defaultdict(list)
    for one in gone:
        for rest in _without_one(one.cells):
            alike[rest].append(one)
    edits, taken = {}, set[str]()
    for row, cells in new.items():
        if old := next((one for rest in _without_one(cells) for one in alike[rest] if one.key not in taken), None):
            taken.add(old.key)
            edits[row] = f"differs in one cell from what was row {old.number}, which was entered"
    return edits


def _without_one(cells: str) -> Iterator[str]:
    each = cells.split()
    for place in range(len(each) if len(each) >= FEWEST_CELLS else 0):
        yield " ".join([*each[:place], "*", *each[place + 1 :]])
