"""The workers of one job on this machine."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from handrail.rpa.healing import Healer
from handrail.rpa.job import Job
from handrail.rpa.outcomes import Grant, Outcome
from handrail.rpa.worker import Worker
from handrail.runs.journal import Journal
from handrail.safety.secrets import Secrets


class Crew:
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


@contextlib.asynccontextmanager
async def open_crew(
    job: Job, journal: Journal, secrets: Secrets, script_path: Path | None = None
) -> AsyncIterator[Crew]:
    healer = Healer(job, script_path, journal) if job.replay.heal else None
    async with job.screens() as new_driver:
        workers = [Worker(job, new_driver, journal, secrets, healer) for _ in range(job.replay.workers)]
        try:
            yield Crew(workers, healer)
        finally:
            await asyncio.gather(*(worker.close() for worker in workers), return_exceptions=True)
