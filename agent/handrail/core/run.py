"""One run, from its first journal line to its report."""

import asyncio
import contextlib
from typing import Any

import orjson
from pydantic_core import to_jsonable_python

from handrail import events
from handrail.api.client import Client
from handrail.api.retries import Retries
from handrail.core.calls import Calls
from handrail.core.ending import Ending
from handrail.core.executor import Executor
from handrail.core.lifecycle import record_end, record_start
from handrail.core.loop import Loop
from handrail.core.screen import Screen
from handrail.core.setup import Setup
from handrail.core.task import Task
from handrail.models.responses.conversation import Brief, Conversation
from handrail.models.responses.model import Model
from handrail.runs.journal import Journal
from handrail.runs.login import Login
from handrail.runs.result import Result, Stop
from handrail.runs.resume import RESUMED, ResumeState
from handrail.safety.approval import Approvals
from handrail.safety.confirm import Gate
from handrail.safety.limits import Limits
from handrail.safety.stuck import StuckDetector
from handrail_sandbox.errors import ApiError, HandrailError, StorageError, UsageError

SAVE_LOGIN_SECONDS = 2


class Run:
    def __init__(self, setup: Setup, journal: Journal, task: Task) -> None:
        self._setup = setup
        self._journal = journal
        self._task = task
        self._cost = 0.0 if setup.options.known_price else None
        self._login = Login(setup.driver, journal.folder, setup.secrets.redact_data)
        self._limits = Limits(setup.options, setup.options.known_price)
        brief = Brief(
            task=task.text,
            size=setup.driver.size,
            functions=tuple(tool.definition for tool in setup.tools.values()),
            placeholders=tuple(secret.placeholder for secret in setup.secrets.all.values()),
            output_schema=orjson.dumps(setup.output.json_schema()).decode() if setup.output else "",
            instructions=setup.secrets.redact(setup.options.instructions),
        )
        self._conversation = Conversation(brief, setup.options, journal)
        journal.listeners[:0] = [self._count_cost, self._limits, self._conversation.digest]

    async def begin(self) -> Result[Any]:
        return await self._finish(None, "")

    async def carry_on(self, past: ResumeState, reply: str) -> Result[Any]:
        for event in past.history:
            self._count_cost(event)
            self._conversation.digest(event)
        self._journal.step = past.history[-1].step
        return await self._finish(past, reply)

    async def _finish(self, past: ResumeState | None, reply: str) -> Result[Any]:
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
        setup, options = self._setup, self._setup.options
        retries = Retries(options.retry_waits, self._note_retry)
        client = Client(
            options.base_url, setup.key, provider=options.profile, timeout=options.request_timeout, retries=retries
        )
        loop = self._wire(client)
        try:
            async with client:
                if past:
                    await self._login.restore(past.location)
                await loop.run([RESUMED] if past else [])
        except Stop as stop:
            if not loop.screen.is_journalled:
                loop.screen.record(await loop.screen.capture())
            if stop.status == "completed" and (failure := await setup.outcome.failure()):
                return Stop(
                    "failed", f"The model said that it was done, but {failure.rstrip('.')}. It said: {stop.text}"
                )
            return stop

    def _wire(self, client: Client) -> Loop:
        setup, options, journal, limits = self._setup, self._setup.options, self._journal, self._limits
        screen = Screen(setup.driver, journal, setup.secrets)
        approvals = Approvals(options, setup.approver, screen, journal, limits)
        gate = Gate(options.confirm, approvals.require, setup.secrets.reveal) if options.confirm else None
        executor = Executor(screen, journal, gate, limits.check_time)
        return Loop(
            screen=screen,
            conversation=self._conversation,
            model=Model(client, self._conversation, options, journal, limits, setup.secrets.redact),
            calls=Calls(setup.tools, approvals, executor, screen, journal, limits),
            ending=Ending(setup.output),
            progress=StuckDetector(screen),
            login=self._login,
        )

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
        journal, text = self._journal, self._redact(stop.text, key_too=stop.status == "error")
        cost = self._cost and round(self._cost, 6)
        output = self._setup.secrets.redact_data(to_jsonable_python(stop.output))
        record_end(journal, events.Finished(status=stop.status, text=text, output=output, cost_usd=cost))
        if stop.status == "completed":
            self._login.forget()
        else:
            with contextlib.suppress(StorageError, TimeoutError):
                await asyncio.wait_for(self._login.save(), SAVE_LOGIN_SECONDS)
        return Result(stop.status, text, stop.output, journal.step, cost, journal.folder.name, journal.folder)

    def _note_retry(self, error: ApiError, seconds: float) -> None:
        self._journal.record(events.Retrying(reason=self._redact(str(error), key_too=True), seconds=seconds))

    def _redact(self, text: str, *, key_too: bool) -> str:
        """Servers echo a refused key in their errors. A stand-in such as `test` is left, as it may be a word."""
        key = self._setup.key
        return self._setup.secrets.redact(text.replace(key, "[the key]") if key_too and len(key) >= 8 else text)

    def _count_cost(self, event: events.Event) -> None:
        if isinstance(event, events.Spent) and self._cost is not None:
            self._cost += event.cost_usd or 0
