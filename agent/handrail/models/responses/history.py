"""The turns of one conversation, kept by us (`SlidingHistory`) or by the server (`ServerHistory`)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from handrail.api.items import Json
from handrail.api.providers import Provider
from handrail.api.responses import Response

MAX_PAIRS = 28
WINDOW_TURNS = 12
KEPT_TURNS = 6


@dataclass(frozen=True)
class Exchange:
    """One turn, which stays or goes whole: the model's response and our answer to it."""

    step: int
    response: Response
    answer: tuple[Json, ...]
    pairs: int


class History(Protocol):
    def fields(self) -> Json:
        """The part of the next request that carries the conversation."""

    def add(self, exchange: Exchange) -> bool:
        """Add a turn. Return False if there is no room, so that a new conversation must start."""


class ServerHistory:
    """A history that the server keeps. Each request refers to the previous response."""

    def __init__(self, opening: Json) -> None:
        self._fields: Json = {"store": True, "input": [opening]}
        self._length = 0

    def fields(self) -> Json:
        return self._fields

    def add(self, exchange: Exchange) -> bool:
        self._fields = {"store": True, "previous_response_id": exchange.response.id, "input": exchange.answer}
        self._length += max(exchange.pairs, 1)
        return self._length <= MAX_PAIRS


class SlidingHistory:
    """A history that we keep. It grows to 12 turns and is then cut to 6, so most requests hit the prompt cache."""

    def __init__(self, opening: Json, provider: Provider, anchor: str, digest: Callable[[int], Json] | None) -> None:
        """The first kept turn must start with a call of type `anchor`. With no `digest`, the window does not slide."""
        self._opening = opening
        self._provider = provider
        self._anchor = anchor
        self._digest = digest
        self._turns: list[Exchange] = []
        self.was_cut = False
        self.just_cut = False
        """Whether the next request is the first since a cut."""

    def fields(self) -> Json:
        items = [item for turn in self._turns for item in (*replayed(turn.response, self._provider), *turn.answer)]
        return {"store": False, "include": ["reasoning.encrypted_content"], "input": [self._opening, *items]}

    def add(self, exchange: Exchange) -> bool:
        self._turns.append(exchange)
        self.just_cut = False
        if len(self._turns) <= WINDOW_TURNS and _pairs(self._turns) <= MAX_PAIRS:
            return True
        start = self._cut()
        if not (start and self._digest):
            return False
        summary = self._digest(self._turns[start].step)
        self._turns = [*self._turns[start:-1], replace(exchange, answer=(*exchange.answer, summary))]
        self.was_cut = self.just_cut = True
        return True

    def _cut(self) -> int | None:
        """The allowed cut that keeps the nearest to `KEPT_TURNS` turns."""
        turns = self._turns
        allowed = [
            start
            for start in range(1, len(turns))
            if _first_call(turns[start]) == self._anchor and _pairs(turns[start:]) <= MAX_PAIRS
        ]
        return min(allowed, key=lambda start: abs(len(turns) - start - KEPT_TURNS), default=None)


def replayed(response: Response, provider: Provider) -> list[Json]:
    """The items as they arrived, less what the provider refuses to take back."""
    items = [item for item in response.output if item["type"] != "reasoning" or item.get("encrypted_content")]
    while items and items[-1]["type"] == "reasoning":  # it would stand directly before our user message
        items.pop()
    return [_call(item, provider) if item["type"] == "computer_call" else item for item in items]


def _call(item: Json, provider: Provider) -> Json:
    call = {name: value for name, value in item.items() if value or name not in provider.dropped_when_empty}
    if not provider.takes_lone_action and (action := call.pop("action", None)):
        call["actions"] = call.get("actions") or [action]
    call.setdefault("status", "completed")
    return call


def _pairs(turns: list[Exchange]) -> int:
    return sum(turn.pairs for turn in turns)


def _first_call(turn: Exchange) -> str | None:
    return next((item.type for item in turn.response.items if item.type not in ("reasoning", "message")), None)
