"""One Chromium's paused requests, each handed to the context that sent it.

Only the browser's own session sees every request: a popup's first, a service worker's, and a beacon from a closed page.
"""

import asyncio
import contextlib
import weakref
from collections.abc import AsyncIterator
from typing import ClassVar, Protocol

import playwright.async_api as pw

from handrail_drivers.browser.session.tab import Json

PATTERNS = {"patterns": [{"resourceType": kind} for kind in ("Document", "XHR", "Fetch", "Ping", "Other")]}


class Receiver(Protocol):
    async def owns(self, frame_id: str, context_id: str) -> bool:
        """Return whether a frame is in its context. `context_id` is empty for a frame that is no target itself."""

    async def on_paused(self, session: pw.CDPSession, event: Json) -> None: ...


class Interceptor:
    _running: ClassVar[weakref.WeakKeyDictionary[pw.Browser, "Interceptor"]] = weakref.WeakKeyDictionary()

    def __init__(self, browser: pw.Browser) -> None:
        self._receivers: dict[Receiver, set[str]] = {}
        """Each with the frames that are known to be its own."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._starting = asyncio.ensure_future(self._start(browser))

    @classmethod
    @contextlib.asynccontextmanager
    async def serving(cls, browser: pw.Browser, receiver: Receiver) -> AsyncIterator[None]:
        """Hand a context's requests to the receiver for the length of the block."""
        if browser not in cls._running:
            cls._running[browser] = cls(browser)
        self = cls._running[browser]
        self._receivers[receiver] = set()
        try:
            await asyncio.shield(self._starting)
            yield
        finally:
            del self._receivers[receiver]

    async def _start(self, browser: pw.Browser) -> None:
        self._session = await browser.new_browser_cdp_session()
        self._session.on("Fetch.requestPaused", self._on_paused)
        await self._session.send("Fetch.enable", PATTERNS)

    def _on_paused(self, event: Json) -> None:
        task = asyncio.ensure_future(self._hand_over(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _hand_over(self, event: Json) -> None:
        with contextlib.suppress(pw.Error):  # The request or its browser has gone.
            if receiver := await self._owner(event.get("frameId", "")):
                await receiver.on_paused(self._session, event)
            else:
                await self._session.send("Fetch.continueRequest", {"requestId": event["requestId"]})

    async def _owner(self, frame_id: str) -> Receiver | None:
        for receiver, frames in self._receivers.items():
            if frame_id in frames:
                return receiver
        context_id = ""
        with contextlib.suppress(pw.Error):
            target = await self._session.send("Target.getTargetInfo", {"targetId": frame_id})
            context_id = target["targetInfo"].get("browserContextId", "")
        for receiver, frames in list(self._receivers.items()):
            if await receiver.owns(frame_id, context_id):
                frames.add(frame_id)
                return receiver
        return None
