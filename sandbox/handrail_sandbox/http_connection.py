"""One HTTP/1.1 connection: h11 over asyncio streams, with back-pressure."""

import asyncio
import contextlib
from collections.abc import Iterable

import h11

from handrail_sandbox.resends import Tunnel

Headers = list[tuple[bytes, bytes]]

READ_BYTES = 256 * 1024
MAX_HEAD_BYTES = 3 * 1024 * 1024  # Chromium sends URLs of up to 2 MB.


class HttpConnection:
    """One end of an HTTP connection. `role` says whether we are its client or its server."""

    def __init__(
        self, role: type[h11.CLIENT] | type[h11.SERVER], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.http = h11.Connection(role, max_incomplete_event_size=MAX_HEAD_BYTES)
        self._reader = reader
        self._writer = writer
        self._unsent: list[bytes] = []

    @property
    def is_open(self) -> bool:
        return not self._reader.at_eof() and not self._writer.is_closing()

    @property
    def is_sending(self) -> bool:
        """Whether the peer's current message has more to come."""
        return self.http.their_state is h11.SEND_BODY

    async def receive(self, flushing: "HttpConnection | None" = None) -> object:
        """The next h11 event. `flushing` is flushed before each wait, so what arrived together leaves together."""
        while (event := self.http.next_event()) is h11.NEED_DATA:
            if flushing:
                await flushing.flush()
            self.http.receive_data(await self._reader.read(READ_BYTES))
        return event

    def queue(self, event: h11.Event) -> None:
        """Add an event to what the next `flush` sends."""
        self._unsent += self.http.send_with_data_passthrough(event) or ()

    async def flush(self) -> None:
        """Send the queued events."""
        if self._unsent:
            data, self._unsent = b"".join(self._unsent), []
            await self._write(data)

    async def relay_body(self, to: "HttpConnection") -> None:
        """Relay the rest of the current message. Trailers are dropped: browsers ignore them."""
        while self.is_sending and isinstance(event := await self.receive(flushing=to), h11.Data):
            to.queue(event)
        to.queue(h11.EndOfMessage())
        await to.flush()

    async def skip_body(self) -> None:
        """Read and discard the rest of the current message."""
        while self.is_sending:
            await self.receive()

    async def wait_for_close(self) -> None:
        """Return once the peer has closed. What it sends early is kept for its turn, up to a limit."""
        room = MAX_HEAD_BYTES
        while room > 0 and (data := await self._reader.read(READ_BYTES)):
            self.http.receive_data(data)
            room -= len(data)

    def next_cycle(self) -> bool:
        """Get ready for another request, and return whether the connection can carry one."""
        if reusable := self.http.our_state is h11.DONE and self.http.their_state is h11.DONE:
            self.http.start_next_cycle()
        return reusable

    async def splice(self, other: "HttpConnection", tunnel: Tunnel) -> None:
        """Stop speaking HTTP and copy raw bytes both ways, until `other`, the server, has sent its last."""
        async with asyncio.TaskGroup() as group:
            outward = group.create_task(self._copy_to(other, tunnel, from_server=False))
            await other._copy_to(self, tunnel, from_server=True)
            outward.cancel()

    async def _copy_to(self, to: "HttpConnection", tunnel: Tunnel, *, from_server: bool) -> None:
        with contextlib.suppress(OSError):
            try:
                await to._write(self.http.trailing_data[0])
                while not to._writer.is_closing() and (data := await self._reader.read(READ_BYTES)):
                    if from_server:
                        tunnel.on_received()
                    elif not await tunnel.may_send():
                        raise ConnectionAbortedError
                    await to._write(data)
            finally:
                tunnel.on_closed(by_server=from_server)
            if not to._writer.is_closing() and to._writer.can_write_eof():
                to._writer.write_eof()
                return
        to.close()

    async def _write(self, data: bytes) -> None:
        """Write, ignoring errors. Whoever reads from a broken connection learns of it, after any last reply."""
        if not self._writer.is_closing():
            self._writer.write(data)
            with contextlib.suppress(OSError):
                await self._writer.drain()

    def close(self) -> None:
        """Close once what was written has left."""
        self._writer.close()

    def abort(self) -> None:
        """Close at once, and drop what has not been sent."""
        self._writer.transport.abort()


def end_to_end(message: h11.Request | h11.Response | h11.InformationalResponse, drop: Iterable[bytes] = ()) -> Headers:
    """A message's headers, in their own spelling and order, less those that concern one connection only."""
    names = {name for name, _ in message.headers}
    local = {b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization", b"proxy-authenticate", *drop}
    listed = b",".join(value for name, value in message.headers if name == b"connection")
    local |= set(listed.lower().replace(b",", b" ").split()) - {b"upgrade", b"content-length", b"transfer-encoding"}
    if b"transfer-encoding" in names:  # It overrides a length, and two readers must not disagree on that.
        local.add(b"content-length")
    headers = [(name, value) for name, value in message.headers.raw_items() if name.lower() not in local]
    return [*headers, (b"Connection", b"Upgrade")] if b"upgrade" in names else headers
