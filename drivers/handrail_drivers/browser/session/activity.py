"""What the browser has done since somebody last asked: notes, interruptions, writes, and work still under way."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, Literal

from handrail_drivers.notes import Note, NoteKind

Interruption = Literal["navigation", "dialog", "tab"]

MAX_NOTES_OF_A_KIND = 10
OWN_WRITE = "own"


class Activity:
    def __init__(self) -> None:
        self.acting = False
        """From the first action of a batch until it has settled in full."""
        self.interruption: Interruption | None = None
        self.surprise: str | None = None
        """What replaced the screen while we were not acting."""
        self.writes: set[str] = set()
        """The addresses written to while we acted, by the action or not; `OWN_WRITE` for one known to be its own."""
        self.unrelated_writes: set[str] = set()
        """Those that the page says only its background work writes to."""
        self.has_downloaded = False
        self.count = 0
        """Grows whenever awaited work starts or ends."""
        self.conceal: Callable[[str], str] = str
        """Hides secrets in text that we are about to draw."""
        self._notes: list[Note] = []
        self._awaited: dict[Hashable, float] = {}
        self._changed = asyncio.Event()
        self._tasks: set[asyncio.Future[Any]] = set()

    def note(self, kind: NoteKind, message: str, *data: str) -> None:
        note = Note(kind=kind, message=message, data=data)
        if note not in self._notes and sum(other.kind == kind for other in self._notes) < MAX_NOTES_OF_A_KIND:
            self._notes.append(note)

    @property
    def has_news(self) -> bool:
        """Whether something has happened that no picture shows."""
        return any(note.kind == "download" for note in self._notes)

    def take_notes(self) -> tuple[Note, ...]:
        notes, self._notes = self._notes, []
        return tuple(notes)

    def interrupt(self, why: Interruption, *, surprise: str | None = None) -> None:
        if not self.acting:
            self.surprise = surprise or self.surprise
        elif why != "navigation" or not self.interruption:
            self.interruption = why

    def expect(self, work: Hashable, seconds: float) -> None:
        """Make settling wait for this work, for so long at most."""
        self._awaited[work] = time.monotonic() + seconds
        self.wake()

    def expect_download(self, seconds: float) -> None:
        """The browser may announce a download before or after the sign that made us expect it."""
        if not self.has_downloaded and "download" not in self._awaited:
            self.expect("download", seconds)

    def finish(self, work: Hashable) -> None:
        if self._awaited.pop(work, None) is not None:
            self.wake()

    def wake(self) -> None:
        self.count += 1
        self._changed.set()

    @property
    def awaited_until(self) -> float:
        return max(self._awaited.values(), default=0)

    async def change(self, until: float) -> None:
        """Wait for work to start or end."""
        self._changed.clear()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), until - time.monotonic())

    def take_unfinished(self) -> list[Hashable]:
        """Stop waiting for everything, and say what that was."""
        unfinished, self._awaited = self._awaited, {}
        return list(unfinished)

    def spawn(self, work: Awaitable[Any], *, awaited: float = 0) -> asyncio.Future[Any]:
        """Run work whose failure harms nobody, since the tab or the browser that it was for has gone."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        if awaited:
            self.expect(task, awaited)
        return task

    def _forget(self, task: asyncio.Future[Any]) -> None:
        self._tasks.discard(task)
        self.finish(task)
        if not task.cancelled():
            task.exception()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
