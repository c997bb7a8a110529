"""Hands a batch's rows to Temporal, and brings their outcomes back to the ledger."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from itertools import count
from typing import TypeVar, cast

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from handrail import events
from handrail.rpa.batch.ledger import ELSEWHERE, Ledger
from handrail.rpa.batch.temporal.connection import connect, through_outages
from handrail.rpa.batch.temporal.workflow import Order, Played, RowWorkflow
from handrail.rpa.job import Job
from handrail.rpa.rows.outcomes import RUNNABLE, Halted, Outcome, RowAlreadyClaimed
from handrail.rpa.rows.rows import Row
from handrail.runs.journal import Journal
from handrail.runs.result import Stop
from handrail_sandbox.errors import ApiError

T = TypeVar("T")

QUIET_SECONDS = 25
_HANDED_OVER = Outcome("unknown", "It is with Temporal. The same command, with --temporal, fetches its outcome.")
_LOST = Outcome("unknown", "Its workflow was ended by hand, or Temporal no longer has it.")


class Submitter:
    def __init__(self, client: Client, job: Job, ledger: Ledger, journal: Journal) -> None:
        self._client = client
        self._job = job
        self._ledger = ledger
        self._journal = journal
        self._script = job.script.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        self._options = job.for_workers()
        self._in_order = asyncio.Lock()
        self._open: set[str] = set()
        self._is_stopping = False
        self._last_news = time.monotonic()
        self._last_told = ""

    async def play(self, row: Row) -> Outcome:
        """The ledger shows the row as taken from before its workflow starts, so that no local replay repeats it."""
        owner = self._ledger.entry(row.key).owner
        try:
            if not owner.startswith(f"{ELSEWHERE}:"):
                async with self._in_order:
                    if self._is_stopping or not self._ledger.record(row.key, ELSEWHERE, _HANDED_OVER):
                        raise RowAlreadyClaimed
                    owner = f"{ELSEWHERE}:{await self._start(row)}"
                    self._ledger.record(row.key, ELSEWHERE, _HANDED_OVER, next_owner=owner)
            played = await self._result(owner.partition(":")[2])
        except RPCError as error:
            raise ApiError(f"Temporal refused a request: {error.message}") from None
        self._ledger.record(row.key, owner, played.outcome, next_owner="")
        self._last_news, self._last_told = time.monotonic(), ""
        if played.halt:
            raise Halted(Stop(cast(events.Status, played.halt), played.outcome.error), played.outcome)
        return played.outcome

    async def withdraw_when(self, stopping: asyncio.Event) -> None:
        """Take back every row that has not reached its commit."""
        await stopping.wait()
        async with self._in_order:
            self._is_stopping = True
        signals = [self._client.get_workflow_handle(name).signal(RowWorkflow.withdraw) for name in self._open]
        await asyncio.gather(*signals, return_exceptions=True)

    async def _start(self, row: Row) -> str:
        """A row's workflows are numbered. A new one starts only after each earlier one has surely written nothing."""
        retries = self._ledger.entry(row.key).retries
        for number in count():
            name = f"handrail-{row.key}-{retries}-{number}"
            if await self._patiently(partial(self._start_or_join, name, row)):
                self._open.add(name)
                break
        return name

    async def _start_or_join(self, name: str, row: Row) -> bool:
        try:
            await self._client.start_workflow(
                RowWorkflow.run,
                Order(self._script, self._options, row.number, row.values),
                id=name,
                task_queue=self._job.replay.task_queue,
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
            )
        except WorkflowAlreadyStartedError:
            is_running = (
                await self._client.get_workflow_handle(name).describe()
            ).status is WorkflowExecutionStatus.RUNNING
            return is_running or (await self._result(name)).outcome.status not in RUNNABLE
        return True

    async def _result(self, name: str) -> Played:
        self._open.add(name)
        try:
            return await self._patiently(self._client.get_workflow_handle_for(RowWorkflow.run, name).result)
        except WorkflowFailureError:
            return Played(_LOST)
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            return Played(_LOST)
        finally:
            self._open.discard(name)

    async def watch_for_workers(self) -> None:
        queue, address = self._job.replay.task_queue, self._job.replay.temporal
        request = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        advice = f"The job waits. Start a worker with: handrail worker --temporal {address}"
        while True:
            with contextlib.suppress(RPCError):
                if not (await self._client.workflow_service.describe_task_queue(request)).pollers:
                    self._tell(f"No worker is on the task queue {queue}. {advice}")
                elif time.monotonic() - self._last_news > QUIET_SECONDS:  # Temporal lists a dead one for minutes
                    self._tell(f"No row has ended for {QUIET_SECONDS} s, so there may be no worker left. {advice}")
            await asyncio.sleep(2)

    async def _patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        return await through_outages(call, self._tell)

    def _tell(self, text: str) -> None:
        if text != self._last_told:
            self._last_told = text
            self._journal.record(events.Retrying(reason=text))


@contextlib.asynccontextmanager
async def open_submitter(
    address: str, job: Job, ledger: Ledger, journal: Journal, stopping: asyncio.Event
) -> AsyncIterator[Submitter]:
    submitter = Submitter(await connect(address), job, ledger, journal)
    tasks = [asyncio.create_task(work) for work in (submitter.watch_for_workers(), submitter.withdraw_when(stopping))]
    try:
        yield submitter
    finally:
        for task in tasks:
            task.cancel()
