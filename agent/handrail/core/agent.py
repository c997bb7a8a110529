"""`Agent`: checks the options, and starts or resumes one run at a time."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from pydantic import PydanticUserError, TypeAdapter

from handrail import events
from handrail.core.listeners import EventHandler, EventRelay
from handrail.core.setup import AgentSetup, check_driver
from handrail.core.task import Task
from handrail.core.tools import by_name
from handrail.models.protocol import Model
from handrail.options import AgentOptions, Approve, ModelOptions
from handrail.runs.journal import Journal, Listener
from handrail.runs.result import Output, Result
from handrail.runs.resume import ResumeState
from handrail.runs.store import find_run
from handrail.safety.answers import Approver
from handrail.safety.final_check import FinalCheck, OutcomeCheck
from handrail.safety.secrets import Secrets
from handrail_drivers.protocol import Driver
from handrail_sandbox.errors import UsageError

if TYPE_CHECKING:
    from handrail.core.run import Run


class Agent(Generic[Output]):
    """Carries out tasks: shows a driver's screen to a model, gets approval for its actions, and runs them.

    Args:
        driver: A `Browser`, a `Desktop`, a `Host` or your own `Driver`. It must be open by the time a task runs.
        approve: `"ask"`, `"routine"`, `"all"`, or a function that answers each `Question`.
        model: The name of a model on the Responses API, or your own `Model`, which needs no API key.
        tools: Typed functions, sync or async, that the model may call.
        output_type: A pydantic model that the final answer must match. It becomes `Result.output`.
        check: Called with the driver once the model says that it is done. A false result makes the run `failed`.
        on_event: Called with each event of a run. An async one is awaited, in order, before the run returns.
        **options: The options in docs/reference.md, such as `max_steps`.

    Raises:
        UsageError: An argument is wrong, the API key is missing, or the driver cannot honour an option.
    """

    def __init__(
        self,
        driver: Driver,
        *,
        approve: Approve | Approver | None = None,
        model: str | Model | None = None,
        tools: Iterable[Callable[..., Any]] = (),
        output_type: type[Output] | None = None,
        check: OutcomeCheck | None = None,
        on_event: EventHandler | None = None,
        **options: Any,
    ) -> None:
        approver = approve if callable(approve) else None
        if approve is not None and not approver:
            options["approve"] = approve
        own_model = None if isinstance(model, str) else model
        if own_model is not None:
            _check_model(own_model, options)
        if model is not None:
            options["model"] = model if isinstance(model, str) else type(model).__name__
        self.options: AgentOptions = AgentOptions.read(**options)
        secrets = Secrets(self.options)
        check_driver(driver, self.options, secrets)
        self._on_event = on_event
        self._busy = False
        python_only = {"output_type": output_type, "check": check, "tools": tools, "model": own_model is not None}
        self._setup = AgentSetup(
            driver=driver,
            options=self.options,
            model=self.options.endpoint() if own_model is None else own_model,
            secrets=secrets,
            approver=approver,
            tools=by_name(tools),
            output=_adapter(output_type),
            final_check=FinalCheck(driver, self.options, check),
            python_only=tuple(name for name, given in python_only.items() if given),
        )

    async def run(self, task: str, variables: Mapping[str, object] | None = None) -> Result[Output]:
        """Carry out a task, and return how the run ended. A run that fails is a `Result` too, not an exception.

        Args:
            task: What to do, in plain words.
            variables: The values of `{{NAME}}` in the task. A script compiled from the run has these variables.

        Raises:
            UsageError: The task is empty or names a variable with no value, or this agent is already running.
        """
        return await self._begin(self._task(task, variables))

    async def resume(self, run: str | Path, reply: str = "") -> Result[Output]:
        """Continue a stopped run under this agent's options, and return how it ended.

        Args:
            run: The run's id or its folder.
            reply: The answer to the model's question, or guidance for it.

        Raises:
            UsageError: The run is missing, live or completed, or it had a guard that this agent lacks.
        """
        with self._exclusive(), Journal(find_run(run, self.options.runs_dir)) as journal:
            past = ResumeState.read(journal.folder, reply)
            self._setup.check_guards(past.started)
            task = Task(past.started.task, past.started.template, past.started.variables)
            async with EventRelay(self._on_event) as listener:
                return await self._new_run(journal, task, listener).resume(past, reply)

    async def stream(
        self, task: str, variables: Mapping[str, object] | None = None
    ) -> AsyncGenerator[events.Event, None]:
        """Carry out a task as `run` does, and yield its events up to `Finished`. Closing early interrupts the run."""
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
        with self._exclusive(), Journal.create(self.options.runs_dir) as journal:
            async with EventRelay(self._on_event) as listener:
                return await self._new_run(journal, task, listener, *listeners).start()

    def _new_run(self, journal: Journal, task: Task, *listeners: Listener) -> "Run":
        from handrail.core.run import Run  # late, so that the command line can load it while its screen starts

        journal.listeners += listeners
        return Run(self._setup, journal, task)

    @contextlib.contextmanager
    def _exclusive(self) -> Iterator[None]:
        if self._busy:
            raise UsageError("This agent is already running. Runs at the same time each need a driver and an agent.")
        self._busy = True
        try:
            yield
        finally:
            self._busy = False


def _check_model(model: object, options: Mapping[str, Any]) -> None:
    if isinstance(model, type) or not callable(getattr(model, "decide", None)):
        raise UsageError("The model must be a name, or an object with a decide() method. See `Model`.")
    for name in options:
        if name in ModelOptions.model_fields and name not in ("instructions", "price"):
            raise UsageError(f"The option {name} is for the Responses API, so your own model would ignore it. Drop it.")


def _adapter(output_type: type[Output] | None) -> TypeAdapter[Output] | None:
    try:
        adapter = TypeAdapter(output_type) if output_type else None
        if adapter:
            adapter.json_schema()
    except PydanticUserError:
        raise UsageError(f"{output_type!r} cannot be an output_type. Use a pydantic model.") from None
    return adapter
