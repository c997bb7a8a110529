"""The commands that run an agent: `run`, `resume` and `demo`."""

from typing import Annotated

import typer

from handrail import options
from handrail.cli.ending import AsJson, errors_explained
from handrail.cli.flags import Given, part, with_flags
from handrail.cli.screens import PANELS, make_driver, named_kind
from handrail.options import AgentOptions, StoreOptions
from handrail_drivers.options import ScreenOptions
from handrail_sandbox.errors import UsageError

RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's id or its folder.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Log every event to standard error, as JSON lines.")]

agent_flags = with_flags(
    Options=(StoreOptions, ScreenOptions),
    Model=options.ModelOptions,
    Safety=(options.ApprovalOptions, options.SecretOptions, options.LimitOptions, options.CheckOptions),
    **PANELS,
)


@agent_flags
def run(
    given: Given,
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to do, in plain words.")],
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Carry out a task in a browser (--url) or on a desktop (--app, --display, --host)."""
    with errors_explained(as_json):
        driver = make_driver(given)
        from handrail.agent import check_task
        from handrail.cli.drive import conclude, drive

        check_task(task)
        conclude(
            drive(driver, part(given, AgentOptions), lambda agent: agent.run(task), verbose=verbose), as_json=as_json
        )


@agent_flags
def resume(
    given: Given,
    run: RunName,
    reply: Annotated[str, typer.Option(help="Your answer to the model's question, or guidance for it.")] = "",
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Carry on a run that stopped. It keeps its options, except those that you give again."""
    from handrail.cli.drive import conclude, drive
    from handrail.runs.journal import Journal
    from handrail.runs.resume import Past
    from handrail.runs.store import find_run

    with errors_explained(as_json):
        run_dir = find_run(run, StoreOptions.read(**part(given, StoreOptions)).runs_dir)
        with Journal(run_dir):  # refuses a live run before a second screen starts
            started = Past.read(run_dir, reply).started
        if started.python_only:
            raise UsageError(f"The run had {', '.join(started.python_only)} from Python. Use `Agent.resume` there.")
        kind = named_kind(given) or started.driver
        earlier = started.driver_options if kind == started.driver else {}
        if given.keys() & {"app", "display"}:
            earlier = {name: value for name, value in earlier.items() if name not in ("app", "display")}
        driver = make_driver(given, kind, earlier)
        merged = {**started.options, **part(given, AgentOptions), "runs_dir": run_dir.parent}
        conclude(drive(driver, merged, lambda agent: agent.resume(run_dir, reply), verbose=verbose), as_json=as_json)


@with_flags(Options=StoreOptions)
def demo(
    given: Given,
    desktop: Annotated[bool, typer.Option("--desktop", help="Use a desktop program instead of a browser.")] = False,
    as_json: AsJson = False,
) -> None:
    """File an expense in a real browser or on a real desktop. The model is scripted, so no key is needed."""
    from handrail.cli.drive import conclude, drive
    from handrail.terminal import console
    from handrail.testing import Emulator
    from handrail.testing.demo import jobs

    kind, open_job = ("desktop", jobs.desktop_job) if desktop else ("browser", jobs.web_job)
    with errors_explained(as_json), open_job() as job, Emulator(jobs.SCRIPT) as api:
        console.print(f"The {kind} is real. The model is scripted: an emulator stands in for the API.", style="bold")
        console.print(f"Costs are what its token estimates would cost; nothing is spent.\nTask: {jobs.TASK}")
        settings = {**given, **api.options, "approve": "routine", "check": lambda _: job.filed() == [jobs.EXPENSE]}
        result = drive(
            make_driver(job.driver_options, kind), settings, lambda agent: agent.run(jobs.TASK), verbose=False
        )
        if result.status == "completed":
            console.print("Checked: the application stored exactly that expense.", style="green")
        conclude(result, as_json=as_json)
