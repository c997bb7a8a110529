"""The emulator's state: the script's position, the faults to come, stored responses and the prompt cache."""

import threading
import time
from collections import deque
from dataclasses import dataclass, replace
from itertools import takewhile

import orjson

from handrail.api.items import Json
from handrail.testing import rules
from handrail.testing.faults import REFUSALS, Fault, Refusal, refusal
from handrail.testing.output import new_id, output_items
from handrail.testing.receipts import ReceiptSigner, carries_receipt, digest
from handrail.testing.script import EmulatorScript, Request, ScriptedTurn, images

IMAGE_TOKENS = 1300
SCAFFOLD_TOKENS = 2000
OUTPUT_TOKENS = 120
_ECHOED = ("model", "instructions", "previous_response_id", "max_output_tokens", "reasoning", "background", "store")


@dataclass
class _Stored:
    response: Json
    conversation: rules.ConversationState
    polls_until_done: int = 0


class Service:
    def __init__(self, script: EmulatorScript, behaviour: rules.Behaviour) -> None:
        self.requests: list[Request] = []
        """Every request to create a response, refused ones too."""
        self.refusals: list[str] = []
        """Each rule that a request broke. Injected faults are not among them."""
        self.turn = 0
        self.script_error: BaseException | None = None
        self._script = script
        self._behaviour = behaviour
        self._signer = ReceiptSigner()
        self._faults: dict[int, deque[Fault]] = {}
        self._stored: dict[str, _Stored] = {}
        self._cached: list[str] = []
        self._images: dict[str, str] = {}
        self._lock = threading.Lock()

    def inject(self, fault: Fault, *, turn: int = 0, times: int = 1) -> None:
        """Make the next `times` requests for a turn of the script, counted from 0, meet a fault from `FAULTS`."""
        self._faults.setdefault(turn, deque()).extend([fault] * times)

    def create(self, body: Json, headers: dict[str, str]) -> tuple[Json, Fault | None]:
        """The response, and the fault with which to deliver it."""
        with self._lock:
            request = Request(body, headers, self.turn)
            self._keep(request)
            try:
                rules.check_parameters(body, int(headers.get("content-length", 0)), self._behaviour)
                conversation = rules.check_input(request, self._previous(body), self._behaviour, self._signer)
            except Refusal as error:
                self.refusals.append(str(error))
                raise
            fault = self._faults[self.turn].popleft() if self._faults.get(self.turn) else None
            if fault in REFUSALS:
                raise refusal(fault)
            output = output_items(self._next_turn(request), body, conversation.size, self._behaviour.provider)
            self.turn += fault is None
            return self._respond(request, conversation, output), fault

    def retrieve(self, response_id: str) -> Json:
        stored = self._find(response_id)
        stored.polls_until_done -= 1
        return _unfinished(stored.response, "in_progress") if stored.polls_until_done > 0 else stored.response

    def cancel(self, response_id: str) -> Json:
        stored = self._find(response_id)
        if stored.polls_until_done > 0:
            stored.response, stored.polls_until_done = _unfinished(stored.response, "cancelled"), 0
        return {name: stored.response[name] for name in ("id", "object", "status", "model", "background")} | {
            "output": []
        }

    def delete(self, response_id: str) -> Json:
        self._find(response_id)
        del self._stored[response_id]
        return {"id": response_id, "object": "response.deleted", "deleted": True}

    def count_tokens(self, body: Json) -> Json:
        earlier = self._previous(body)
        tokens = sum(map(_tokens, Request(body, {}, self.turn).items)) + (
            earlier.tokens if earlier else SCAFFOLD_TOKENS
        )
        return {"object": "response.input_tokens", "input_tokens": tokens}

    def _keep(self, request: Request) -> None:
        """Keep a request for `requests`, with one copy of each screenshot however often the history repeats it."""
        for part in (part for item in request.items for part in images(item) if "image_url" in part):
            part["image_url"] = self._images.setdefault(part["image_url"], part["image_url"])
        self.requests.append(request)

    def _next_turn(self, request: Request) -> ScriptedTurn:
        try:
            if not callable(self._script) and self.turn >= len(self._script):
                raise AssertionError(f"The script has {len(self._script)} turns, and another was asked for.")
            turn = self._script if callable(self._script) else self._script[self.turn]
            return turn(request) if callable(turn) else turn
        except Exception as error:
            self.script_error = self.script_error or error
            raise Refusal(f"The emulator's script failed: {error!r}") from None

    def _respond(self, request: Request, conversation: rules.ConversationState, output: list[Json]) -> Json:
        body = request.body
        if rules.has_native_tool(body) and self._behaviour.provider == "meta":
            for index, item in enumerate(filter(carries_receipt, output)):
                self._signer.issue(item, conversation.opening, conversation.receipts + index, starts_turn=index == 0)
        usage = self._usage(request, conversation)
        response: Json = {
            "id": new_id("resp"),
            "object": "response",
            "created_at": int(time.time()),
            "status": "completed",
            "output": output,
            "usage": usage,
            "tools": body.get("tools") or [],
            "tool_choice": "auto",
            "parallel_tool_calls": True,
            **dict.fromkeys(("error", "incomplete_details", "metadata", "temperature", "top_p")),
            **{name: body.get(name) for name in _ECHOED},
        }
        if rules.is_stored(body):
            calls = {item["call_id"]: item for item in output if item["type"] in ("computer_call", "function_call")}
            conversation = replace(
                conversation, unanswered=calls, answered_at=time.time(), tokens=usage["input_tokens"]
            )
            self._stored[response["id"]] = _Stored(response, conversation, 2 if body.get("background") else 0)
        return _unfinished(response, "queued") if body.get("background") else response

    def _usage(self, request: Request, conversation: rules.ConversationState) -> Json:
        """Estimates of the size that the live API reports. The cache holds the prefix of the last request."""
        sizes = [conversation.tokens or SCAFFOLD_TOKENS, *map(_tokens, request.items)]
        prefix = [digest([request.body.get("instructions"), request.body.get("tools")]), *map(digest, request.items)]
        shared = takewhile(lambda part: part[1] == part[2], zip(sizes, prefix, self._cached, strict=False))
        cached = sum(part[0] for part in shared)
        self._cached = prefix
        return {
            "input_tokens": sum(sizes),
            "input_tokens_details": {"cached_tokens": cached},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": OUTPUT_TOKENS // 2},
            "total_tokens": sum(sizes) + OUTPUT_TOKENS,
        }

    def _previous(self, body: Json) -> rules.ConversationState | None:
        if not body.get("previous_response_id"):
            return None
        stored = self._stored.get(body["previous_response_id"])
        if not stored or time.time() - stored.conversation.answered_at < self._behaviour.storage_lag:
            raise refusal("lost_response")
        return stored.conversation

    def _find(self, response_id: str) -> _Stored:
        if response_id not in self._stored:
            raise Refusal(f"The response {response_id} was not found", 404)
        return self._stored[response_id]


def _unfinished(response: Json, status: str) -> Json:
    return {**response, "status": status, "output": [], "usage": None}


def _tokens(item: Json) -> int:
    pictures = [part.get("image_url") or "" for part in images(item)]
    opaque = [*pictures, item.get("encrypted_content") or "", item.get("meta_safety_replay_receipt") or ""]
    return len(pictures) * IMAGE_TOKENS + (len(orjson.dumps(item)) - sum(map(len, opaque))) // 8
