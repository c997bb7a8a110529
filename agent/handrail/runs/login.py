"""Keeps a browser's cookies and storage beside the journal, for as long as the run may be resumed."""

import contextlib
from pathlib import Path

import orjson

from handrail.runs.journal import write_private
from handrail.safety.secrets import Secrets
from handrail_drivers.protocol import Driver, Effects, KeepsLogin
from handrail_sandbox.errors import ActionError, DriverError


class Login:
    def __init__(self, driver: Driver, run_dir: Path, secrets: Secrets) -> None:
        self._driver = driver if isinstance(driver, KeepsLogin) else None
        self._path = run_dir / "login.json"
        self._secrets = secrets
        self._saved = b""

    async def save_after(self, effects: Effects) -> None:
        if effects.wrote or effects.interruption:
            await self.save()

    async def save(self) -> None:
        """A site that keeps a secret in its own storage gets the placeholder back, and will ask to log in again."""
        if self._driver:
            with contextlib.suppress(ActionError, DriverError):  # the last one that could be read stays
                data = orjson.dumps(self._secrets.redact_data(await self._driver.export_login()))
                if data != self._saved:
                    write_private(self._path, data)
                    self._saved = data

    async def restore(self, location: str) -> None:
        if self._driver and location:
            await self._driver.restore_login(
                orjson.loads(self._path.read_bytes()) if self._path.exists() else None, location
            )

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)
