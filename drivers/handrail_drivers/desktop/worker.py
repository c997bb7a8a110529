"""The thread of one desktop. Talking to a screen blocks, so all of it happens here and not on the event loop."""

import asyncio
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

from handrail_sandbox.errors import DriverError

T = TypeVar("T")

IDLE_TICK = 0.05
STALL = 30.0
"""Seconds without a checkpoint after which the screen counts as frozen."""


class Abandoned(BaseException):
    """Unwinds a job whose caller was cancelled."""


@dataclass
class Job:
    work: Callable[[], Any]
    outcome: Future[Any] = field(default_factory=Future)
    abandoned: threading.Event = field(default_factory=threading.Event)


class Worker:
    def __init__(self, when_idle: Callable[[], None]) -> None:
        self._when_idle = when_idle
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self._job: Job | None = None
        self._last_checkpoint = time.monotonic()
        self.frozen = False
        threading.Thread(target=self._serve, name="handrail: desktop", daemon=True).start()

    async def run(self, work: Callable[[], T]) -> T:
        """When cancelled, return only once the job has unwound, so that no key is still down."""
        job = Job(work)
        self._jobs.put(job)
        outcome: asyncio.Future[T] = asyncio.wrap_future(job.outcome)
        outcome.add_done_callback(lambda done: done.cancelled() or done.exception())  # nobody may be left to read it
        try:
            await self._await(outcome)
        except asyncio.CancelledError:
            job.abandoned.set()
            await self._await(outcome)
            raise
        if not outcome.done():
            job.abandoned.set()
            raise DriverError(f"The screen has not answered for {STALL:.0f} s. Its server is frozen; start again.")
        return outcome.result()

    def pause(self, seconds: float = 0) -> None:
        """A checkpoint for jobs: it shows that they are alive, and is where they can be cancelled."""
        assert self._job
        abandoned = self._job.abandoned.wait(max(seconds, 0))
        self._last_checkpoint = time.monotonic()
        if abandoned:
            self._job.abandoned.clear()  # the unwinding may have to wait for the application too
            raise Abandoned

    def stop(self, last: Callable[[], None]) -> None:
        """`last` runs whenever the thread gets to it, which on a frozen screen may be never."""
        self._jobs.put(Job(last))
        self._jobs.put(None)

    async def _await(self, outcome: asyncio.Future[T]) -> None:
        began = time.monotonic()
        while not self.frozen and not outcome.done():
            await asyncio.wait([outcome], timeout=1)
            self.frozen = not outcome.done() and time.monotonic() - max(began, self._last_checkpoint) > STALL

    def _serve(self) -> None:
        while True:
            try:
                job = self._job = self._jobs.get(timeout=IDLE_TICK)
            except queue.Empty:
                self._when_idle()
                continue
            if job is None:
                return
            try:
                self.pause()
                job.outcome.set_result(job.work())
            except Abandoned:
                job.outcome.set_result(None)
            except BaseException as error:
                job.outcome.set_exception(error)
            self._job = None
