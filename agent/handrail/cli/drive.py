"""Runs an agent for a command: starts the driver, shows progress, and prints the result."""

import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NoReturn

import typer
from rich.text import Text

from handrail.agent import Agent
from handrail.cli.ending import EXIT_CODES, print_json, run_async
from handrail.cli.flags import Given
from handrail.cli.view import View
from handrail.result import Result
from handrail.runs.report import REPORT
from handrail.terminal import console, printable

if TYPE_CHECKING:
    from handrail import Browser, Desktop, Host


def drive(
    driver: "Browser | Desktop | Host", options: Given, job: Callable[[Agent], Awaitable[Result]], *, verbose: bool
) -> Result:
    if verbose:
        logging.getLogger("handrail").addHandler(logging.StreamHandler())
        logging.getLogger("handrail").setLevel(logging.INFO)
    view = View(waits_for_answers=bool(options.get("wait_approval")))
    agent: Agent[Any] = Agent(driver, on_event=view, **options)

    async def work() -> Result:
        async with driver:
            announce_live_view(driver)
            return await job(agent)

    try:
        result = run_async(work())
    except KeyboardInterrupt:
        if not (end := view.finished):
            raise
        run_dir = agent.options.runs_dir / view.run_id
        result = Result(end.status, end.text, end.output, end.step, end.cost_usd, view.run_id, run_dir)
    finally:
        view.close()
    _print_totals(result, time.monotonic() - view.started)
    return replace(result, output=view.finished and view.finished.output)


def announce_live_view(driver: object) -> None:
    if live := getattr(driver, "live_view", None):
        console.print(f"Watch at {live.url} with the password {live.password}", soft_wrap=True)


def conclude(result: Result, *, as_json: bool) -> NoReturn:
    """The model's own last words go to standard output. Why Handrail stopped a run goes to standard error."""
    from_model = result.status in ("completed", "blocked", "needs_input")
    if not from_model:
        console.print(printable(("Error: " if result.status == "error" else "") + result.text), soft_wrap=True)
    if as_json:
        print_json(asdict(result))
    elif from_model:
        print(printable(result.text))
    raise typer.Exit(EXIT_CODES[result.status])


def _print_totals(result: Result, seconds: float) -> None:
    cost = "cost unknown" if result.cost_usd is None else f"${result.cost_usd:.4f}"
    steps = f"{result.steps} step{'s' * (result.steps != 1)}"
    status = Text(
        result.status.replace("_", " ").capitalize(), "bold green" if result.status == "completed" else "bold red"
    )
    console.print(status.append(f": {steps}, {seconds:.1f} s, {cost}", "not bold default"))
    if (result.run_dir / REPORT).exists():
        console.print(f"Report: {result.run_dir / REPORT}", style="dim", soft_wrap=True)
    if result.status not in ("completed", "error"):
        reply = " --reply TEXT" * (result.status == "needs_input")
        console.print(f"To carry on: handrail resume {result.run_id}{reply}", style="dim", soft_wrap=True)
