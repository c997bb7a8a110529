"""`Agent`: checks the options, and begins or resumes one run at a time."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from pydantic import PydanticUserError, TypeAdapter

from handrail import events
from handrail.core.setup import Setup, check_driver
from handrail.core.task import Task
from handrail.core.tools import by_name
from handrail.options import AgentOptions, Approve
from handrail.runs.journal import Journal, Listener
from handrail.runs.result import Output, Result
from handrail.runs.resume import ResumeState
from handrail.runs.store import find_run
from handrail.safety.final_check import Outcome, OutcomeCheck
from handrail.safety.secrets import Secrets
from handrail_drivers.protocol import Driver
from handrail_sandbox.errors import UsageError

if TYPE_CHECKING:
    from handrail.core.run import Run
    from handrail.safety.approval import Approver


class Agent(Generic[Output]):
    """Carries out tasks on a driver. Wrong use raises `UsageError`; every other ending is a `Result`."""

    def __init__(
        self,
        driver: Driver,
        *,
        approve: "Approve | Approver | None" = None,
        tools: Iterable[Callable[..., Any]] = (),
        output_type: type[Output] | None = None,
        check: OutcomeCheck | None = None,
        on_event: Listener | None = None,
        **options: Any,
    ) -> None:
        """`options` are the fields of `AgentOptions`. The driver need not have started yet."""
        approver = approve if callable(approve) else None
        if approve is not None and not approver:
            options["approve"] = approve
        self.options = AgentOptions.read(**options)
        secrets = Secrets(self.options)
        check_driver(driver, self.options, secrets)
        self._listeners = [on_event] if on_event else []
        self._busy = False
        python_only = {"output_type": output_type, "check": check, "tools": tools}
        self._setup = Setup(
            driver=driver,
            options=self.options,
            key=self.options.key(),
            secrets=secrets,
            approver=approver,
            tools=by_name(tools),
            output=_adapter(output_type),
            outcome=Outcome(driver, self.options, check),
            python_only=tuple(name for name, given in python_only.items() if given),
        )

    async def run(self, task: str, variables: Mapping[str, object] | None = None) -> Result[Output]:
        """`variables` fill `{{NAME}}` in the task, and become the variables of a script compiled from the run."""
        return await self._begin(self._task(task, variables))

    async def resume(self, run: str | Path, reply: str = "") -> Result[Output]:
        """Carry on a stopped run, under this agent's options. `reply` answers the model's question, or guides it."""
        with self._alone(), Journal(find_run(run, self.options.runs_dir)) as journal:
            past = ResumeState.read(journal.folder, reply)
            self._setup.check_guards(past.started)
            task = Task(past.started.task, past.started.template, past.started.variables)
            return await self._new_run(journal, task).carry_on(past, reply)

    async def stream(
        self, task: str, variables: Mapping[str, object] | None = None
    ) -> AsyncGenerator[events.Event, None]:
        """Yield the run's events; the last is `Finished`. Closing the stream early interrupts the run."""
        queue: asyncio.Queue[events.Event | None] = asyncio.Queue()
        running = asyncio.create_task(self._begin(self._task(task, variables), queue.put_nowait))
        running.add_done_callback(lambda _: queue.put_nowait(None))
        try:
            while event := await queue.get():
                if isinstance(event, events.Finished):
                    await running  # so that a caller who stops here finds the report written and the lock free
                yield event
            await running
        finally:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)

    def _task(self, task: str, variables: Mapping[str, object] | None) -> Task:
        return Task.read(task, variables or {}, self._setup.secrets)

    async def _begin(self, task: Task, *listeners: Listener) -> Result[Output]:
        with self._alone(), Journal.create(self.options.runs_dir) as journal:
            return await self._new_run(journal, task, *listeners).begin()

    def _new_run(self, journal: Journal, task: Task, *listeners: Listener) -> "Run":
        from handrail.core.run import Run  # late, so that the command line can load it while its screen starts

        journal.listeners += [*self._listeners, *listeners]
        return Run(self._setup, journal, task)

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        if self._busy:
            raise UsageError("This agent is already running. Runs at the same time each need a driver and an agent.")
        self._busy = True
        try:
            yield
        finally:
            self._busy = False


def _adapter(output_type: type[Output] | None) -> TypeAdapter[Output] | None:
    try:
        adapter = TypeAdapter(output_type) if output_type else None
        if adapter:
            adapter.json_schema()
    except PydanticUserError:
        raise UsageError(f"{output_type!r} cannot be an output_type. Use a pydantic model.") from None
    return adapter
