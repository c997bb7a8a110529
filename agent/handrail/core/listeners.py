"""Delivers events to the user's `on_event`, which may be a plain or an async function."""

import asyncio
import inspect
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Self

from handrail.events import Event

EventHandler = Callable[[Event], object]
LAST_EVENTS_SECONDS = 2
"""How long an async handler may take over its backlog once the run has raised or was cancelled."""


class EventRelay:
    """A journal's listener that calls a handler, and awaits its results in order before `async with` ends.

    What an async handler raises is raised at the next event, or at the end of the block.
    """

    def __init__(self, handler: EventHandler | None) -> None:
        self._handler = handler
        self._backlog: deque[Awaitable[object]] = deque()
        self._worker: asyncio.Task[None] | None = None
        self._error: Exception | None = None

    def __call__(self, event: Event) -> None:
        if self._handler and inspect.isawaitable(result := self._handler(event)):
            self._backlog.append(result)
            if not self._worker or self._worker.done():
                self._worker = asyncio.create_task(self._work())
        self._raise_error()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, raised: object, *details: object) -> None:
        if not self._worker:
            return
        try:
            await asyncio.wait([self._worker], timeout=LAST_EVENTS_SECONDS if raised else None)
        finally:
            self._worker.cancel()
            while self._backlog:
                if inspect.iscoroutine(unstarted := self._backlog.pop()):
                    unstarted.close()
        if not raised:
            self._raise_error()

    async def _work(self) -> None:
        while self._backlog:
            try:
                await self._backlog.popleft()
            except Exception as error:
                self._error = self._error or error

    def _raise_error(self) -> None:
        error, self._error = self._error, None
        if error:
            raise error
