"""A batch: every row checked, then those that are left run, with each outcome in the ledger and the results."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from handrail import events
from handrail.options import StoreOptions
from handrail.result import Stop
from handrail.rpa.crew import Crew, open_crew
from handrail.rpa.job import Job
from handrail.rpa.ledger import Ledger
from handrail.rpa.outcomes import RUNNABLE, Outcome, Taken
from handrail.rpa.results import results_csv, results_junit
from handrail.rpa.rows import Row, make_rows
from handrail.rpa.script_file import load_script
from handrail.rpa.tables import Table, column_key, read_table
from handrail.rpa.worker import Halted
from handrail.run import stored_options
from handrail.runs.journal import Journal, Listener, write_private
from handrail.runs.report import write_report
from handrail_sandbox.errors import HandrailError, StorageError, UsageError

Data = str | Path | Iterable[Mapping[str, object]]
PlayRow = Callable[[Row], Awaitable[Outcome]]


@dataclass(frozen=True)
class BatchResult:
    status: events.Status
    """`completed` when every row is done, or every row of a trial."""
    text: str
    rows: list[Outcome]
    """In the order of the input."""
    results: Path
    healed: Path | None
    """The repaired script, if there is one."""
    steps: int
    """Model turns, which only healing takes."""
    cost_usd: float | None
    run_id: str
    run_dir: Path


async def replay(
    script: str | Path,
    *,
    data: Data | None = None,
    variables: Mapping[str, object] | None = None,
    on_event: Listener | None = None,
    **options: Any,
) -> BatchResult:
    """Run a script for each row of `data`, a file or some dicts, or once for `variables`."""
    return await Batch(Path(script), data, variables or {}, options).run(on_event)


def resolve(script: str | Path, row: int | str, verdict: Literal["done", "retry"], **options: Any) -> None:
    """Say what became of an `unknown` row: its number in the latest input, from 1, or its key."""
    if verdict not in ("done", "retry"):
        raise UsageError("A row is resolved as done or retry.")
    with Ledger(StoreOptions.read(**options).runs_dir) as ledger:
        ledger.resolve(load_script(Path(script)).id, str(row), verdict)


class Batch:
    def __init__(
        self, path: Path, data: Data | None, variables: Mapping[str, object], options: Mapping[str, Any]
    ) -> None:
        """Raises `UsageError` for anything wrong in the script, the options or any row."""
        self._path = path
        self.job = job = Job.read(load_script(path), options)
        constants = _constants(job, variables, has_data=data is not None)
        self._table = _table(job, data, constants)
        self.rows = make_rows(
            self._table, job.script, constants if data is not None else {}, job.replay, job.scope, job.files
        )
        self._repeats = data is None and not job.script.variables
        self._secrets = None if job.replay.temporal else job.secrets()
        if job.replay.heal:
            job.agent.key()
        _check_outputs(job, [path, *([Path(data)] if isinstance(data, str | Path) else [])])
        self.left: list[Row] = []
        self.result: BatchResult | None = None
        self._crew: Crew | None = None
        self._stop: Stop | None = None
        self._bad_in_a_row = 0

    async def run(self, on_event: Listener | None = None) -> BatchResult:
        runs_dir = self.job.agent.runs_dir
        with Ledger(runs_dir) as self._ledger, Journal.create(runs_dir) as self._journal:
            self._ledger.enrol(self.job.script.id, self.rows)
            self._choose_rows()
            self._journal.listeners += [on_event] if on_event else []
            self._record_start()
            try:
                await self._play_all()
            except HandrailError as error:
                self._stop = Stop("error", str(error))
            except asyncio.CancelledError:
                self._stop = Stop("interrupted", "Interrupted. The same command carries on.")
                self._finish()
                raise
            return self._finish()

    def _choose_rows(self) -> None:
        """Untried rows go first, and then those that failed longest ago, so that bad rows cannot block the rest."""
        if self._repeats:  # with nothing to tell one run from the next, each is a new one
            self._ledger.reopen(self.rows[0].key)
        entries = ((self._ledger.entry(row.key), row) for row in self.rows)
        handed_over = self.job.replay.temporal and "temporal"
        order = [
            (entry.changed if entry.outcome.status == "failed" else 0, row.number, row)
            for entry, row in entries
            if entry.outcome.status in RUNNABLE or (entry.outcome.status == "unknown" and entry.owner == handed_over)
        ]
        self.left = [row for *_, row in sorted(order)][: self.job.replay.first]

    async def _play_all(self) -> None:
        if not self.left:
            return
        async with self._players() as (play, lanes):
            queue = iter(self.left)
            tasks = [asyncio.create_task(self._lane(play, queue)) for _ in range(min(lanes, len(self.left)))]
            try:
                await asyncio.gather(*tasks)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)

    @contextlib.asynccontextmanager
    async def _players(self) -> AsyncIterator[tuple[PlayRow, int]]:
        """How a row is played, and how many at a time."""
        self._owner = self._journal.folder.name
        if not self._secrets:
            from handrail.rpa.temporal.submitter import OWNER, open_submitter

            self._owner = OWNER
            async with open_submitter(
                self.job, self._ledger, self._journal, lambda: self._stop is not None
            ) as submitter:
                yield submitter.play, submitter.lanes
            return
        async with open_crew(self.job, self._journal, self._secrets, self._path) as crew:
            self._crew = crew

            async def play(row: Row) -> Outcome:
                async def grant() -> bool:
                    return self._ledger.grant(row.key, self._owner)

                return await crew.play(row.values, grant)

            yield play, self.job.replay.workers

    async def _lane(self, play: PlayRow, queue: Iterator[Row]) -> None:
        """Once the batch is stopping, rows under way still end in order, so that none is left unknown."""
        while not self._stop and (row := next(queue, None)):
            if self._ledger.entry(row.key).outcome.status == "done":
                continue  # another process got there first
            try:
                self._record(row, await play(row))
            except Halted as halted:
                self._stop = self._stop or halted.stop
                self._record(row, halted.outcome)
            except Taken:
                continue
            except HandrailError as error:
                self._stop = self._stop or Stop("error", str(error))

    def _record(self, row: Row, outcome: Outcome) -> None:
        self._ledger.record(row.key, self._owner, outcome) if not self.job.replay.temporal else None
        if outcome.status == "pending" and not outcome.error:
            return
        self._journal.step += 1
        frame = outcome.evidence.removeprefix(f"{self._journal.folder}/")
        values = self._secrets.redact_data(row.values) if self._secrets else row.values
        told = {"status": outcome.status, "error": outcome.error, "extracted": outcome.extracted, "frame": frame}
        self._journal.record(events.RowEnded(row=row.number, values=values, **told))
        self._bad_in_a_row = 0 if outcome.status == "done" else self._bad_in_a_row + 1
        if self._bad_in_a_row >= self.job.replay.stop_after:
            self._stop = self._stop or Stop("failed", f"Stopped after {self._bad_in_a_row} bad rows in a row.")

    def _record_start(self) -> None:
        options = self.job.screen_options
        started = events.Started(
            command="replay",
            run_id=self._journal.folder.name,
            task=f"Replay {self._path.name} for {len(self.left)} of the {len(self.rows)} rows of {self._table.source}",
            size=options.size,  # type: ignore[attr-defined]
            driver=self.job.kind,
            driver_options=stored_options(options),
        )
        self._journal.record(started)

    def _finish(self) -> BatchResult:
        job, journal = self.job, self._journal
        outcomes = [self._with_advice(row, self._ledger.entry(row.key).outcome) for row in self.rows]
        counts = Counter(outcome.status for outcome in outcomes)
        judged = [outcomes[row.number - 1] for row in self.left] if job.replay.first and self.left else outcomes
        status = (
            self._stop.status if self._stop else "completed" if all(o.status == "done" for o in judged) else "failed"
        )
        tally = ", ".join(f"{counts[name]} {name}" for name in ("done", "failed", "unknown", "pending") if counts[name])
        earlier = len(self.rows) - len(self.left) if not job.replay.first else 0
        lone = outcomes[0].error if len(outcomes) == 1 and not self._stop else ""
        text = " ".join(
            filter(
                None,
                (
                    f"Rows: {tally}.",
                    earlier and f"{earlier} had ended in earlier runs.",
                    lone,
                    self._stop and self._stop.text,
                ),
            )
        )
        healer = self._crew and self._crew.healer
        cost = healer.cost if healer else 0
        results = results_csv(self._table, job.script.extracts, outcomes)
        if job.replay.out:
            _write_output(job.replay.out, results)
        if job.replay.junit:
            _write_output(job.replay.junit, results_junit(self._path.stem, outcomes))
        with contextlib.suppress(StorageError):
            write_private(journal.folder / "results.csv", results)
            journal.record(events.Finished(status=status, text=text, cost_usd=cost), durable=True)
            write_report(journal.folder)
        self.result = BatchResult(
            status=status,
            text=text,
            rows=outcomes,
            results=job.replay.out or journal.folder / "results.csv",
            healed=healer.path if healer and healer.script is not job.script else None,
            steps=healer.turns if healer else 0,
            cost_usd=cost,
            run_id=journal.folder.name,
            run_dir=journal.folder,
        )
        return self.result

    def _with_advice(self, row: Row, outcome: Outcome) -> Outcome:
        if outcome.status != "unknown":
            return outcome
        advice = f"Look in the application, then: handrail resolve {self._path} {row.key} done (or retry)"
        return replace(outcome, error=f"{outcome.error} {advice}")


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
        return read_table(Path(data), wanted, sheet=job.replay.sheet, encoding=job.replay.encoding)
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


def _check_outputs(job: Job, inputs: list[Path]) -> None:
    for output in filter(None, (job.replay.out, job.replay.junit)):
        if any(output.resolve() == path.resolve() for path in inputs):
            raise UsageError(f"Writing the results to {output} would replace an input. Choose another name.")
        if output.is_dir() or not output.parent.is_dir():
            raise UsageError(f"The results cannot be written to {output}. Name a file in a folder that exists.")


def _write_output(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}. The ledger has the results: run again.") from None
