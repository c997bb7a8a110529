"""Checks the outcome after the model says that it is done."""

import asyncio
import contextlib
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from handrail.options import CheckOptions
from handrail.safety.callbacks import call_back
from handrail_drivers.actions import Wait
from handrail_drivers.protocol import Driver, ReadsText
from handrail_sandbox.environment import child_environment
from handrail_sandbox.errors import UsageError

OutcomeCheck = Callable[[Any], bool | Awaitable[bool]]
"""A function, sync or async, that gets the driver and says whether the task is done."""

CHECK_SECONDS = 300


class FinalCheck:
    def __init__(self, driver: Driver, options: CheckOptions, check: OutcomeCheck | None) -> None:
        if options.expect and not isinstance(driver, ReadsText):
            raise UsageError("--expect needs a browser or another driver that reads text. Use --check-command instead.")
        self._driver = driver
        self._expected = options.expect
        self._check = check
        self._command = None if options.check_command is None else _split(options.check_command)

    async def failure(self) -> str | None:
        """Return why the task is not done, or None if every check passed."""
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                return await self._missing_text() or await self._failed_function() or await self._failed_command()
        except TimeoutError:
            return f"the check did not end within {CHECK_SECONDS} seconds"
        except OSError as error:
            return f"the check command could not start: {error.strerror}"

    async def _missing_text(self) -> str | None:
        if not (self._expected and isinstance(self._driver, ReadsText)):
            return None
        for last_try in (False, True):
            shown = _plain(await self._driver.text())
            missing = [text for text in self._expected if _plain(text) not in shown]
            if not missing or last_try:
                break
            await self._driver.perform(Wait())  # a confirmation can arrive later than the action's own effects
            await self._driver.settle()
        return f"the page does not show {missing[0]!r}" if missing else None

    async def _failed_function(self) -> str | None:
        try:
            result = await call_back(self._check, self._driver) if self._check else True
        except Exception as error:
            return f"the check raised {error!r}"
        return None if result else f"the check returned {result!r}"

    async def _failed_command(self) -> str | None:
        return await command_failure(self._command) if self._command else None


async def command_failure(command: Sequence[str]) -> str | None:
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=child_environment(),
        start_new_session=True,
    )
    try:
        output, _ = await process.communicate()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    last_line = output.decode(errors="replace").strip().rpartition("\n")[2]
    return f"the check command exited with {process.returncode}. {last_line}".strip() if process.returncode else None


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"--check-command cannot be split into words: {error}.") from None
    if not words or not shutil.which(words[0]):
        raise UsageError(f"--check-command names no program that can be found: {command!r}.")
    return words


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
