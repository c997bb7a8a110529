"""The commands for scripts: `compile`, `replay`, `resolve` and `schema`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import handrail
from handrail import options
from handrail.cli.agents import SCREEN_PANELS, RunName, Variables, read_variables
from handrail.cli.ending import AsJson, errors_explained, print_json
from handrail.cli.flags import Given, with_flags
from handrail.cli.runs import store_flags
from handrail.cli.servers import require_extra
from handrail.rpa.options import BatchOptions, DataOptions, TemporalOptions
from handrail_drivers.options import ScreenOptions

ScriptPath = Annotated[Path, typer.Argument(metavar="SCRIPT", help="A script's YAML file.")]


@store_flags
def compile(
    given: Given,
    run: RunName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="SCRIPT", help="The YAML file to write.")],
    expect: Annotated[str | None, typer.Option(metavar="TEXT", help="The text that shows that a row is done.")] = None,
    check_command: Annotated[str | None, typer.Option(metavar="TEXT", help="A command that exits with 0 then.")] = None,
    var: Variables = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a script that exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Turn a completed run into a script that repeats it with no model."""
    from handrail.safety.terminal import console

    with errors_explained(as_json):
        given |= {"expect": expect, "check_command": check_command, "force": force}
        script = handrail.compile_run(run, output, variables=read_variables(var), **given)
    if as_json:
        print_json({"status": "completed", "script": output, "steps": len(script.steps), "variables": script.variables})
    console.print(f"Wrote {output}: {len(script.steps)} steps. Variables: {', '.join(script.variables) or 'none'}.")
    console.print("Read it before you replay it.")


@with_flags(
    Options=(options.StoreOptions, ScreenOptions),
    Rows=(DataOptions, BatchOptions, TemporalOptions),
    Safety=(options.ApprovalOptions, options.SecretOptions),
    **SCREEN_PANELS,
    Healing=(options.ModelOptions, options.LimitOptions),
)
def replay(
    given: Given,
    script: ScriptPath,
    data: Annotated[Path | None, typer.Option(metavar="ROWS", help="A CSV, TSV or XLSX file: one run a row.")] = None,
    var: Variables = None,
    as_json: AsJson = False,
) -> None:
    """Run a script once, or for each row of a file. The same command again carries on, and repeats no row."""
    from handrail.cli.batch_view import run_batch
    from handrail.rpa.batch.batch import Batch

    with errors_explained(as_json):
        if given.get("temporal"):
            require_extra("temporal", "temporalio")
        run_batch(Batch(script, data, read_variables(var), given), as_json=as_json)


@store_flags
def resolve(
    given: Given,
    script: ScriptPath,
    row: Annotated[str, typer.Argument(metavar="ROW", help="Its key, or its number in the latest input, from 1.")],
    verdict: Annotated[Literal["done", "retry"], typer.Argument(help="It is in the application, or must run again.")],
) -> None:
    """Say what became of a row that is unknown."""
    with errors_explained():
        handrail.resolve(script, row, verdict, **given)
    print(f"Row {row} is {'done' if verdict == 'done' else 'pending: the next replay runs it'}.")


def schema() -> None:
    """Print the JSON schema of scripts."""
    from handrail.rpa.script.model import Script

    print(
        json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **Script.model_json_schema()}, indent=1)
    )
