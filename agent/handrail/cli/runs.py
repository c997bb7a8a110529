"""The commands about stored and waiting runs: `approve`, `decline`, `show` and `runs`."""

import os
import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from handrail.cli.agents import RunName
from handrail.cli.ending import AsJson, errors_explained, print_json
from handrail.cli.flags import Given, with_flags
from handrail.options import StoreOptions

store_flags = with_flags(Options=StoreOptions)
QuestionId = Annotated[
    str | None, typer.Option(metavar="ID", help="Answer only the question of this id, as `handrail show` gives it.")
]


@store_flags
def approve(given: Given, run: RunName, question: QuestionId = None, as_json: AsJson = False) -> None:
    """Approve the call that a run with --wait-approval is waiting on."""
    _answer(given, run, question, as_json, approved=True)


@store_flags
def decline(
    given: Given,
    run: RunName,
    note: Annotated[str, typer.Option(help="Tell the model what to do instead, and let the run go on.")] = "",
    question: QuestionId = None,
    as_json: AsJson = False,
) -> None:
    """Decline the call that a run with --wait-approval is waiting on."""
    _answer(given, run, question, as_json, approved=False, note=note)


@store_flags
def show(
    given: Given,
    run: RunName,
    open_it: Annotated[bool, typer.Option("--open/--no-open", help="Open the report in your browser.")] = True,
    as_json: AsJson = False,
) -> None:
    """Tell how a run stands, and open its report."""
    from handrail.runs.journal import read_journal
    from handrail.runs.store import run_argument, summarize
    from handrail.safety.answers import open_question
    from handrail.safety.terminal import console, one_line, show_question
    from handrail.viewer.report import write_report

    with errors_explained(as_json):
        run_dir = _find(given, run)
        summary = summarize(run_dir, read_journal(run_dir))
        report = write_report(run_dir)
        asked = open_question(run_dir)
    if as_json:
        print_json({**asdict(summary), "report": report, "question": asked and asked.model_dump(mode="json")})
        return
    console.print(f"{summary.status}, {summary.steps} steps: {one_line(summary.task)}", style="bold")
    if summary.text:
        console.print(one_line(summary.text))
    if asked:
        show_question(asked.checks, asked.actions, asked.commentary, run_dir / asked.frame)
        command = f"handrail approve {run_argument(run_dir)} --question {asked.id}"
        console.print(f"To approve just this: {command}", soft_wrap=True)
    print(report)
    has_screen = sys.platform == "darwin" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"}
    if open_it and has_screen:
        _open_in_browser(report)


@store_flags
def runs(
    given: Given,
    prune: Annotated[
        float | None, typer.Option(metavar="DAYS", min=0, help="Delete runs idle this long, with their downloads.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the runs, newest first, or prune old ones."""
    from handrail.runs.store import list_runs, prune_runs
    from handrail.safety.terminal import console, one_line

    with errors_explained():
        runs_dir = StoreOptions.read(**given).runs_dir
        found = list_runs(runs_dir) if prune is None else prune_runs(runs_dir, prune)
    if as_json:
        print_json([asdict(run) for run in found])
        return
    for run in found:
        cost = "?" if run.cost_usd is None else f"${run.cost_usd:.2f}"
        when = datetime.fromtimestamp(run.started).strftime("%Y-%m-%d %H:%M")
        print(
            f"{run.run_id}  {when}  {run.status:14} {run.steps:4} steps {cost:>7}  {one_line(run.task or run.text, 50)}"
        )
    console.print(f"{len(found)} {'in' if prune is None else 'deleted from'} {runs_dir}", style="dim", soft_wrap=True)


def _answer(given: Given, run: str, question: str | None, as_json: bool, *, approved: bool, note: str = "") -> None:
    from handrail.safety.answers import Answer, answer_run
    from handrail.safety.terminal import one_line

    with errors_explained(as_json):
        asked = answer_run(_find(given, run), Answer(approved=approved, note=note), question)
    verdict = "approved" if approved else "declined"
    if as_json:
        print_json({"status": verdict, "question": asked.model_dump(mode="json")})
    else:
        print(f"{verdict.capitalize()}: {one_line('; '.join(asked.actions))}")


def _find(given: Given, run: str) -> Path:
    from handrail.runs.store import find_run

    return find_run(run, StoreOptions.read(**given).runs_dir)


def _open_in_browser(report: Path) -> None:
    import webbrowser

    from handrail_sandbox.environment import child_environment

    for name in os.environ.keys() - child_environment().keys():
        del os.environ[name]  # `webbrowser` hands our whole environment to the browser
    webbrowser.open(report.as_uri())
