"""The list of commands."""

from typing import Annotated

import typer

import handrail
from handrail.cli import agents, probe, rpa, runs, servers

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"handrail {handrail.__version__}")
        raise typer.Exit


@app.callback()
def about(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Run a computer-use model on a browser or a desktop, safely. Start with `handrail demo`."""


def doctor() -> None:
    """Check each prerequisite, and give the command that fixes it."""
    from handrail.cli.doctor import doctor

    raise typer.Exit(doctor())


for title, commands in {
    "With a model": (agents.demo, agents.run, agents.resume, runs.approve, runs.decline, runs.show, runs.runs),
    "With a script": (rpa.compile, rpa.replay, rpa.resolve, rpa.schema),
    "Other": (servers.worker, servers.mcp, doctor, probe.probe),
}.items():
    for command in commands:
        app.command(rich_help_panel=title)(command)
