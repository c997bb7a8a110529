"""Approves and runs the calls of one turn. All are approved before any runs, and each gets exactly one answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from handrail import events
from handrail.core.executor import SCREEN_CHANGED, Executor, acts
from handrail.core.screen import Screen
from handrail.core.tools import Tool
from handrail.models.protocol import ScreenCall, ToolCall, ToolResult, Turn
from handrail.runs.journal import Journal
from handrail.safety.approval import ROUTINE, Approvals
from handrail.safety.limits import Limits
from handrail.safety.snapshot import ApprovalSnapshot
from handrail_drivers.actions import Action, Type, UnknownAction
from handrail_drivers.notes import Note, quote
from handrail_drivers.protocol import Effects

LONGEST_OUTPUT = 100_000
_EARLIER_CALL = "An earlier call of the same turn stopped, or changed the screen that this one was planned for."


@dataclass
class CallResults:
    """What the calls of one turn returned and set off."""

    tools: list[ToolResult] = field(default_factory=list)
    effects: Effects = field(default_factory=Effects)


@dataclass(frozen=True)
class CallRunner:
    tools: Mapping[str, Tool[..., Any]]
    approvals: Approvals
    executor: Executor
    screen: Screen
    journal: Journal
    limits: Limits

    async def approve(self, turn: Turn) -> bool:
        """Return whether the screen is still as it was approved. Raises if any call is not approved."""
        self.approvals.commentary = turn.commentary
        # The screen is compared after the last answer, since it can change during any of the waits.
        return await self.approvals.still_hold([await self._approve(call) for call in turn.calls])

    async def act(self, turn: Turn, *, screen_unchanged: bool) -> CallResults:
        results = CallResults()
        stopped = "" if screen_unchanged else SCREEN_CHANGED
        for number, call in enumerate(turn.calls, 1):
            which = f"Call {number} of {len(turn.calls)}: " if len(turn.calls) > 1 else ""
            if isinstance(call, ToolCall):
                skip = stopped and not self._is_harmless(call)
                output = f"Not run. {stopped}" if skip else await self._call_tool(call)
                results.tools.append(ToolResult(call, output))
            elif stopped:
                self.screen.note(Note(kind="batch", message=f"{which}None of the actions ran. {stopped}"))
            else:
                report = await self.executor.run(call.actions)
                results.effects |= report.effects
                if report.reason:
                    self.screen.note(Note(kind="batch", message=f"{which}{report}"))
                if report.reason or report.effects.interruption:
                    stopped = _EARLIER_CALL
        return results

    async def _approve(self, call: ScreenCall | ToolCall) -> ApprovalSnapshot | None:
        if isinstance(call, ToolCall):
            words = f"call {call.name} with {quote(self.screen.secrets.redact(call.arguments), LONGEST_OUTPUT)}"
            return None if self._is_harmless(call) else await self.approvals.obtain([ROUTINE], call=words)
        known = takewhile(lambda action: not isinstance(action, UnknownAction), call.actions)
        actions = [action for action in known if not isinstance(action, UnknownAction)]
        if not call.checks and not any(map(acts, actions)):
            return None
        # A model need not send a check. Acting still needs approval.
        return await self.approvals.obtain(call.checks or [ROUTINE], actions, "" if actions else "an unknown action")

    def _is_harmless(self, call: ToolCall) -> bool:
        return call.name not in self.tools or self.tools[call.name].read_only

    async def _call_tool(self, call: ToolCall) -> str:
        if call.name not in self.tools:
            return f"Error: there is no tool named {quote(call.name, 80)}."
        redact = self.screen.secrets.redact
        self.journal.record(events.ToolStarted(name=call.name, arguments=redact(call.arguments)), durable=True)
        async with self.limits.in_time():
            output = redact((await self.tools[call.name].call(call.arguments)).encode(errors="replace").decode())
        if len(output) > LONGEST_OUTPUT:
            output = f"{output[:LONGEST_OUTPUT]}\n[Cut: {len(output) - LONGEST_OUTPUT:,} more characters.]"
        self.journal.record(events.ToolFinished(output=output))
        return output


def uses_screen(turn: Turn) -> bool:
    return any(isinstance(call, ScreenCall) for call in turn.calls)


def only_looks(turn: Turn) -> bool:
    return not any(map(acts, _actions(turn)))


def typed_text(turn: Turn) -> str:
    return "".join(action.text for action in _actions(turn) if isinstance(action, Type))


def _actions(turn: Turn) -> list[Action | UnknownAction]:
    return [action for call in turn.calls if isinstance(call, ScreenCall) for action in call.actions]
