"""The results of a batch, as CSV or a workbook for people and JUnit for CI."""

import csv
import io
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from handrail.rpa.rows.cells import unmerged
from handrail.rpa.rows.earlier_results import INPUT_PREFIX, RESULT_COLUMNS, escape_formula
from handrail.rpa.rows.outcomes import Outcome
from handrail.rpa.rows.tables import Table
from handrail_sandbox.errors import StorageError, UsageError

_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")


def results_file(path: Path, table: Table, extracts: Sequence[str], outcomes: Sequence[Outcome]) -> bytes:
    """Return the results in the format that the file's name promises."""
    if path.suffix.lower() != ".xlsx":
        return results_csv(table, extracts, outcomes, "\t" if path.suffix.lower() == ".tsv" else ",")
    from handrail.rpa.rows.results_workbook import workbook_bytes  # openpyxl is slow to import

    try:
        return workbook_bytes(table.sheet or "Results", _result_lines(table, extracts, outcomes))
    except OSError as error:  # it is built in a temporary file
        raise _cannot_write(path, error) from None


def results_csv(table: Table, extracts: Sequence[str], outcomes: Sequence[Outcome], separator: str = ",") -> bytes:
    text = io.StringIO()
    lines = _result_lines(table, extracts, outcomes)
    csv.writer(text, delimiter=separator).writerows(map(escape_formula, cells) for cells in lines)
    # Excel needs the byte-order mark to read accents, and other programs are better off without.
    return text.getvalue().encode("utf-8" if table.plain_utf8 or text.getvalue().isascii() else "utf-8-sig", "replace")


def _result_lines(table: Table, extracts: Sequence[str], outcomes: Sequence[Outcome]) -> Iterator[list[str]]:
    """Yield the header and the rows: the input's columns, then ours."""
    ours, width = [*RESULT_COLUMNS, *extracts], len(table.header)
    yield [*(INPUT_PREFIX + name if name in ours else name for name in table.header), *ours]
    for (_, cells), outcome in zip(table.lines, outcomes, strict=True):
        results = [outcome.status, outcome.error, *(outcome.extracted.get(name, "") for name in extracts)]
        yield [*map(unmerged, cells[:width]), *[""] * (width - len(cells)), *results]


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
    """Raise `UsageError` unless each output is a file of its own that can be written."""
    named = list(filter(None, outputs))
    for index, output in enumerate(named):
        if any(_is_same_file(output, path) for path in inputs):
            raise UsageError(f"Writing the results to {output} would replace an input. Choose another name.")
        if any(_is_same_file(output, path) for path in named[:index]):
            raise UsageError(f"--out and --junit are the same file, {output}. Give each its own.")
        if output.suffix.lower() in _OTHER_SPREADSHEETS:
            raise UsageError(f"The results cannot be written as {output.suffix}. Name a .csv or .xlsx file.")
        try:
            _try_writing(output)
        except OSError as error:
            raise UsageError(
                f"The results cannot be written to {output}: {error.strerror}. "
                "Name a file that you may write, in a folder that exists."
            ) from None


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _try_writing(path: Path) -> None:
    """Raise what writing would, and leave the file as it is."""
    if not path.exists():
        target = Path(os.path.realpath(path))
        target.touch(exist_ok=False)
        target.unlink()
    elif not path.is_fifo():  # closing a pipe would end its reader
        os.close(os.open(path, os.O_WRONLY))


def write_output(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise _cannot_write(path, error) from None


def _cannot_write(path: Path, error: OSError) -> StorageError:
    return StorageError(f"Cannot write {path}: {error.strerror}. The ledger has the results: run again.")
