"""The workers of one job on this machine."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

import handrail
from handrail.core.drivers import BROWSER
from handrail.rpa.job import Job
from handrail.rpa.replay.healing import Healer
from handrail.rpa.replay.worker import Worker
from handrail.rpa.rows.outcomes import Grant, Outcome
from handrail.runs.journal import Journal
from handrail.safety.secrets import Secrets
from handrail_drivers.protocol import Driver
from handrail_sandbox.errors import DriverError


class WorkerPool:
    def __init__(self, workers: list[Worker], healer: Healer | None) -> None:
        self.healer = healer
        self._idle: asyncio.LifoQueue[Worker] = asyncio.LifoQueue()  # the last used is the one that is warm
        for worker in workers:
            self._idle.put_nowait(worker)

    async def play(self, values: dict[str, str], grant: Grant) -> Outcome:
        """As `Worker.play`, on the next free worker."""
        worker = await self._idle.get()
        try:
            return await worker.play(values, grant)
        finally:
            self._idle.put_nowait(worker)


class _Screens:
    """Makes a job's drivers. Browsers share one process, which is started again if it dies."""

    def __init__(self, job: Job, stack: contextlib.AsyncExitStack) -> None:
        self._job = job
        self._stack = stack
        self._process: handrail.Chromium | None = None
        self._starting = asyncio.Lock()

    async def open_driver(self, stack: contextlib.AsyncExitStack) -> Driver:
        source = self._job.source
        if source.kind is not BROWSER or source.is_shared or not source.accepts("process"):
            return await source.open(stack)
        async with self._starting:
            process = await self._living_process()
        return await source.open(stack, process=process)

    async def _living_process(self) -> "handrail.Chromium":
        with contextlib.suppress(DriverError):  # `browser` raises it once the process is gone
            if self._process and self._process.browser:
                return self._process
        shared = {name: value for name, value in self._job.source.options.items() if name in handrail.Chromium.OPTIONS}
        self._process = await self._stack.enter_async_context(handrail.Chromium(**shared))
        return self._process


@contextlib.asynccontextmanager
async def open_pool(
    job: Job, journal: Journal, secrets: Secrets, script_path: Path | None = None
) -> AsyncIterator[WorkerPool]:
    healer = Healer(job, script_path, journal) if job.replay.heal else None
    async with contextlib.AsyncExitStack() as stack:
        screens = _Screens(job, stack)
        workers = [Worker(job, screens.open_driver, journal, secrets, healer) for _ in range(job.replay.workers)]
        try:
            yield WorkerPool(workers, healer)
        finally:
            await asyncio.gather(*(worker.close() for worker in workers), return_exceptions=True)
