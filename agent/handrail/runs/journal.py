"""A run's folder: `journal.jsonl`, written ahead of each action, and frames named by their content."""

import contextlib
import errno
import fcntl
import hashlib
import logging
import os
import re
import secrets
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Self

import orjson
from pydantic import TypeAdapter, ValidationError

from handrail.events import FORMAT, Event, Started
from handrail.runs.migrations import from_format_1
from handrail_drivers.protocol import Frame
from handrail_sandbox.errors import StorageError, UsageError

JOURNAL = "journal.jsonl"
Listener = Callable[[Event], None]

_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")
"""JSON allows these in a string, but many readers of lines end a line at them."""
_logger = logging.getLogger("handrail")


class Journal:
    """Writes a run's events and frames. It holds the run's lock, which is released however the process ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.step = 0
        self.listeners: list[Listener] = []
        with _storing(folder):
            self._file = os.open(folder / JOURNAL, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
        if not _lock(self._file):
            os.close(self._file)
            raise UsageError(f"Run {folder.name} is in use by another process. Wait for it to end, or stop it.")
        # A crash can tear the last line. It was never acted on, since an action waits for its whole line.
        self._length = (folder / JOURNAL).read_bytes().rfind(b"\n") + 1
        os.ftruncate(self._file, self._length)

    @classmethod
    def create(cls, runs_dir: Path) -> Self:
        folder = runs_dir / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        prepare_runs_dir(runs_dir)
        with _storing(runs_dir):
            folder.mkdir(mode=0o700)
        return cls(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self._file)

    def record(self, event: Event, *, durable: bool = False) -> None:
        """Append an event and tell the listeners. A durable one outlasts a power cut."""
        event = event.model_copy(update={"step": self.step})
        line = _LINE_BREAKS.sub(_escape, event.model_dump_json()).encode() + b"\n"
        with _storing(self.folder):
            try:
                rest = line
                while rest:
                    rest = rest[os.write(self._file, rest) :]
                if durable:
                    os.fsync(self._file)
            except OSError:
                os.ftruncate(self._file, self._length)
                raise
        self._length += len(line)
        self.announce(event)

    def announce(self, event: Event) -> None:
        if _logger.isEnabledFor(logging.INFO):
            _log().info(**{**event.model_dump(mode="json"), "run_id": self.folder.name})
        for listener in self.listeners:
            listener(event)

    def save_frame(self, frame: Frame) -> str:
        name = f"frames/{hashlib.sha256(frame.data).hexdigest()[:24]}.{frame.format}"
        if not (self.folder / name).exists():
            write_private(self.folder / name, frame.data)
        return name


def prepare_runs_dir(runs_dir: Path) -> None:
    """Create the folder of runs. Raises `UsageError`, with the cause, if nothing can be written in it."""
    try:
        runs_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=runs_dir).close()
    except OSError as error:
        cause = "It is a file" if isinstance(error, FileExistsError) else error.strerror
        raise UsageError(f"Cannot keep runs in {runs_dir}: {cause}. Choose another --runs-dir.") from None


def write_private(path: Path, data: bytes, *, replace: bool = True) -> None:
    """Write a file for the owner alone, whole or not at all. Without `replace`, the first writer wins."""
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        with _storing(path.parent):
            path.parent.mkdir(mode=0o700, exist_ok=True)
            with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(data)
            if replace:
                partial.replace(path)
            else:
                with contextlib.suppress(FileExistsError):
                    path.hardlink_to(partial)
    finally:
        partial.unlink(missing_ok=True)


def read_journal(folder: Path) -> list[Event]:
    """Return a run's events. This is safe while the run is live. Raises `UsageError` if they cannot be read."""
    try:
        lines = (folder / JOURNAL).read_bytes().split(b"\n")[:-1]
    except OSError as error:
        raise UsageError(f"Cannot read {folder / JOURNAL}: {error.strerror}. A run is private to its owner.") from None
    events: list[Event] = []
    version = FORMAT
    for number, line in enumerate(lines, 1):  # A run that a later release resumed has lines of both formats.
        events.append(event := _read_line(line, version, folder, number))
        version = event.format if isinstance(event, Started) else version
    if not events or not isinstance(events[0], Started):
        raise UsageError(f"Run {folder.name} ended before it had started, so it holds nothing. Run the task again.")
    return events


def _read_line(line: bytes, version: int, folder: Path, number: int) -> Event:
    try:
        data = orjson.loads(line)
        version = data.get("format", version)
        if isinstance(version, int) and version > FORMAT:
            raise UsageError(
                f"Run {folder.name} has journal format version {version}, and this Handrail reads up to {FORMAT}. "
                "Upgrade Handrail."
            )
        return _events().validate_python(from_format_1(data) if version == 1 else data)
    except (orjson.JSONDecodeError, ValidationError, AttributeError, KeyError, TypeError):
        raise UsageError(f"Line {number} of {folder / JOURNAL} is damaged. Restore the file from a copy.") from None


def is_live(folder: Path) -> bool:
    with (folder / JOURNAL).open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _escape(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _lock(file: int) -> bool:
    for _ in range(5):  # `is_live` in another process holds the lock for an instant
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(0.01)
    return False


@cache
def _log() -> Any:
    import structlog  # slow to import, and most runs log nothing

    return structlog.wrap_logger(_logger, processors=[structlog.processors.JSONRenderer()])


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


@contextlib.contextmanager
def _storing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Make room on the disk" if is_full else "Make the folder writable"
        raise StorageError(
            f"Cannot write to {folder}: {error.strerror}. The run stopped before its next action. "
            f"{remedy}, then resume it."
        ) from None
