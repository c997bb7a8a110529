"""What the browser has done since it was last asked: notes, interruptions, writes, and work still under way."""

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
    """The state that the browser's event handlers write, and that settling and observing read."""

    def __init__(self) -> None:
        self.acting = False
        """True from the first action of a batch until the batch has fully settled."""
        self.interruption: Interruption | None = None
        self.unseen_change: str | None = None
        """What replaced the screen between batches, after the last screenshot."""
        self.writes: set[str] = set()
        """The addresses written to while we acted, by the action or not; `OWN_WRITE` for one known to be its own."""
        self.unrelated_writes: set[str] = set()
        """The addresses that, by the tracker's report, only background work wrote to."""
        self.has_downloaded = False
        self.version = 0
        """A counter that grows whenever awaited work starts or ends."""
        self.redact: Callable[[str], str] = str
        """Hides secrets in text that we are about to draw."""
        self._notes: list[Note] = []
        self._awaited: dict[Hashable, float] = {}
        self._changed = asyncio.Event()
        self._tasks: set[asyncio.Future[Any]] = set()

    def note(self, kind: NoteKind, message: str, *data: str) -> None:
        """Add a note for the model, unless it is a repeat. `data` is untrusted text for the `{}` in `message`."""
        note = Note(kind=kind, message=message, data=data)
        if note not in self._notes and sum(other.kind == kind for other in self._notes) < MAX_NOTES_OF_A_KIND:
            self._notes.append(note)

    @property
    def has_download_note(self) -> bool:
        """Whether a download has ended, which no screenshot would show."""
        return any(note.kind == "download" for note in self._notes)

    def take_notes(self) -> tuple[Note, ...]:
        notes, self._notes = self._notes, []
        return tuple(notes)

    def interrupt(self, why: Interruption, *, unseen_change: str | None = None) -> None:
        """Record that the screen was replaced. It ends a running batch; between batches, `unseen_change` is kept."""
        if not self.acting:
            self.unseen_change = unseen_change or self.unseen_change
        elif why != "navigation" or not self.interruption:
            self.interruption = why

    def expect(self, work: Hashable, seconds: float) -> None:
        """Make settling wait until `finish(work)`, for `seconds` at most."""
        self._awaited[work] = time.monotonic() + seconds
        self.wake()

    def expect_download(self, seconds: float) -> None:
        """Make settling wait for a download, unless the browser has announced it already."""
        if not self.has_downloaded and "download" not in self._awaited:
            self.expect("download", seconds)

    def finish(self, work: Hashable) -> None:
        if self._awaited.pop(work, None) is not None:
            self.wake()

    def wake(self) -> None:
        self.version += 1
        self._changed.set()

    @property
    def awaited_until(self) -> float:
        return max(self._awaited.values(), default=0)

    async def wait_for_change(self, until: float) -> None:
        """Wait for work to start or end."""
        self._changed.clear()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._changed.wait(), until - time.monotonic())

    def take_unfinished(self) -> list[Hashable]:
        """Stop waiting for all work, and return what was unfinished."""
        unfinished, self._awaited = self._awaited, {}
        return list(unfinished)

    def spawn(self, work: Awaitable[Any], *, awaited: float = 0) -> asyncio.Future[Any]:
        """Run work in the background and ignore its failure, which only means that its tab or browser has gone.

        Settling waits for it for up to `awaited` seconds.
        """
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
