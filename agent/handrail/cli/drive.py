"""Runs an agent for a command: starts the driver, shows progress, and prints the result."""

import asyncio
import logging
import time
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn

import typer
from rich.text import Text

from handrail.cli.ending import EXIT_CODES, print_json, run_async
from handrail.cli.flags import Given, part
from handrail.cli.view import RunView
from handrail.core.agent import Agent
from handrail.options import AgentOptions
from handrail.runs.result import Result
from handrail.runs.store import run_argument
from handrail.safety.secrets import Secrets
from handrail.safety.terminal import console, printable
from handrail_sandbox.errors import DriverError, UsageError

if TYPE_CHECKING:
    from handrail.core.drivers import BuiltInDriver

_FROM_MODEL = ("completed", "blocked", "needs_input")


def drive(
    driver: "BuiltInDriver", options: Given, job: Callable[[Agent], Awaitable[Result]], *, verbose: bool
) -> Result:
    if verbose:
        logging.getLogger("handrail").addHandler(logging.StreamHandler())
        logging.getLogger("handrail").setLevel(logging.INFO)
    view = RunView(AgentOptions.read(**part(options, AgentOptions)))
    agent: Agent[Any] = Agent(driver, on_event=view, **options)

    async def work() -> None:
        # A screen starts in other processes, which leaves us the time to load the loop.
        loading = asyncio.create_task(asyncio.to_thread(import_module, "handrail.core.run"))
        async with driver:
            announce_live_view(driver)
            await loading
            await job(agent)

    redact = Secrets(agent.options).redact
    try:
        run_async(work())
    except DriverError as error:
        if not view.finished:  # the screen did not start, and the message may quote its address or command
            raise DriverError(redact(str(error))) from None
    except (KeyboardInterrupt, Exception) as error:
        if not view.finished or isinstance(error, UsageError):
            raise
        if verbose:
            console.print(redact(traceback.format_exc()), soft_wrap=True)
    finally:
        view.close()
    result = view.result()
    _print_ending(result, time.monotonic() - view.started)
    return result


def announce_live_view(driver: object) -> None:
    if live := getattr(driver, "live_view", None):
        console.print(f"Watch at {live.url} with the password {live.password}", soft_wrap=True)


def exit_with_result(result: Result, *, as_json: bool) -> NoReturn:
    """Print the model's final message, or the result as JSON, and exit with the status's code."""
    if as_json:
        print_json(asdict(result))
    elif result.status in _FROM_MODEL:
        print(printable(result.text))
    raise typer.Exit(EXIT_CODES[result.status])


def _print_ending(result: Result, seconds: float) -> None:
    from handrail.viewer.report import REPORT

    if result.status not in _FROM_MODEL:
        console.print(printable(("Error: " if result.status == "error" else "") + result.text), soft_wrap=True)
    cost = "cost unknown" if result.cost_usd is None else f"${result.cost_usd:.4f}"
    steps = f"{result.steps} step{'s' * (result.steps != 1)}"
    words = "Ended by an error" if result.status == "error" else result.status.replace("_", " ").capitalize()
    status = Text(words, "bold green" if result.status == "completed" else "bold red")
    console.print(status.append(f": {steps}, {seconds:.1f} s, {cost}", "not bold default"))
    if (result.run_dir / REPORT).exists():
        console.print(f"Report: {result.run_dir / REPORT}", style="dim", soft_wrap=True)
    if result.status != "completed" and (result.steps or result.status != "error"):
        reply = " --reply TEXT" if result.status == "needs_input" else ""
        console.print(
            f"To carry on: handrail resume {run_argument(result.run_dir)}{reply}", style="dim", soft_wrap=True
        )
