"""Keeps a browser's cookies and storage beside the journal, for as long as the run may be resumed."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from handrail.runs.journal import write_private
from handrail_drivers.protocol import Driver, Effects, KeepsLogin
from handrail_sandbox.errors import ActionError, DriverError, StorageError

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
        """Save after a short delay, since a page can set a cookie with no request. Cancel this when the wait ends."""
        await asyncio.sleep(IDLE_SECONDS)  # the request to the model goes out first
        await self.save()

    async def save(self) -> None:
        """Save the cookies and storage without secrets. A site that stored one will ask to log in again."""
        if self._driver:
            with contextlib.suppress(ActionError, DriverError):  # the last one that could be read stays
                data = orjson.dumps(self._redact(await self._driver.export_login()))
                if data != self._saved:
                    write_private(self._path, data)
                    self._saved = data

    async def restore(self, location: str) -> None:
        """Restore the saved login and open the location, or the start URL if there is none or it does not load."""
        try:
            login = orjson.loads(self._path.read_bytes()) if self._path.exists() else None
        except orjson.JSONDecodeError:
            raise StorageError(f"The saved login {self._path} is damaged. Delete it, and resume without it.") from None
        if not (self._driver and (login or location)):
            return
        try:
            await self._driver.restore_login(login, location)
        except DriverError:
            await self._driver.restore_login(None, "")

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
