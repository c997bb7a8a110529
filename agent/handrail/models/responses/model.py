"""`ResponsesModel`: the `Model` that calls the Responses API, with as many requests as a whole response takes."""

from collections.abc import Callable
from typing import Self

from handrail import events
from handrail.api.client import Client
from handrail.api.endpoint import Endpoint
from handrail.api.failures import PolicyError
from handrail.api.items import ComputerCall, FunctionCall, Item, Message
from handrail.api.responses import Response, Usage
from handrail.api.retries import Retries
from handrail.models.digest import Digest
from handrail.models.protocol import ModelRequest, ScreenCall, TokenUsage, ToolCall, Turn
from handrail.models.responses.conversation import Conversation
from handrail.models.responses.dialects import ActionBatch
from handrail.models.responses.recovery import Recovery
from handrail.options import ModelOptions
from handrail.runs.journal import Journal
from handrail.runs.result import Stop
from handrail_sandbox.errors import ApiError

FIRST_OUTPUT_BUDGET = 4096
LAST_OUTPUT_BUDGET = 32768
BUDGET_OVERRUN = 8
"""The most tokens by which a server that stops at the budget passes it."""


class ResponsesModel:
    """The model of one run. Use it inside `async with`.

    Tries that fail are paid for too, so it reports usage through `record_usage` as it arises, and not in the turn.
    """

    def __init__(
        self,
        options: ModelOptions,
        endpoint: Endpoint,
        *,
        journal: Journal,
        digest: Digest,
        check_limits: Callable[[], None],
        record_usage: Callable[[TokenUsage], None],
        on_retry: Callable[[ApiError, float], None],
    ) -> None:
        self._client = Client(
            endpoint.base_url,
            endpoint.key,
            provider=endpoint.provider,
            timeout=options.silence_seconds,
            retries=Retries(options.retry_waits, on_retry),
            key_advice=endpoint.key_advice,
        )
        self._options = options
        self._journal = journal
        self._check_limits = check_limits
        self._record_usage = record_usage
        self._conversation = Conversation(options, journal, digest)
        self._recovery = Recovery(self._conversation, options)
        self._budget = FIRST_OUTPUT_BUDGET
        self._previous: tuple[Response, list[ActionBatch | FunctionCall]] | None = None

    async def __aenter__(self) -> Self:
        await self._client.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._client.__aexit__(*error)

    async def decide(self, request: ModelRequest) -> Turn:
        if self._previous and not request.is_first:
            self._conversation.answer(*self._previous, request)
        else:
            self._conversation.open(request)
        while self._is_cut_short(response := await self._ask()):
            self._raise_budget(response)
        calls = [call for item in response.items if (call := self._read_call(item))]
        self._previous = response, calls
        messages = [item for item in response.items if isinstance(item, Message)]
        commentary = "\n".join(message.text for message in messages if message.text)
        return Turn(tuple(map(_neutral_call, calls)), commentary, _final_answer(messages))

    async def _ask(self) -> Response:
        while True:
            self._check_limits()
            body = {**self._conversation.body(), "max_output_tokens": self._budget}
            try:
                response = await self._client.create(body, stream=self._options.stream, on_usage=self._on_usage)
            except PolicyError as error:
                raise Stop("blocked", str(error)) from None
            except ApiError as error:
                await self._recovery.recover(error)
            else:
                self._recovery.accepted()
                if _filter_reason(response) or not self._recovery.recover_dropped_tool(response):
                    return response

    def _on_usage(self, usage: Usage) -> None:
        cached = usage.input_tokens_details.cached_tokens
        self._record_usage(TokenUsage(usage.input_tokens, usage.output_tokens, cached, usage.cost, usage.web_searches))

    def _is_cut_short(self, response: Response) -> bool:
        """llama.cpp marks a response `completed` even when it stopped at the budget."""
        used_budget = 0 <= response.usage.output_tokens - self._budget <= BUDGET_OVERRUN
        said = [item for item in response.items if isinstance(item, Message | FunctionCall | ComputerCall)]
        return used_budget or "incomplete" in (response.status, *(item.status for item in said))

    def _raise_budget(self, response: Response) -> None:
        if reason := _filter_reason(response):
            raise Stop("blocked", f"The API cut the model's answer short ({reason}). Reword the task.")
        if self._budget >= LAST_OUTPUT_BUDGET:
            raise ApiError(f"The model's answer was incomplete even with {self._budget:,} tokens. Lower --effort.")
        self._budget *= 2
        self._journal.record(
            events.Retrying(reason=f"The answer was cut short. It may now take {self._budget:,} tokens.")
        )

    def _read_call(self, item: Item) -> ActionBatch | FunctionCall | None:
        call = self._conversation.dialect.read(item)
        if call is None and isinstance(item, ComputerCall):
            raise ApiError("The API sent a computer call, though that tool was not offered. Try --dialect native.")
        return call or (item if isinstance(item, FunctionCall) else None)


def _filter_reason(response: Response) -> str | None:
    """Why the host cut a response short, unless it was for its length."""
    reason = response.incomplete_details.reason if response.incomplete_details else None
    return None if reason in ("max_output_tokens", "max_tokens", "length") else reason


def _neutral_call(call: ActionBatch | FunctionCall) -> ScreenCall | ToolCall:
    if isinstance(call, FunctionCall):
        return ToolCall(call.name, call.arguments, call.call_id)
    checks = [events.Check(code=check.code or "unspecified", message=check.message or "") for check in call.checks]
    return ScreenCall(call.actions, checks)


def _final_answer(messages: list[Message]) -> str:
    for message in messages:
        if message.refusal is not None:
            return f"BLOCKED: {message.refusal or 'The model refused the task.'}"
    return "\n".join(message.text for message in messages if message.phase != "commentary")
