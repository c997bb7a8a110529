"""One run, from its first journal line to its report."""

import asyncio
import contextlib
from functools import partial
from typing import Any

import orjson
from pydantic_core import to_jsonable_python

from handrail import events
from handrail.core.calls import CallRunner
from handrail.core.decider import Decider
from handrail.core.executor import Executor
from handrail.core.final_answer import AnswerReader
from handrail.core.lifecycle import record_end, record_start
from handrail.core.loop import Loop
from handrail.core.screen import Screen
from handrail.core.setup import AgentSetup
from handrail.core.task import Task
from handrail.models.digest import Digest
from handrail.models.protocol import Model, ModelRequest, TokenUsage
from handrail.models.responses.model import ResponsesModel
from handrail.options import Endpoint
from handrail.runs.journal import Journal
from handrail.runs.login import LoginStore
from handrail.runs.result import Result, Stop
from handrail.runs.resume import RESUMED, ResumeState
from handrail.safety.approval import Approvals
from handrail.safety.confirm import Gate
from handrail.safety.limits import Limits
from handrail.safety.stuck import StuckDetector
from handrail_sandbox.errors import ApiError, HandrailError, StorageError, UsageError

SAVE_LOGIN_SECONDS = 2


class Run:
    """Puts the parts of the loop together, runs it, and turns its ending into a `Result`."""

    def __init__(self, setup: AgentSetup, journal: Journal, task: Task) -> None:
        self._setup = setup
        self._journal = journal
        self._task = task
        self._costs: list[float | None] = []
        self._login = LoginStore(setup.driver, journal.folder, setup.secrets.redact_data)
        self._limits = Limits(setup.options, setup.options.known_price)
        self._digest = Digest()
        journal.listeners[:0] = [self._count_cost, self._limits, self._digest]

    async def start(self) -> Result[Any]:
        return await self._run_to_end(None, "")

    async def resume(self, past: ResumeState, reply: str) -> Result[Any]:
        for event in past.history:
            self._count_cost(event)
            self._digest(event)
        self._journal.step = past.history[-1].step
        return await self._run_to_end(past, reply)

    async def _run_to_end(self, past: ResumeState | None, reply: str) -> Result[Any]:
        try:
            self._record_start(resumed=past is not None, reply=reply)
            stop = await self._work(past)
        except UsageError as error:
            await self._end(Stop("error", str(error)))
            raise
        except HandrailError as error:
            stop = Stop("error", str(error))
        except (asyncio.CancelledError, KeyboardInterrupt):
            await self._end(Stop("interrupted", "The run was interrupted. It can be resumed."))
            raise
        except (Exception, SystemExit) as error:
            await self._end(Stop("error", f"The run ended on an unexpected {error!r}."))
            raise
        return await self._end(stop)

    async def _work(self, past: ResumeState | None) -> Stop:
        setup = self._setup
        screen = Screen(setup.driver, self._journal, setup.secrets, self._task.variables.values())
        try:
            async with self._open_model() as model:
                if past:
                    await self._login.restore(past.location)
                await self._build_loop(screen, model).run([RESUMED] if past else [])
        except Stop as stop:
            await screen.finish()
            if stop.status == "completed" and (failure := await setup.final_check.failure()):
                return Stop(
                    "failed", f"The model said that it was done, but {failure.rstrip('.')}. It said: {stop.text}"
                )
            return stop

    def _open_model(self) -> contextlib.AbstractAsyncContextManager[Model]:
        if not isinstance(self._setup.model, Endpoint):
            return contextlib.nullcontext(self._setup.model)
        return ResponsesModel(
            self._setup.options,
            self._setup.model,
            journal=self._journal,
            digest=self._digest,
            check_limits=self._limits.check_before_request,
            record_usage=self._record_usage,
            on_retry=self._record_retry,
        )

    def _build_loop(self, screen: Screen, model: Model) -> Loop:
        setup, options, journal, limits = self._setup, self._setup.options, self._journal, self._limits
        approvals = Approvals(options, setup.approver, screen, journal, limits)
        gate = Gate(options.confirm, approvals.require, setup.secrets.reveal) if options.confirm else None
        executor = Executor(screen, journal, gate, limits.check_time)
        base_request = partial(
            ModelRequest,
            self._task.text,
            size=setup.driver.size,
            tools=tuple(tool.spec for tool in setup.tools.values()),
            secrets=tuple(secret.placeholder for secret in setup.secrets.all.values()),
            output_schema=orjson.dumps(setup.output.json_schema()).decode() if setup.output else "",
            variables=tuple(self._task.variables),
            instructions=setup.secrets.redact(options.instructions),
        )
        decider = Decider(
            model,
            base_request,
            digest=self._digest,
            journal=journal,
            limits=limits,
            redact=setup.secrets.redact,
            record_usage=self._record_usage,
        )
        calls = CallRunner(setup.tools, approvals, executor, screen, journal, limits)
        return Loop(screen, decider, calls, AnswerReader(setup.output), StuckDetector(screen), self._login)

    def _record_start(self, *, resumed: bool, reply: str) -> None:
        setup, redact = self._setup, self._setup.secrets.redact_data
        record_start(
            self._journal,
            setup.driver,
            setup.options,
            redact,
            task=self._task.text,
            template=self._task.template,
            variables=self._task.variables,
            python_only=setup.python_only,
            resumed=resumed,
            reply=redact(reply),
        )

    async def _end(self, stop: Stop) -> Result[Any]:
        journal, text = self._journal, self._redact(stop.text, key_too=stop.status in ("error", "blocked"))
        cost = self._total_cost()
        output = self._setup.secrets.redact_data(to_jsonable_python(stop.output))
        record_end(journal, events.Finished(status=stop.status, text=text, output=output, cost_usd=cost))
        if stop.status == "completed":
            self._login.forget()
        else:
            with contextlib.suppress(StorageError, TimeoutError):
                await asyncio.wait_for(self._login.save(), SAVE_LOGIN_SECONDS)
        return Result(stop.status, text, stop.output, journal.step, cost, journal.folder.name, journal.folder)

    def _record_usage(self, usage: TokenUsage) -> None:
        options, cost = self._setup.options, usage.cost_usd
        tokens = {name: getattr(usage, name) for name in ("input_tokens", "cached_tokens", "output_tokens")}
        if options.price or cost is None:
            cost = options.cost_of(**tokens, web_searches=usage.web_searches)
        self._journal.record(events.Spent(**tokens, cost_usd=cost))

    def _record_retry(self, error: ApiError, seconds: float) -> None:
        self._journal.record(events.Retrying(reason=self._redact(str(error), key_too=True), seconds=seconds))

    def _redact(self, text: str, *, key_too: bool) -> str:
        """Remove secrets and, with `key_too`, the API key, which servers echo. A short key may be a word, and stays."""
        key = self._setup.model.key if isinstance(self._setup.model, Endpoint) else ""
        return self._setup.secrets.redact(text.replace(key, "[the key]") if key_too and len(key) >= 8 else text)

    def _count_cost(self, event: events.Event) -> None:
        if isinstance(event, events.Spent):
            self._costs.append(event.cost_usd)

    def _total_cost(self) -> float | None:
        is_known = self._setup.options.known_price or (self._costs and None not in self._costs)
        return round(sum(filter(None, self._costs), 0.0), 6) if is_known else None
