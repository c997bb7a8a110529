"""Keeping a login: cookies and storage, in Playwright's storage-state format."""

import asyncio
import contextlib
import json
import tempfile
from pathlib import Path
from typing import Any, cast

import playwright.async_api as pw

from handrail_drivers.browser.session.isolated import World
from handrail_drivers.browser.session.tab import PageUnavailableError, Tab
from handrail_sandbox.errors import UsageError


def read_login(file: Path) -> dict[str, Any]:
    try:
        login = json.loads(file.read_bytes())
    except (OSError, ValueError):
        login = None
    if not isinstance(login, dict) or not isinstance(login.get("cookies"), list):
        raise UsageError(f"{file} is not a saved login. Name a file that Handrail or Playwright saved, or a new one.")
    return login


async def write_login(context: pw.BrowserContext, file: Path) -> None:
    login = await context.storage_state(indexed_db=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    # A temporary file is private from its first byte, and a crash leaves the old login whole.
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as fresh:
        json.dump(login, fresh)
    Path(fresh.name).replace(file)


class StorageState:
    """Exports and restores cookies and storage in the middle of a run.

    Playwright's own export opens a page for each past origin, so this one keeps what each export read from the tab.
    """

    def __init__(self) -> None:
        self._origins: dict[str, dict[str, Any]] = {}

    async def export(self, tab: Tab) -> dict[str, Any]:
        cookies, _ = await asyncio.gather(tab.page.context.cookies(), self._read_storage(tab))
        return {"cookies": cookies, "origins": list(self._origins.values())}

    async def _read_storage(self, tab: Tab) -> None:
        with contextlib.suppress(PageUnavailableError):
            if not tab.navigating and (storage := await (await World.of(tab)).call("readStorage")):
                self._origins[storage["origin"]] = storage

    async def restore(self, tab: Tab, login: dict[str, Any]) -> None:
        self._origins = {storage["origin"]: storage for storage in login.get("origins", ())}
        await tab.page.context.add_cookies(login.get("cookies", []))
        # Storage can be written only from a document of its origin. An empty one, served by us, asks the site nothing.
        await tab.page.route("**/*", _empty_page)
        try:
            for origin, storage in self._origins.items():
                await tab.page.goto(origin, wait_until="commit")
                await (await World.of(tab)).call("writeStorage", storage)
        finally:
            await tab.page.unroute("**/*", cast(Any, _empty_page))


async def _empty_page(route: pw.Route) -> None:
    await route.fulfill(body="", content_type="text/html")
