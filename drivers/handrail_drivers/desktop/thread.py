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
FROZEN_SECONDS = 30.0
"""The seconds without a call of `pause` after which the screen counts as frozen."""


class _Cancelled(BaseException):
    """Unwinds a call whose caller was cancelled."""


@dataclass
class _Call:
    """A function that is queued for the thread, and its result."""

    work: Callable[[], Any]
    outcome: Future[Any] = field(default_factory=Future)
    cancelled: threading.Event = field(default_factory=threading.Event)


class ScreenThread:
    """A thread that runs one blocking call at a time, and `when_idle` between them."""

    def __init__(self, when_idle: Callable[[], None]) -> None:
        self._when_idle = when_idle
        self._calls: queue.SimpleQueue[_Call | None] = queue.SimpleQueue()
        self._call: _Call | None = None
        self._last_checkpoint = time.monotonic()
        self.frozen = False
        threading.Thread(target=self._serve, name="handrail: desktop", daemon=True).start()

    async def run(self, work: Callable[[], T]) -> T:
        """Run `work` on the thread and return its result.

        When cancelled, this returns only once `work` has unwound, so that no key is still down.

        Raises:
            DriverError: The screen is frozen.
        """
        call = _Call(work)
        self._calls.put(call)
        outcome: asyncio.Future[T] = asyncio.wrap_future(call.outcome)
        outcome.add_done_callback(lambda done: done.cancelled() or done.exception())  # nobody may be left to read it
        try:
            await self._await(outcome)
        except asyncio.CancelledError:
            call.cancelled.set()
            await self._await(outcome)
            raise
        if not outcome.done():
            call.cancelled.set()
            raise DriverError(
                f"The screen has not answered for {FROZEN_SECONDS:.0f} s. Its X server is frozen. Start again."
            )
        return outcome.result()

    def pause(self, seconds: float = 0) -> None:
        """Sleep inside a call. This shows that the call is alive, and is where it can be cancelled."""
        assert self._call
        cancelled = self._call.cancelled.wait(max(seconds, 0))
        self._last_checkpoint = time.monotonic()
        if cancelled:
            self._call.cancelled.clear()  # the unwinding may have to wait for the application too
            raise _Cancelled

    def stop(self, last: Callable[[], None]) -> None:
        """Run `last` and end the thread, without waiting. On a frozen screen that may never happen."""
        self._calls.put(_Call(last))
        self._calls.put(None)

    async def _await(self, outcome: asyncio.Future[T]) -> None:
        began = time.monotonic()
        while not self.frozen and not outcome.done():
            await asyncio.wait([outcome], timeout=1)
            self.frozen = not outcome.done() and time.monotonic() - max(began, self._last_checkpoint) > FROZEN_SECONDS

    def _serve(self) -> None:
        while True:
            try:
                call = self._call = self._calls.get(timeout=IDLE_TICK)
            except queue.Empty:
                self._when_idle()
                continue
            if call is None:
                return
            try:
                self.pause()
                call.outcome.set_result(call.work())
            except _Cancelled:
                call.outcome.set_result(None)
            except BaseException as error:
                call.outcome.set_exception(error)
            self._call = None
