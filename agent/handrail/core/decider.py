"""The loop's side of a `Model`: builds each request, keeps it within the limits, and journals the turn."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from handrail import events
from handrail.models.digest import Digest
from handrail.models.protocol import Model, ModelRequest, ScreenCall, TokenUsage, ToolCall, ToolResult, Turn
from handrail.runs.journal import Journal
from handrail.safety.callbacks import call_back
from handrail.safety.limits import Limits
from handrail_drivers.actions import read_action
from handrail_drivers.protocol import Observation
from handrail_sandbox.errors import UsageError


class Decider:
    """Asks a `Model` for one turn at a time."""

    def __init__(
        self,
        model: Model,
        base_request: Callable[[Observation], ModelRequest],
        *,
        digest: Digest,
        journal: Journal,
        limits: Limits,
        redact: Callable[[str], str],
        record_usage: Callable[[TokenUsage], None],
    ) -> None:
        """`base_request` gives a request with the fields that stay the same for the whole run."""
        self._model = model
        self._base_request = base_request
        self._digest = digest
        self._journal = journal
        self._limits = limits
        self._redact = redact
        self._record_usage = record_usage

    def first_request(self, seen: Observation, notes: Sequence[str] = ()) -> ModelRequest:
        """Return the request that starts a conversation."""
        return replace(self._base_request(seen), notes=(*map(str, seen.notes), *notes), summary=self._digest.render())

    def restart(self, reason: str, seen: Observation) -> ModelRequest:
        """Journal that the conversation is given up, and return the request that starts the next."""
        self._journal.record(events.Restarted(reason=reason))
        return self.first_request(seen)

    def next_request(self, seen: Observation, notes: Sequence[str], results: Sequence[ToolResult] = ()) -> ModelRequest:
        """Return the request that answers the previous turn."""
        notes = (*notes, *map(str, seen.notes))
        return replace(self._base_request(seen), notes=notes, tool_results=tuple(results), is_first=False)

    async def decide(self, request: ModelRequest) -> Turn:
        """Ask the model, and count its answer as a step. Raises `Stop` at a limit."""
        started = time.monotonic()
        self._limits.check_before_request()
        async with self._limits.in_time():
            turn = await call_back(self._model.decide, request)
        if not isinstance(turn, Turn):
            raise UsageError(f"A model's decide() must return a Turn, and it returned a {type(turn).__name__}.")
        if turn.usage:
            self._record_usage(turn.usage)
        said = self._redact(turn.commentary or turn.answer)
        turn = replace(turn, calls=tuple(map(_checked, turn.calls)), commentary=said)
        self._journal.step += 1
        self._journal.record(events.Decided(commentary=said, seconds=time.monotonic() - started))
        return turn


def _checked(call: object) -> ScreenCall | ToolCall:
    if isinstance(call, ScreenCall):
        return replace(call, actions=tuple(map(read_action, call.actions)))
    if not isinstance(call, ToolCall):
        raise UsageError(f"A Turn's calls are ScreenCall([...]) or ToolCall(...), and one is a {type(call).__name__}.")
    if not isinstance(call.arguments, str):
        raise UsageError("A ToolCall's arguments are JSON text. Use json.dumps().")
    return call
