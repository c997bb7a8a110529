"""Keeps Chromium from sending a write twice over HTTPS.

If a kept-alive connection closes before the answer, or the answer is 408, Chromium sends the request again at once, on
another connection, and tells nobody. The proxy cannot read a tunnel. But it can be told that a write is under way, see
a tunnel close that may have carried it, and hold back whatever follows until the write has its answer.
"""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field

from handrail_sandbox.hosts import Endpoint, endpoint_of

RESEND_SECONDS = 0.5
"""A resend comes within this time of the close."""
ANSWER_SECONDS = 1
"""If the tunnel closed after an answer, the browser reports that answer within this time."""
CLOSE_SECONDS = 0.005
"""A close and the resend come on two sockets, so the close gets this long to be seen first."""


@dataclass(eq=False)
class _Write:
    endpoint: Endpoint | None
    began: float = field(default_factory=time.monotonic)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    carriers: set["Tunnel"] = field(default_factory=set)
    """The tunnels into which the browser has sent something since."""
    suspect_until: float = 0
    is_lost: bool = False

    async def lets_pass(self, tunnel: "Tunnel") -> bool:
        if self.carriers and tunnel not in self.carriers:
            await asyncio.sleep(CLOSE_SECONDS)
        if time.monotonic() > self.suspect_until:
            self.carriers.add(tunnel)
            return True
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.ended.wait(), 0 if self.is_lost else ANSWER_SECONDS)
        self.is_lost, self.suspect_until = True, time.monotonic() + RESEND_SECONDS
        return self.ended.is_set()


class ResendGuard:
    """The writes that a browser has under way."""

    def __init__(self) -> None:
        self._writes: dict[str, _Write] = {}

    def begin(self, request_id: str, url: str) -> None:
        with contextlib.suppress(ValueError):  # The proxy refuses a malformed address.
            self._writes[request_id] = _Write(endpoint_of(url))

    def end(self, request_id: str) -> None:
        """The write was answered, or has failed."""
        if write := self._writes.pop(request_id, None):
            write.ended.set()

    def end_all(self) -> None:
        for request_id in list(self._writes):
            self.end(request_id)

    def writes_to(self, endpoint: Endpoint) -> list[_Write]:
        return [write for write in self._writes.values() if write.endpoint == endpoint]


class Tunnel:
    """What the guard hears of one tunnel."""

    def __init__(self, guard: ResendGuard, endpoint: Endpoint) -> None:
        self._guard = guard
        self._endpoint = endpoint
        self._opened = time.monotonic()
        self._received_at = 0.0

    async def may_send(self) -> bool:
        """Return whether the browser's next bytes may go to the server. If not, the tunnel must be cut."""
        return all([await write.lets_pass(self) for write in self._guard.writes_to(self._endpoint)])

    def on_received(self) -> None:
        self._received_at = time.monotonic()

    def on_closed(self, *, by_server: bool) -> None:
        """Chromium resends only from a connection that it had before, and not when the page gave the request up."""
        now = time.monotonic()
        for write in self._guard.writes_to(self._endpoint):
            is_reply = self._received_at > max(write.began, now - RESEND_SECONDS)  # to a 408, or to TLS's goodbye
            if self in write.carriers and self._opened < write.began and (by_server or is_reply):
                write.suspect_until = now + RESEND_SECONDS
