"""An async client for the Responses endpoints."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
import orjson

from handrail.api import failures
from handrail.api.endpoint import is_local, require_private_channel
from handrail.api.items import WebSearchCall, Wire
from handrail.api.providers import Provider, find_provider
from handrail.api.responses import Response, Usage
from handrail.api.retries import Retries
from handrail.api.streams import ErrorEvent, FinalEvent, ItemEvent, PartEvent, StreamEvent, read_events
from handrail_sandbox.errors import ApiError, UsageError

_CONNECT_SECONDS = 10
_DRAIN_SECONDS = 0.05
W = TypeVar("W", bound=Wire)
StreamListener = Callable[[StreamEvent], None]


class _TokenCount(Wire):
    input_tokens: int


class Client:
    """A client for the Responses API. Use it inside `async with`.

    Args:
        base_url: The API's address, such as `https://api.meta.ai/v1`.
        api_key: The key to send, if the server needs one.
        provider: Whose rules the API follows, if its address does not tell.
        timeout: Seconds with no output before a request is sent again. The next try gets twice as long.
        retries: How long to wait before each further try.
        key_advice: The next step that the error for a 401 gives.

    Raises:
        UsageError: The key would go to another machine over plain HTTP.
        ApiError: From any method, for a failure that cannot be retried or that outlasts the retries.
    """

    def __init__(
        self,
        base_url: str,
        api_key: str = "",
        *,
        provider: Provider | None = None,
        timeout: float = 60,
        retries: Retries | None = None,
        key_advice: str = "Check the API key.",
    ) -> None:
        url = httpx.URL(base_url)
        local = is_local(base_url)
        if not local and os.environ.get("HANDRAIL_FORBID_REMOTE_MODELS"):
            raise UsageError(f"HANDRAIL_FORBID_REMOTE_MODELS is set and {url.host} is not on this machine.")
        if api_key:
            require_private_channel(base_url)
        authorization = (provider or find_provider(base_url)).authorization(api_key) if api_key else {}
        self._http = httpx.AsyncClient(
            base_url=url.copy_with(query=None),
            params=url.params,
            headers={**authorization, "content-type": "application/json", "user-agent": "handrail"},
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            # Loading the certificates costs more than a whole turn, and a proxy cannot reach our loopback.
            verify=url.scheme == "https",
            trust_env=not local,
        )
        self._timeout = timeout
        self._timed_out = False
        self._key_advice = key_advice
        self._retries = retries or Retries()
        self._has_answered = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._http.aclose()

    async def create(
        self,
        request: Mapping[str, Any],
        *,
        stream: bool = True,
        on_event: StreamListener = lambda event: None,
        on_usage: Callable[[Usage], None] = lambda usage: None,
    ) -> Response:
        """Return a whole response, `completed` or `incomplete`. A `background` request returns at once instead.

        `on_event` hears the events of every try, so nothing should be acted on before this returns. `on_usage` hears
        what each response used, a failed one included.
        """
        stream = stream and not request.get("background")
        body = orjson.dumps({**request, "stream": stream})

        async def attempt() -> Response:
            async with self._send("POST", "responses", body, streamed=stream) as (reply, extend):
                if "text/event-stream" in reply.headers.get("content-type", ""):
                    response = await _final_response(reply, on_event, extend)
                else:
                    response = Response.model_validate_json(await reply.aread())
            is_whole = response.status in ("completed", "incomplete")
            if is_whole or response.usage.input_tokens:
                searches = sum(isinstance(item, WebSearchCall) for item in response.items)
                on_usage(response.usage.model_copy(update={"web_searches": searches}))
            if not is_whole and (response.error or not request.get("background")):
                raise failures.from_body(response.error)
            return response

        return await self._retries.attempts(first_contact=not self._has_answered)(attempt)

    async def retrieve(self, response_id: str) -> Response:
        return await self._call("GET", _path(response_id), Response)

    async def wait(self, response_id: str, *, every: float = 1) -> Response:
        """Poll a background response until it has ended."""
        while (response := await self.retrieve(response_id)).status in ("queued", "in_progress"):
            await asyncio.sleep(every)
        return response

    async def cancel(self, response_id: str) -> Response:
        return await self._call("POST", f"{_path(response_id)}/cancel", Response)

    async def delete(self, response_id: str) -> None:
        await self._call("DELETE", _path(response_id), Wire)

    async def count_tokens(self, request: Mapping[str, Any]) -> int:
        return (await self._call("POST", "responses/input_tokens", _TokenCount, orjson.dumps(request))).input_tokens

    async def _call(self, method: str, path: str, answer: type[W], body: bytes | None = None) -> W:
        async def attempt() -> W:
            async with self._send(method, path, body, streamed=False) as (reply, _):
                return answer.model_validate_json(await reply.aread())

        return await self._retries.attempts(first_contact=not self._has_answered)(attempt)

    @contextlib.asynccontextmanager
    async def _send(
        self, method: str, path: str, body: bytes | None, *, streamed: bool
    ) -> AsyncIterator[tuple[httpx.Response, Callable[[], None]]]:
        """One try, and a way to extend its deadline. Reading alone does not: a hung stream still sends keepalives."""
        seconds = self._timeout * (2 if self._timed_out else 1)
        deadline, clock = asyncio.timeout(seconds), asyncio.get_running_loop().time
        try:
            async with deadline, self._http.stream(method, path, content=body) as reply:
                self._has_answered = True
                if not reply.is_success:
                    await reply.aread()
                    raise failures.from_status(reply, streamed=streamed, key_advice=self._key_advice)
                yield reply, lambda: None if deadline.expired() else deadline.reschedule(clock() + seconds)
        except (httpx.HTTPError, TimeoutError, ValueError) as error:
            raise failures.from_transport(error, self._http.base_url) from None
        finally:
            self._timed_out = deadline.expired()


async def _final_response(reply: httpx.Response, on_event: StreamListener, extend: Callable[[], None]) -> Response:
    events = read_events(reply)
    async for event in events:
        on_event(event)
        if isinstance(event, ItemEvent | PartEvent):  # the model is still writing, and a second try would be as slow
            extend()
        if isinstance(event, ErrorEvent):
            raise failures.from_body(event.body)
        if isinstance(event, FinalEvent):
            # Reading to the end keeps the connection, which saves a TLS handshake each turn.
            with contextlib.suppress(TimeoutError, httpx.HTTPError, ValueError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    async for _ in events:
                        pass
            return event.response
    raise ApiError("The stream ended before the response was whole. Try again.", retryable=True)


def _path(response_id: str) -> str:
    return f"responses/{quote(response_id, safe='')}"
