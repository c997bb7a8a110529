"""The commands that run an agent: `run`, `resume` and `demo`."""

from typing import Annotated

import typer
from pydantic import Field

from handrail import options
from handrail.cli.ending import AsJson, errors_explained
from handrail.cli.flags import Given, part, with_flags
from handrail.core.drivers import BROWSER, DESKTOP, chosen_kind, flag, kind_named, make_driver
from handrail.options import AgentOptions, StoreOptions
from handrail_drivers.browser.options import BrowserOptions
from handrail_drivers.desktop.options import DesktopOptions
from handrail_drivers.options import Options, ScreenOptions
from handrail_sandbox.errors import UsageError

RunName = Annotated[str, typer.Argument(metavar="RUN", help="A run's id or its folder.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Log every event to standard error, as JSON lines.")]

Variables = Annotated[list[str] | None, typer.Option("--var", metavar="NAME=VALUE", help="The value of {{NAME}}.")]


class HostFlag(Options):
    host: bool = Field(False, description="Drive your own screen. Move the mouse into a corner to stop.")


SCREEN_PANELS: dict[str, tuple[type[Options], ...]] = {
    "Browser": (BrowserOptions,),
    "Desktop": (DesktopOptions, HostFlag),
}
agent_flags = with_flags(
    Options=(StoreOptions, ScreenOptions),
    Model=options.ModelOptions,
    Safety=(options.ApprovalOptions, options.SecretOptions, options.LimitOptions, options.CheckOptions),
    **SCREEN_PANELS,
)


@agent_flags
def run(
    given: Given,
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to do, in plain words.")],
    var: Variables = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Carry out a task in a browser (--url) or on a desktop (--app, --display, --host)."""
    with errors_explained(as_json):
        driver, variables = make_driver(chosen_kind(given, or_environment=True), given), read_variables(var)
        from handrail.cli.drive import drive, exit_with_result
        from handrail.core.task import Task
        from handrail.safety.secrets import Secrets

        settings = part(given, AgentOptions)
        Task.read(task, variables, Secrets(AgentOptions.read(**settings)))  # refused before a screen starts
        exit_with_result(
            drive(driver, settings, lambda agent: agent.run(task, variables), verbose=verbose), as_json=as_json
        )


def read_variables(pairs: list[str] | None) -> dict[str, str]:
    variables: dict[str, str] = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not equals or variables.setdefault(name, value) != value:
            raise UsageError(f"--var takes NAME=VALUE, once for each name. {name!r} is not given so.")
    return variables


@agent_flags
def resume(
    given: Given,
    run: RunName,
    reply: Annotated[str, typer.Option(help="Your answer to the model's question, or guidance for it.")] = "",
    as_json: AsJson = False,
    verbose: Verbose = False,
) -> None:
    """Carry on a run that stopped. It keeps its options, except those that you give again."""
    with errors_explained(as_json):
        from handrail.cli.drive import drive, exit_with_result
        from handrail.runs.journal import Journal
        from handrail.runs.resume import ResumeState
        from handrail.runs.store import find_run

        run_dir = find_run(run, StoreOptions.read(**part(given, StoreOptions)).runs_dir)
        with Journal(run_dir):  # refuses a live run before a second screen starts
            past = ResumeState.read(run_dir, reply)
        started = past.started
        if lost := past.redacted_options(given):
            raise UsageError(f"{flag(lost[0])} held the value of a secret, so the run did not keep it. Give it again.")
        if started.python_only:
            raise UsageError(f"The run had {', '.join(started.python_only)} from Python. Use `Agent.resume` there.")
        kind = chosen_kind(given) or kind_named(started.driver)
        driver = make_driver(kind, given, started.driver_options if kind.name == started.driver else {})
        merged = {**started.options, **part(given, AgentOptions), "runs_dir": run_dir.parent}
        exit_with_result(
            drive(driver, merged, lambda agent: agent.resume(run_dir, reply), verbose=verbose), as_json=as_json
        )


@with_flags(Options=StoreOptions)
def demo(
    given: Given,
    desktop: Annotated[bool, typer.Option("--desktop", help="Use a desktop program instead of a browser.")] = False,
    as_json: AsJson = False,
) -> None:
    """File an expense in a real browser or on a real desktop. The model is scripted, so no key is needed."""
    from handrail.cli.drive import drive, exit_with_result
    from handrail.safety.terminal import console
    from handrail.testing import Emulator
    from handrail.testing.demo import jobs

    kind, open_job = (DESKTOP, jobs.desktop_job) if desktop else (BROWSER, jobs.web_job)
    with errors_explained(as_json), open_job() as job, Emulator(jobs.SCRIPT) as api:
        console.print(f"The {kind.name} is real. The model is scripted: an emulator plays the API.", style="bold")
        console.print(f"Costs are what its token estimates would cost; nothing is spent.\nTask: {jobs.TASK}")
        settings = {**given, **api.options, "approve": "routine", "check": lambda _: job.filed() == [jobs.EXPENSE]}
        result = drive(
            make_driver(kind, job.driver_options), settings, lambda agent: agent.run(jobs.TASK), verbose=False
        )
        if result.status == "completed":
            console.print("Checked: the application stored exactly that expense.", style="green")
        exit_with_result(result, as_json=as_json)
