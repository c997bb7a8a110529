"""The commands that serve others: `worker` for Temporal and `mcp`. Each needs its extra."""

import asyncio
import importlib.util
import os
from typing import Annotated

import typer

from handrail import options
from handrail.cli.agents import SCREEN_PANELS, Variables, read_variables
from handrail.cli.ending import EXIT_CODES, errors_explained, run_async
from handrail.cli.flags import Given, part, with_flags
from handrail.core.drivers import BROWSER, HOST, chosen_kind, make_driver
from handrail.options import AgentOptions, StoreOptions
from handrail.rpa.options import TaskQueueOptions, WorkerOptions
from handrail_drivers.options import ScreenOptions
from handrail_sandbox.errors import UsageError


def require_extra(extra: str, module: str) -> None:
    if not importlib.util.find_spec(module):
        raise UsageError(f"This needs the extra `{extra}`. In Handrail's folder, run: pip install '.[{extra}]'")


@with_flags(Options=(StoreOptions, WorkerOptions, TaskQueueOptions))
def worker(
    given: Given,
    temporal: Annotated[
        str, typer.Option(metavar="ADDRESS", envvar="TEMPORAL_ADDRESS", help="The server's HOST:PORT.")
    ],
    secret: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Let jobs use only these secrets.")] = None,
) -> None:
    """Play the rows that `handrail replay --temporal` submits, until stopped."""
    with errors_explained():
        require_extra("temporal", "temporalio")
        from handrail import events
        from handrail.rpa.batch.temporal.worker import serve
        from handrail.safety.terminal import console, one_line

        def on_event(event: events.Event) -> None:
            if isinstance(event, events.RowEnded):
                console.print(f"Row {event.row} {event.status}. {one_line(event.error)}", soft_wrap=True)

        queue = TaskQueueOptions.read(**part(given, TaskQueueOptions)).task_queue
        own = {**part(given, StoreOptions), "workers": WorkerOptions.read(**part(given, WorkerOptions)).workers}
        ready = f"Waiting for rows on the task queue {queue} at {temporal}."
        run_async(
            serve(temporal, queue, tuple(secret or ()), own, on_event, lambda: console.print(ready, soft_wrap=True))
        )


@with_flags(
    Options=(StoreOptions, ScreenOptions), Safety=(options.ConfirmOptions, options.SecretOptions), **SCREEN_PANELS
)
def mcp(given: Given, var: Variables = None) -> None:
    """Serve a browser or a desktop to an MCP client over standard input and output."""
    with errors_explained():
        require_extra("mcp", "mcp")
        from handrail.cli.drive import announce_live_view
        from handrail.core.setup import check_driver
        from handrail.core.task import Task
        from handrail.safety.secrets import Secrets

        kind = chosen_kind(given, or_environment=True) or BROWSER
        driver, settings = make_driver(kind, given), AgentOptions.read(**part(given, AgentOptions))
        if (kind is HOST or getattr(driver.options, "display", None)) and settings.approve != "all":
            raise UsageError("The client would act on a screen that is not a sandbox. Add --approve all to allow that.")
        secrets = Secrets(settings)
        check_driver(driver, settings, secrets)
        task = Task.read("The actions of an MCP client", read_variables(var), secrets)

        async def work() -> None:
            # The SDK takes as long to load as a screen takes to start.
            loading = asyncio.create_task(asyncio.to_thread(importlib.import_module, "handrail.mcp_server"))
            try:
                async with driver:
                    announce_live_view(driver)
                    await loading
                    from handrail.mcp_server import serve

                    await serve(driver, settings, secrets, task)
            except asyncio.CancelledError:
                os._exit(EXIT_CODES["interrupted"])  # all is closed, and an ordinary exit would wait for more input

        run_async(work())
