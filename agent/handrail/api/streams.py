"""The events of a streamed response."""

from collections.abc import AsyncIterator

import httpx
import orjson
from httpx_sse import EventSource
from pydantic import ValidationError

from handrail.api.error_bodies import ErrorBody
from handrail.api.items import Json, Wire
from handrail.api.responses import Response


class StreamEvent(Wire):
    """An event of a stream. `keepalive`, and any type that has no subclass here, is a plain `StreamEvent`."""

    type: str
    sequence_number: int | None = None


class LifecycleEvent(StreamEvent):
    """`response.created`, `.queued` and `.in_progress`."""

    response: Json


class FinalEvent(StreamEvent):
    """`response.completed`, `.incomplete` and `.failed`. Only here is a call whole."""

    response: Response


class ItemEvent(StreamEvent):
    output_index: int = 0
    item: Json


class PartEvent(StreamEvent):
    """Progress within one item: a part, a piece of text or of arguments, an annotation, or a search's state."""

    item_id: str | None = None
    output_index: int = 0
    content_index: int | None = None
    summary_index: int | None = None
    part: Json | None = None
    delta: str | None = None
    text: str | None = None
    refusal: str | None = None
    arguments: str | None = None
    annotation: Json | None = None


class ErrorEvent(StreamEvent):
    """`error` and `response.error`. Hosts put the error's fields in the event itself, or under `error`."""

    @property
    def body(self) -> ErrorBody:
        return ErrorBody.model_validate(self.model_extra)


_PARTS = (
    "content_part",
    "output_text",
    "refusal",
    "function_call_arguments",
    "reasoning_text",
    "reasoning_summary_part",
    "reasoning_summary_text",
    "web_search_call",
)
_EVENTS: dict[str, type[StreamEvent]] = {
    "error": ErrorEvent,
    "response.error": ErrorEvent,
    "response.output_item": ItemEvent,
    **{f"response.{name}": LifecycleEvent for name in ("created", "queued", "in_progress")},
    **{f"response.{name}": FinalEvent for name in ("completed", "incomplete", "failed")},
    **{f"response.{name}": PartEvent for name in _PARTS},
}


def read_event(data: Json) -> StreamEvent:
    family = ".".join(str(data.get("type")).split(".")[:2])
    kind = _EVENTS.get(family, ErrorEvent if data.get("error") else StreamEvent)
    try:
        return kind.model_validate(data)
    except ValidationError:
        if kind in (FinalEvent, ErrorEvent):
            raise
        return StreamEvent.model_construct(**data)  # progress of an odd shape must not cost the whole response


async def read_events(reply: httpx.Response) -> AsyncIterator[StreamEvent]:
    async for message in EventSource(reply).aiter_sse():
        if message.data.startswith("{"):  # some servers send empty heartbeats, and `[DONE]` at the end
            yield read_event({"type": message.event, **orjson.loads(message.data)})
