"""Keeps a browser's cookies and storage beside the journal, for as long as the run may be resumed."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from handrail.runs.journal import write_private
from handrail_drivers.protocol import Driver, Effects, KeepsLogin
from handrail_sandbox.errors import ActionError, DriverError

IDLE_SECONDS = 0.1


class LoginStore:
    def __init__(self, driver: Driver, run_dir: Path, redact: Callable[[Any], Any]) -> None:
        self._driver = driver if isinstance(driver, KeepsLogin) else None
        self._path = run_dir / "login.json"
        self._redact = redact
        self._saved = b""

    async def save_after(self, effects: Effects) -> None:
        if effects.wrote or effects.interruption:
            await self.save()

    async def save_when_idle(self) -> None:
        """A page can set a cookie with no request. Run this beside a wait, and cancel it when the wait ends."""
        await asyncio.sleep(IDLE_SECONDS)  # the request to the model goes out first
        await self.save()

    async def save(self) -> None:
        """A site that keeps a secret in its own storage gets the placeholder back, and will ask to log in again."""
        if self._driver:
            with contextlib.suppress(ActionError, DriverError):  # the last one that could be read stays
                data = orjson.dumps(self._redact(await self._driver.export_login()))
                if data != self._saved:
                    write_private(self._path, data)
                    self._saved = data

    async def restore(self, location: str) -> None:
        """With no location, or one that no longer loads, the run carries on from the start URL."""
        login = orjson.loads(self._path.read_bytes()) if self._path.exists() else None
        if not (self._driver and (login or location)):
            return
        try:
            await self._driver.restore_login(login, location)
        except DriverError:
            await self._driver.restore_login(None, "")

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
