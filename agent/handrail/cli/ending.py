"""How a command ends: signals, one message for an error, the JSON object and the exit code."""

import contextlib
import errno
import io
import json
import signal
import sys
from collections.abc import Coroutine, Iterator
from typing import Annotated, Any, TypeVar

import typer

from handrail_sandbox.errors import HandrailError, UsageError

T = TypeVar("T")
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as one JSON value.")]

USAGE = 2
EXIT_CODES = {
    "completed": 0,
    "blocked": 1,
    "failed": 1,
    "needs_approval": 3,
    "declined": 3,
    "needs_input": 3,
    "limit": 4,
    "stuck": 4,
    "error": 5,
    "interrupted": 130,
}


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine. Ctrl+C, SIGTERM and SIGHUP cancel it, let it clean up, and raise `KeyboardInterrupt`."""
    import asyncio

    async def guarded() -> T:
        task = asyncio.create_task(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # respect `nohup`
                asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
        return await task

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


@contextlib.contextmanager
def errors_explained(as_json: bool = False) -> Iterator[None]:
    """Turn Handrail's errors into one message and an exit code, with no traceback."""
    try:
        yield
    except KeyboardInterrupt:
        raise typer.Exit(explain_interrupt(as_json=as_json)) from None
    except HandrailError as error:
        _explain("error", str(error), as_json)
        raise typer.Exit(USAGE if isinstance(error, UsageError) else EXIT_CODES["error"]) from None


@contextlib.contextmanager
def wrong_flags_explained(*, as_json: bool) -> Iterator[None]:
    """Print the object that `--json` promises even when Typer exits because of a wrong flag."""
    try:
        yield
    except SystemExit as leaving:
        if as_json and (message := getattr(leaving.__context__, "format_message", None)):
            _print_no_run("error", message())
        raise


def explain_interrupt(*, as_json: bool) -> int:
    _explain("interrupted", "Interrupted.", as_json)
    return EXIT_CODES["interrupted"]


def ignore_closed_output() -> None:
    """Keep the run going, with its exit code, when a pipe is closed or the terminal hangs up."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) and stream is getattr(sys, f"__{name}__"):
            raw = io.BufferedWriter(_TolerantOutput(stream.fileno(), "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(raw, stream.encoding, "backslashreplace", line_buffering=True))


class _TolerantOutput(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno in (errno.EPIPE, errno.EIO) or self.fileno() == 2:  # a lost result is still an error
                return len(data)
            raise


def print_json(value: object) -> None:
    print(json.dumps(value, default=str))


def _explain(status: str, text: str, as_json: bool) -> None:
    from handrail.safety.terminal import printable

    print(printable(f"Error: {text}" if status == "error" else text), file=sys.stderr)
    if as_json:
        _print_no_run(status, text)


def _print_no_run(status: str, text: str) -> None:
    print_json({"status": status, "text": text, "steps": 0, "cost_usd": 0, "run_id": None, "run_dir": None})
