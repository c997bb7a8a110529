"""One decision by the model: as many requests as it takes to get a whole response."""

import time
from collections.abc import Callable

from handrail import events
from handrail.api.client import Client
from handrail.api.items import ComputerCall, FunctionCall, Item, Message
from handrail.api.responses import Response, Usage
from handrail.models.responses.conversation import Call, Conversation, Turn
from handrail.models.responses.recovery import Recovery
from handrail.options import ModelOptions
from handrail.runs.journal import Journal
from handrail.runs.result import Stop
from handrail.safety.limits import Limits
from handrail_sandbox.errors import ApiError

FIRST_OUTPUT_BUDGET = 4096
LAST_OUTPUT_BUDGET = 32768


class Model:
    def __init__(
        self,
        client: Client,
        conversation: Conversation,
        options: ModelOptions,
        journal: Journal,
        limits: Limits,
        redact: Callable[[str], str],
    ) -> None:
        self._client = client
        self._conversation = conversation
        self._options = options
        self._journal = journal
        self._limits = limits
        self._redact = redact
        self._recovery = Recovery(conversation, may_change_dialect=options.dialect == "auto")
        self._budget = FIRST_OUTPUT_BUDGET

    async def decide(self) -> Turn:
        started = time.monotonic()
        while (response := await self._ask()).status == "incomplete":
            self._raise_budget(response)
        calls = tuple(call for item in response.items if (call := self._read_call(item)))
        said = "\n".join(item.text for item in response.items if isinstance(item, Message) and item.text)
        self._journal.step += 1
        self._journal.record(events.Decided(commentary=self._redact(said), seconds=time.monotonic() - started))
        return Turn(response, calls, self._redact(said))

    async def _ask(self) -> Response:
        while True:
            self._limits.check_before_request()
            request = {**self._conversation.request(), "max_output_tokens": self._budget}
            try:
                async with self._limits.in_time():
                    response = await self._client.create(request, stream=self._options.stream, on_usage=self._pay)
            except ApiError as error:
                await self._recovery.recover(error)
            else:
                self._recovery.accepted()
                return response

    def _pay(self, usage: Usage) -> None:
        price = self._options.known_price
        fresh, cached, output = usage.input_tokens, usage.input_tokens_details.cached_tokens, usage.output_tokens
        cost = price.of(fresh, cached, output) if price else None
        self._journal.record(
            events.Spent(input_tokens=fresh, cached_tokens=cached, output_tokens=output, cost_usd=cost)
        )

    def _raise_budget(self, response: Response) -> None:
        reason = response.incomplete_details.reason if response.incomplete_details else None
        if reason not in ("max_output_tokens", None):
            raise Stop("blocked", f"The API cut the model's answer short ({reason}). Reword the task.")
        if self._budget >= LAST_OUTPUT_BUDGET:
            raise ApiError(f"The model's answer was incomplete even with {self._budget:,} tokens. Lower --effort.")
        self._budget *= 2
        self._journal.record(
            events.Retrying(reason=f"The answer was cut short. It may now take {self._budget:,} tokens.")
        )

    def _read_call(self, item: Item) -> Call | None:
        call = self._conversation.dialect.read(item)
        if call is None and isinstance(item, ComputerCall):
            raise ApiError("The API sent a computer call, though that tool was not offered. Try --dialect native.")
        return call or (item if isinstance(item, FunctionCall) else None)
