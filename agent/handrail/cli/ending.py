"""How a command ends: signals, one message for an error, the JSON object and the exit code."""

import contextlib
import json
import signal
import sys
from collections.abc import Coroutine, Iterator
from typing import Annotated, Any, NoReturn, TypeVar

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
    """Ctrl+C, SIGTERM and SIGHUP cancel the work, let it clean up, and then raise `KeyboardInterrupt`."""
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
    """Our errors become one message and an exit code, with no traceback."""
    try:
        yield
    except KeyboardInterrupt:
        _give_up("interrupted", "Interrupted.", EXIT_CODES["interrupted"], as_json)
    except HandrailError as error:
        _give_up("error", str(error), USAGE if isinstance(error, UsageError) else EXIT_CODES["error"], as_json)


def print_json(value: object) -> None:
    print(json.dumps(value, default=str))


def _give_up(status: str, text: str, code: int, as_json: bool) -> NoReturn:
    from handrail.terminal import printable

    print(printable(f"Error: {text}" if status == "error" else text), file=sys.stderr)
    if as_json:
        print_json({"status": status, "text": text, "steps": 0, "cost_usd": 0, "run_id": None, "run_dir": None})
    raise typer.Exit(code)
