"""`handrail worker`: plays the rows that Temporal brings, on screens that stay warm between them."""

import asyncio
import contextlib
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

import orjson
from pydantic import ValidationError
from temporalio import activity, worker
from temporalio.client import Client
from temporalio.service import RPCError

from handrail import events
from handrail.core.lifecycle import record_end
from handrail.options import SecretOptions, names_of
from handrail.rpa.batch.pool import WorkerPool, open_pool
from handrail.rpa.batch.temporal.connection import CREDENTIALS, connect, through_outages
from handrail.rpa.batch.temporal.workflow import HEARTBEAT, PLAY, Order, Played, RowWorkflow
from handrail.rpa.job import Job
from handrail.rpa.rows.outcomes import Halted, Outcome, RowAlreadyClaimed
from handrail.rpa.script.model import Script
from handrail.runs.journal import Journal, Listener
from handrail.safety.secrets import Secrets
from handrail_sandbox.environment import KEY_VARIABLES
from handrail_sandbox.errors import ApiError, HandrailError, UsageError

WARM_JOBS = 2
FINISH = timedelta(seconds=60)
"""How long the rows under way get to end when the worker is told to stop."""


@dataclass
class _Warm:
    pool: WorkerPool
    journal: Journal
    stack: contextlib.AsyncExitStack
    users: int = 0


@dataclass
class _Rows:
    client: Client
    options: dict[str, Any]
    """The worker's own, which override a job's."""
    allowed_secrets: set[str]
    on_event: Listener
    _warm: dict[bytes, _Warm] = field(default_factory=dict)
    _opening: asyncio.Lock = field(default_factory=asyncio.Lock)

    @activity.defn(name=PLAY)
    async def play(self, order: Order, attempt: int) -> Played:
        beating = asyncio.create_task(_beat())
        try:
            warm = await self._warm_for(order)
            try:
                return await self._play(warm, order, attempt)
            finally:
                warm.users -= 1
        except HandrailError as error:
            outcome = Outcome("pending", f"On the worker {socket.gethostname()}: {error}")
            return Played(outcome, again=True, halt="error")
        finally:
            beating.cancel()

    async def _play(self, warm: _Warm, order: Order, attempt: int) -> Played:
        info, was_granted = activity.info(), False
        row = self.client.get_workflow_handle(info.workflow_id or "", run_id=info.workflow_run_id)

        async def grant() -> bool:
            nonlocal was_granted
            with contextlib.suppress(RPCError, ApiError):
                was_granted = await through_outages(
                    lambda: row.execute_update(RowWorkflow.grant, attempt, id=str(attempt))
                )
            return was_granted

        try:
            played = Played(await warm.pool.play(order.values, grant))
        except RowAlreadyClaimed:
            return Played(Outcome("pending"), again=True)
        except Halted as halted:
            played = Played(halted.outcome, halt=halted.stop.status)
        except HandrailError as error:
            if not was_granted:
                raise
            played = Played(Outcome("unknown", str(error)), halt="error")
        with contextlib.suppress(HandrailError):  # the outcome matters more than our own record of it
            played.outcome.tell(warm.journal, order.row, order.values)
        evidence = played.outcome.evidence and f"{socket.gethostname()}:{played.outcome.evidence}"
        return replace(played, outcome=replace(played.outcome, evidence=evidence))

    async def _warm_for(self, order: Order) -> _Warm:
        key = orjson.dumps([order.script, order.options], option=orjson.OPT_SORT_KEYS)
        async with self._opening:
            warm = self._warm[key] = self._warm.pop(key) if key in self._warm else await self._open(order)
            warm.users += 1
            idle = [old for old, other in self._warm.items() if not other.users]
            for old in idle[: max(len(self._warm) - WARM_JOBS, 0)]:
                await self._warm.pop(old).stack.aclose()
        return warm

    async def _open(self, order: Order) -> _Warm:
        try:
            script = Script.model_validate(order.script)
        except ValidationError:
            raise UsageError("The job's script is from another version of Handrail. Upgrade the worker.") from None
        job = Job.read(script, order.options | self.options)
        for name in names_of((*job.agent.secret, *job.agent.totp)):
            if name in (*KEY_VARIABLES, *CREDENTIALS) or name not in (self.allowed_secrets or {name}):
                raise UsageError(
                    f"A job may not use {name} as a secret here. The worker's --secret lists those it may."
                )
        secrets = job.secrets()
        async with contextlib.AsyncExitStack() as stack:
            journal = stack.enter_context(Journal.create(job.agent.runs_dir))
            journal.listeners.append(self.on_event)
            job.record_start(journal, f"Rows of the script {script.id}, from Temporal", secrets)
            stack.callback(_close_run, journal)
            pool = await stack.enter_async_context(open_pool(job, journal, secrets))
            return _Warm(pool, journal, stack.pop_all())

    async def close(self) -> None:
        for warm in self._warm.values():
            await warm.stack.aclose()


async def serve(
    address: str,
    task_queue: str,
    secret: tuple[str, ...],
    options: dict[str, Any],
    on_event: Listener,
    on_ready: Callable[[], None],
) -> None:
    """Play rows until cancelled. `options` hold `workers`, the number of rows at a time."""
    allowed = set(Secrets(SecretOptions.read(secret=secret)).all)
    rows = _Rows(await connect(address), options, allowed, on_event)
    polling = worker.Worker(
        rows.client,
        task_queue=task_queue,
        workflows=[RowWorkflow],
        activities=[rows.play],
        max_concurrent_activities=options["workers"],
        graceful_shutdown_timeout=FINISH,
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),  # how long a dead worker holds up its rows
        max_heartbeat_throttle_interval=HEARTBEAT / 5,
    )
    running = asyncio.create_task(polling.run())
    try:
        on_ready()
        await asyncio.shield(running)
    finally:
        await polling.shutdown()
        await rows.close()


async def _beat() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(1)


def _close_run(journal: Journal) -> None:
    record_end(journal, events.Finished(status="completed", text=f"This worker played {journal.step} rows."))
