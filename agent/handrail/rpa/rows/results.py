"""The results of a batch, as CSV for people and JUnit for CI."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from handrail.rpa.rows.outcomes import STATUSES, Outcome
from handrail.rpa.rows.tables import Table, column_key
from handrail_sandbox.errors import StorageError, UsageError


def results_csv(table: Table, extracts: Sequence[str], outcomes: Sequence[Outcome]) -> bytes:
    """The input's columns, then ours. If the input is an earlier results file, its old results give way."""
    ours = ["status", "error", *extracts]
    keys, our_keys = list(map(column_key, table.header)), set(map(column_key, ours))
    lines = [cells + [""] * (len(keys) - len(cells)) for _, cells in table.lines]
    was_ours = {"status", "error"} <= set(keys) and all(cells[keys.index("status")] in STATUSES for cells in lines)
    kept = [place for place, key in enumerate(keys) if not (was_ours and key in our_keys)]
    text = io.StringIO()
    writer = csv.writer(text)
    header = [f"input_{name}" if name in ours else name for name in (table.header[place] for place in kept)]
    writer.writerow(map(_as_text, [*header, *ours]))
    for cells, outcome in zip(lines, outcomes, strict=True):
        results = [outcome.status, outcome.error, *(outcome.extracted.get(name, "") for name in extracts)]
        writer.writerow(map(_as_text, [*(cells[place] for place in kept), *results]))
    # Excel needs the byte-order mark to read accents, and other programs are better off without.
    return text.getvalue().encode("utf-8" if table.plain_utf8 or text.getvalue().isascii() else "utf-8-sig", "replace")


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. A plain signed number is none."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[\d.,]+", cell)
    return f"'{cell}" if is_formula else cell


def results_junit(name: str, outcomes: Sequence[Outcome]) -> bytes:
    tags = {"refused": "failure", "failed": "failure", "unknown": "error", "pending": "skipped"}
    found = [tags.get(outcome.status) for outcome in outcomes]
    counts = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    suite = ElementTree.Element("testsuite", name=_xml(name), tests=str(len(outcomes)))
    suite.attrib |= {attribute: str(found.count(tag)) for attribute, tag in counts.items()}
    for number, outcome in enumerate(outcomes, 1):
        case = ElementTree.SubElement(suite, "testcase", classname=_xml(name), name=f"row {number}")
        if outcome.status in tags:
            ElementTree.SubElement(case, tags[outcome.status], message=_xml(outcome.error or outcome.status))
        if outcome.evidence:
            ElementTree.SubElement(case, "system-out").text = _xml(f"[[ATTACHMENT|{outcome.evidence}]]")
    data: bytes = ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True)
    return data


def _xml(text: str) -> str:
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path]) -> None:
    for output in filter(None, outputs):
        if any(output.resolve() == path.resolve() for path in inputs):
            raise UsageError(f"Writing the results to {output} would replace an input. Choose another name.")
        if output.is_dir() or not output.parent.is_dir():
            raise UsageError(f"The results cannot be written to {output}. Name a file in a folder that exists.")


def write_output(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}. The ledger has the results: run again.") from None
