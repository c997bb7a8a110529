"""A batch: every row checked, then those that are left run, with each outcome in the ledger and the results."""

import asyncio
import contextlib
import importlib
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from handrail import events
from handrail.core.drivers import DriverArgument
from handrail.core.lifecycle import record_end
from handrail.core.listeners import EventHandler, EventRelay
from handrail.options import StoreOptions
from handrail.rpa.batch.ledger import Ledger
from handrail.rpa.batch.pool import WorkerPool, open_pool
from handrail.rpa.batch.repeats import find_repeats, keying_of
from handrail.rpa.job import Job
from handrail.rpa.rows.inputs import Data, read_rows
from handrail.rpa.rows.outcomes import RUNNABLE, STATUSES, Halted, Outcome, RowAlreadyClaimed
from handrail.rpa.rows.results import check_outputs, results_csv, results_file, results_junit, write_output
from handrail.rpa.rows.rows import Row
from handrail.rpa.script.file import load_script
from handrail.runs.journal import Journal, Listener, write_private
from handrail.runs.result import Stop
from handrail_sandbox.errors import HandrailError, StorageError, UsageError

GRACE_SECONDS = 3
MOST_REPEATS_NAMED = 10
RECORDING = "recording"
"""The owner of a row that is done because the recording entered it."""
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
    driver: DriverArgument | None = None,
    on_event: EventHandler | None = None,
    **options: Any,
) -> BatchResult:
    """Run a script for each row of `data`, a file or some dicts, or once for `variables`.

    `driver` replaces the built-in driver. A subclass of `Browser`, `Desktop` or `Host` is built with the script's
    options. Any other class or function is called with no arguments for each new screen. An instance must be open
    already, and is left open.
    """
    async with EventRelay(on_event) as listener:
        return await Batch(Path(script), data, variables or {}, options, driver).run(listener)


def resolve(script: str | Path, row: int | str, verdict: Literal["done", "retry"], **options: Any) -> None:
    """Say what became of an `unknown` row: its number in the latest input, from 1, or its key."""
    if verdict not in ("done", "retry"):
        raise UsageError("A row is resolved as done or retry.")
    with Ledger(StoreOptions.read(**options).runs_dir) as ledger:
        ledger.resolve(load_script(Path(script)).id, str(row), verdict)


class Batch:
    def __init__(
        self,
        path: Path,
        data: Data | None,
        variables: Mapping[str, object],
        options: Mapping[str, Any],
        driver: DriverArgument | None = None,
    ) -> None:
        """Raises `UsageError` for anything wrong in the script, the options or any row."""
        self._path = path
        self.job = job = Job.read(load_script(path), options, driver)
        self._table, self.rows = read_rows(job, data, variables)
        if job.script.restart and len(self.rows) > 1 and not job.owns_screen:
            raise UsageError(
                "The script needs a new screen for each row, and this one is shared. Give --app, or make its steps "
                "empty the form and remove `restart`."
            )
        self._is_new_each_time = data is None and not job.script.variables
        self._secrets = None if job.replay.temporal else job.secrets()
        if job.script.screen == "desktop" and not job.replay.temporal:
            importlib.import_module("handrail.rpa.replay.desktop_player")  # A missing extra is named before any row.
        if job.replay.heal and not job.model:
            job.agent.endpoint()
        check_outputs(
            [job.replay.out, job.replay.junit], [path, *([Path(data)] if isinstance(data, str | Path) else [])]
        )
        self._recorded = next((row for row in self.rows if data is not None and row.is_recorded), None)
        if job.replay.skip_recorded and job.replay.repeat_recorded:
            raise UsageError("Give either --skip-recorded or --repeat-recorded.")
        self.skips_recorded = not job.replay.repeat_recorded
        self.left: list[Row] = []
        self.result: BatchResult | None = None
        self._pool: WorkerPool | None = None
        self._stop: Stop | None = None
        self._stopping = asyncio.Event()
        self._bad_in_a_row = 0

    def recorded_row_left(self) -> Row | None:
        """The row of the data that the recording entered, unless a replay has dealt with it."""
        if not self._recorded or self.job.replay.dry_run:
            return None
        with Ledger(self.job.agent.runs_dir) as ledger:
            return self._recorded if ledger.entry(self._recorded.key).outcome.status in RUNNABLE else None

    async def run(self, on_event: Listener | None = None) -> BatchResult:
        runs_dir = self.job.agent.runs_dir
        with contextlib.ExitStack() as stack:
            self._ledger = stack.enter_context(Ledger(runs_dir, in_memory=self.job.replay.dry_run))
            skipped = self._repeats_to_skip()
            self._journal = stack.enter_context(Journal.create(runs_dir))
            self._ledger.enrol(keying_of(self.job), self.rows, retry_refused=self.job.replay.retry_refused)
            for row in skipped:
                self._ledger.record(row.key, self._journal.folder.name, Outcome("done"))
            self._choose_rows()
            self._journal.listeners += [on_event] if on_event else []
            task = f"Replay {self._path.name} for {len(self.left)} of the {len(self.rows)} rows of {self._table.source}"
            self.job.record_start(self._journal, task, self._secrets)
            try:
                await self._play_all()
            except HandrailError as error:
                self._stop = Stop("error", str(error))
            except asyncio.CancelledError:
                self._stop = Stop("interrupted", "Interrupted. The same command carries on.")
                self._finish()
                raise
            return self._finish()

    def _repeats_to_skip(self) -> list[Row]:
        """Return the rows that look entered already. Raises `UsageError` unless the user has said what to do."""
        keying, choice = keying_of(self.job), self.job.replay.repeats
        repeats = {} if choice == "enter" else find_repeats(keying, self.rows, self._ledger.entered(keying.job))
        repeats = {row: why for row, why in repeats.items() if not self._ledger.entry(row.key).changed}
        if repeats and choice == "stop":
            named = [f"Row {row.number} {why}." for row, why in repeats.items()][:MOST_REPEATS_NAMED]
            more = [f"{len(repeats) - len(named)} more rows look entered too."] * (len(repeats) > len(named))
            advice = "No row was run. Give --repeats skip to count these as done, or --repeats enter to enter them."
            raise UsageError("\n".join([*named, *more, advice]))
        return list(repeats)

    def _choose_rows(self) -> None:
        """Untried rows go first, and then those that failed longest ago, so that bad rows cannot block the rest."""
        if self._is_new_each_time:  # nothing tells one run from the next
            self._ledger.reopen(self.rows[0].key)
        if self._recorded and self.skips_recorded:
            self._ledger.record(self._recorded.key, RECORDING, Outcome("done"))
        elif self._recorded and self._ledger.entry(self._recorded.key).owner == RECORDING:
            self._ledger.reopen(self._recorded.key)
        order = []
        for row in self.rows:
            entry = self._ledger.entry(row.key)
            can_be_fetched = entry.is_elsewhere and self.job.replay.temporal
            if entry.outcome.status in RUNNABLE or can_be_fetched:
                failed_at = entry.changed if entry.outcome.status == "failed" else 0
                order.append((failed_at, row.number, row))
        self.left = [row for *_, row in sorted(order)][: self.job.replay.first or self.job.replay.dry_run or None]

    async def _play_all(self) -> None:
        if not self.left:
            return
        async with self._players() as (play, lanes):
            queue = iter(self.left)
            tasks = [asyncio.create_task(self._lane(play, queue)) for _ in range(min(lanes, len(self.left)))]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
            finally:
                for task in tasks:
                    task.cancel()
                ends = await asyncio.gather(*tasks, return_exceptions=True)
            for error in ends:
                if isinstance(error, Exception):
                    raise error

    @contextlib.asynccontextmanager
    async def _players(self) -> AsyncIterator[tuple[PlayRow, int]]:
        """How a row is played and its outcome put in the ledger, and how many at a time."""
        job, ledger = self.job, self._ledger
        if job.replay.temporal:
            from handrail.rpa.batch.temporal.submitter import open_submitter

            async with open_submitter(job.replay.temporal, job, ledger, self._journal, self._stopping) as submitter:
                yield submitter.play, job.replay.in_flight
            return
        assert self._secrets
        async with open_pool(job, self._journal, self._secrets, self._path) as pool:
            self._pool = pool
            yield partial(self._play_here, pool), job.replay.workers

    async def _play_here(self, pool: WorkerPool, row: Row) -> Outcome:
        """On Ctrl+C, a row that has begun to commit gets a moment to end, so that it is not left unknown."""
        ledger, owner, is_granted = self._ledger, self._journal.folder.name, False

        async def grant() -> bool:
            nonlocal is_granted
            is_granted = ledger.grant(row.key, owner)
            return is_granted

        async def play() -> Outcome:
            try:
                outcome = await pool.play(row.values, grant)
            except Halted as halted:
                ledger.record(row.key, owner, halted.outcome)
                raise
            ledger.record(row.key, owner, outcome)
            return outcome

        playing = asyncio.create_task(play())
        try:
            return await asyncio.shield(playing)
        except asyncio.CancelledError:
            with contextlib.suppress(TimeoutError, Halted, RowAlreadyClaimed, HandrailError):
                self._count(row, await asyncio.wait_for(playing, GRACE_SECONDS if is_granted else 0))
            raise

    async def _lane(self, play: PlayRow, queue: Iterator[Row]) -> None:
        """Once the batch is stopping, rows under way still end in order, so that none is left unknown."""
        while not self._stop and (row := next(queue, None)):
            try:
                if self._ledger.entry(row.key).outcome.status != "done":  # another process may have got there first
                    self._count(row, await play(row))
            except Halted as halted:
                self._halt(halted.stop)
                self._count(row, halted.outcome)
            except RowAlreadyClaimed:
                continue
            except HandrailError as error:
                self._halt(Stop("error", str(error)))

    def _count(self, row: Row, outcome: Outcome) -> None:
        if outcome.status != "pending" or outcome.error:
            outcome.tell(
                self._journal, row.number, self._secrets.redact_data(row.values) if self._secrets else row.values
            )
            self._bad_in_a_row = 0 if outcome.status in ("done", "pending") else self._bad_in_a_row + 1
        if self._bad_in_a_row >= self.job.replay.stop_after:
            self._halt(Stop("failed", f"Stopped after {self._bad_in_a_row} bad rows in a row."))

    def _halt(self, stop: Stop) -> None:
        self._stop = self._stop or stop
        self._stopping.set()

    def _summary(self, outcomes: list[Outcome]) -> tuple[events.Status, str]:
        if self.job.replay.dry_run and not self._stop:
            tried = [(row.number, outcomes[row.number - 1]) for row in self.left]
            told = [f"Row {number}{' failed' * (one.status != 'pending')}: {one.error}" for number, one in tried]
            is_good = all(outcome.status == "pending" for _, outcome in tried)
            return "completed" if is_good else "failed", "\n".join(["Dry run: nothing was saved.", *told])
        counts, is_trial = Counter(outcome.status for outcome in outcomes), self.job.replay.first and self.left
        judged = [outcomes[row.number - 1] for row in self.left] if is_trial else outcomes
        said = [f"Rows: {', '.join(f'{counts[name]} {name}' for name in STATUSES if counts[name])}."]
        if not is_trial and (earlier := len(self.rows) - len(self.left)):
            said.append(f"{earlier} had ended in earlier runs.")
        if self._stop:
            return self._stop.status, " ".join([*said, self._stop.text])
        said += [outcome.error for outcome in outcomes if len(outcomes) == 1 and outcome.error]
        return "completed" if all(outcome.status == "done" for outcome in judged) else "failed", " ".join(said)

    def _finish(self) -> BatchResult:
        job, journal = self.job, self._journal
        outcomes = [self._shown(row) for row in self.rows]
        status, text = self._summary(outcomes)
        healer = self._pool and self._pool.healer
        cost = healer.cost if healer else 0
        results = results_csv(self._table, job.script.extracts, outcomes)
        out, junit = (None, None) if job.replay.dry_run else (job.replay.out, job.replay.junit)
        if out:
            write_output(out, results_file(out, self._table, job.script.extracts, outcomes))
        if junit:
            write_output(junit, results_junit(self._path.stem, outcomes))
        with contextlib.suppress(StorageError):
            write_private(journal.folder / "results.csv", results)
        record_end(journal, events.Finished(status=status, text=text, cost_usd=cost))
        self.result = BatchResult(
            status=status,
            text=text,
            rows=outcomes,
            results=out or journal.folder / "results.csv",
            healed=healer.path if healer and healer.script is not job.script else None,
            steps=healer.turns if healer else 0,
            cost_usd=cost,
            run_id=journal.folder.name,
            run_dir=journal.folder,
        )
        return self.result

    def _shown(self, row: Row) -> Outcome:
        entry = self._ledger.entry(row.key)
        if entry.is_elsewhere:
            return replace(entry.outcome, status="pending")
        if entry.outcome.status == "refused" and entry.outcome.may_be_stored:
            advice = "If it is not there, run it again with --retry-refused."
            return replace(entry.outcome, error=f"{entry.outcome.error} {advice}")
        if entry.outcome.status == "done" and self.job.replay.key and entry.cells not in ("", row.cells):
            error = "It has changed since it was entered, and the change was not entered. Make it in the application."
            return Outcome("failed", error)
        if entry.outcome.status != "unknown":
            return entry.outcome
        advice = f"Look in the application, then: handrail resolve {self._path} {row.key} done (or retry)"
        return replace(entry.outcome, error=f"{entry.outcome.error} {advice}")
