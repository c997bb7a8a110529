"""The rows of a batch, from a file, from dicts or from variables alone."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path

from handrail.rpa.job import Job
from handrail.rpa.rows.earlier_results import restore_input, spell_out_numbers
from handrail.rpa.rows.rows import Row, make_rows
from handrail.rpa.rows.tables import Table, column_key, read_table
from handrail_sandbox.errors import UsageError

Data = str | Path | Iterable[Mapping[str, object]]


def read_rows(job: Job, data: Data | None, variables: Mapping[str, object]) -> tuple[Table, list[Row]]:
    """Beside `data`, a variable is a constant for every row."""
    constants = _constants(job, variables, has_data=data is not None)
    table = _table(job, data, constants)
    rows = make_rows(table, job.script, {} if data is None else constants, job.replay, job.scope, job.files)
    numbers = [name for name, kind in job.script.variables.items() if kind == "number" and name != job.replay.key]
    spell_out_numbers(table, numbers, job.replay.decimal)
    return table, rows


def _constants(job: Job, variables: Mapping[str, object], *, has_data: bool) -> dict[str, str]:
    known = {column_key(name): name for name in (*job.script.variables, *filter(None, [job.replay.key]))}
    for name in variables:
        if column_key(name) not in known:
            raise UsageError(f"The script has no variable {name}. It has: {', '.join(known.values()) or 'none'}.")
    constants = {known[column_key(name)]: _text(value) for name, value in variables.items()}
    for name in known.values():
        if name not in constants and not has_data:
            raise UsageError(f"The variable {name} has no value. Give --var {name}=VALUE, or --data with that column.")
    return constants


def _table(job: Job, data: Data | None, constants: Mapping[str, str]) -> Table:
    if isinstance(data, str | Path):
        wanted = {*job.script.variables, *filter(None, [job.replay.key])} - constants.keys()
        table = read_table(Path(data), wanted, sheet=job.replay.sheet, encoding=job.replay.encoding)
        return restore_input(table, wanted, job.script.extracts)
    records = [constants] if data is None else list(data)
    header = list(dict.fromkeys(chain.from_iterable(records)))
    for number, record in enumerate(records, 1):
        for name in header if len(record) < len(header) else ():
            if name not in record:
                raise UsageError(f"Row {number} of the data has no {name}. Give it an empty text if that is meant.")
    lines = [(number, [_text(record[name]) for name in header]) for number, record in enumerate(records, 1)]
    return Table("--var" if data is None else "the data", header, lines)


def _text(value: object) -> str:
    return "" if value is None else str(value)
