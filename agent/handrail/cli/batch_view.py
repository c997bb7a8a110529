"""Runs a batch for `handrail replay`: a progress bar, a line for each row that is not done, and the result."""

from collections import Counter
from dataclasses import fields
from typing import NoReturn

import typer
from rich import progress
from rich.prompt import Confirm

from handrail import events
from handrail.cli.ending import EXIT_CODES, print_json, run_async
from handrail.rpa.batch.batch import Batch, BatchResult
from handrail.safety.prompt import has_terminal
from handrail.safety.terminal import console, one_line, printable
from handrail.viewer.report import REPORT

LINES_WITHOUT_A_BAR = 20
MOST_UNKNOWN_SHOWN = 20


class BatchView:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._ended = 0
        columns = (progress.BarColumn(), progress.MofNCompleteColumn(), "rows", progress.TimeRemainingColumn())
        self._bar = progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        self._task = self._bar.add_task("")
        self._run_id = ""

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Started():
                self._run_id = event.run_id
                what = one_line(event.task, 120) if event.command == "replay" else "healing a step"
                console.print(f"Run {event.run_id}: {what}", style="dim", soft_wrap=True)
            case events.RowEnded():
                self._row(event)
            case events.Retrying():
                console.print(one_line(event.reason), style="yellow", soft_wrap=True)
            case events.ApprovalAsked() if self._batch.job.agent.wait_approval:
                console.print(
                    f"Waiting for `handrail approve {self._run_id}`: {one_line('; '.join(event.actions))}",
                    soft_wrap=True,
                )
        self._bar.update(self._task, total=len(self._batch.left), completed=self._ended)
        if isinstance(event, events.ApprovalAsked):  # a prompt needs the terminal to itself
            self.close()
        else:
            self._bar.start()

    def close(self) -> None:
        if console.is_terminal:
            self._bar.stop()

    def _row(self, event: events.RowEnded) -> None:
        self._ended += 1
        total = len(self._batch.left)
        if self._batch.job.replay.dry_run:  # Its summary has each row.
            return
        if event.status != "done" or event.error:
            console.print(f"Row {event.row} {event.status}: {one_line(event.error)}", style="red", soft_wrap=True)
        elif not console.is_terminal and self._ended % max(total // LINES_WITHOUT_A_BAR, 1) == 0:
            console.print(f"{self._ended} of {total} rows")


def run_batch(batch: Batch, *, as_json: bool) -> NoReturn:
    _ask_about_recorded_row(batch)
    view = BatchView(batch)
    try:
        result = run_async(batch.run(view))
    except KeyboardInterrupt:
        if not batch.result:
            raise
        result = batch.result
    finally:
        view.close()
    _print_places(result)
    if as_json or result.status == "error":
        console.print(printable("Error: " * (result.status == "error") + result.text), soft_wrap=True)
    if as_json:
        summary = {field.name: getattr(result, field.name) for field in fields(result)}
        print_json(summary | {"rows": Counter(row.status for row in result.rows)})
    elif result.status != "error":
        print(printable(result.text))
    raise typer.Exit(EXIT_CODES[result.status])


def _ask_about_recorded_row(batch: Batch) -> None:
    """Ask whether the recorded row is still in the application, which may have been reset since."""
    if not batch.skips_recorded or batch.job.replay.skip_recorded or not (row := batch.recorded_row_left()):
        return
    said = f"The recording has already entered row {row.number}."
    if has_terminal():
        batch.skips_recorded = Confirm.ask(f"{said} Skip it?", default=True, console=console)
    else:
        console.print(
            f"{said} It counts as done. To run it again, give --repeat-recorded.", style="yellow", soft_wrap=True
        )


def _print_places(result: BatchResult) -> None:
    unknown = [(number, row) for number, row in enumerate(result.rows, 1) if row.status == "unknown"]
    for number, row in unknown[:MOST_UNKNOWN_SHOWN] if len(result.rows) > 1 else ():
        console.print(f"Row {number} is unknown. {one_line(row.error, 2000)}", style="yellow", soft_wrap=True)
    for name, value in result.rows[0].extracted.items() if len(result.rows) == 1 else ():
        console.print(f"{name}: {one_line(value)}", soft_wrap=True)
    if result.healed:
        console.print(f"A repaired script is ready for review: {result.healed}", style="yellow", soft_wrap=True)
    console.print(f"Results: {result.results}\nReport: {result.run_dir / REPORT}", style="dim", soft_wrap=True)
