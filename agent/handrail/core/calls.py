"""The calls of one turn: all are approved before any runs, and each gets exactly one answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from handrail import events
from handrail.api.items import FunctionCall, UnknownAction
from handrail.core.executor import SCREEN_CHANGED, Executor, acts
from handrail.core.screen import Screen
from handrail.core.tools import Tool
from handrail.models.responses.conversation import Call, Turn
from handrail.models.responses.dialects import ScreenCall
from handrail.runs.journal import Journal
from handrail.safety.approval import ROUTINE, Approvals
from handrail.safety.limits import Limits
from handrail.safety.snapshot import ApprovalSnapshot
from handrail_drivers.actions import Action, Type
from handrail_drivers.notes import Note, quote
from handrail_drivers.protocol import Effects

LONGEST_OUTPUT = 100_000
_EARLIER_CALL = "An earlier call of the same turn stopped, or changed the screen that this one was planned for."


@dataclass
class Outputs:
    texts: dict[str, str] = field(default_factory=dict)
    """What each function returned, by call id."""
    effects: Effects = field(default_factory=Effects)


@dataclass(frozen=True)
class Calls:
    tools: Mapping[str, Tool[..., Any]]
    approvals: Approvals
    executor: Executor
    screen: Screen
    journal: Journal
    limits: Limits

    async def approve(self, turn: Turn) -> bool:
        """Raises unless every call is approved. False if the screen changed meanwhile, so that none may run."""
        self.approvals.commentary = turn.commentary
        # The screen is compared after the last answer, since it can change during any of the waits.
        return await self.approvals.still_hold([await self._approve(call) for call in turn.calls])

    async def act(self, turn: Turn, *, screen_holds: bool) -> Outputs:
        outputs = Outputs()
        stopped = "" if screen_holds else SCREEN_CHANGED
        for number, call in enumerate(turn.calls, 1):
            which = f"Call {number} of {len(turn.calls)}: " if len(turn.calls) > 1 else ""
            if isinstance(call, FunctionCall):
                skip = stopped and not self._is_harmless(call)
                outputs.texts[call.call_id] = f"Not run. {stopped}" if skip else await self._call_function(call)
            elif stopped:
                self.screen.note(Note(kind="batch", message=f"{which}None of the actions ran. {stopped}"))
            else:
                report = await self.executor.run(call.actions)
                outputs.effects |= report.effects
                if report.reason:
                    self.screen.note(Note(kind="batch", message=f"{which}{report}"))
                if report.reason or report.effects.interruption:
                    stopped = _EARLIER_CALL
        return outputs

    async def _approve(self, call: Call) -> ApprovalSnapshot | None:
        if isinstance(call, FunctionCall):
            words = f"call {call.name} with {quote(self.screen.secrets.redact(call.arguments), LONGEST_OUTPUT)}"
            return None if self._is_harmless(call) else await self.approvals.obtain([ROUTINE], call=words)
        known = takewhile(lambda action: not isinstance(action, UnknownAction), call.actions)
        actions = [action for action in known if not isinstance(action, UnknownAction)]
        checks = [events.Check(code=check.code or "unspecified", message=check.message or "") for check in call.checks]
        if not checks and not any(map(acts, actions)):
            return None
        # Some hosts, and the function dialect, send no check. Acting still needs approval.
        return await self.approvals.obtain(checks or [ROUTINE], actions, "" if actions else "an unknown action")

    def _is_harmless(self, call: FunctionCall) -> bool:
        return call.name not in self.tools or self.tools[call.name].read_only

    async def _call_function(self, call: FunctionCall) -> str:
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


def watches_screen(turn: Turn) -> bool:
    return any(isinstance(call, ScreenCall) for call in turn.calls)


def only_looks(turn: Turn) -> bool:
    return not any(map(acts, _actions(turn)))


def typed_text(turn: Turn) -> str:
    return "".join(action.text for action in _actions(turn) if isinstance(action, Type))


def _actions(turn: Turn) -> list[Action | UnknownAction]:
    return [action for call in turn.calls if isinstance(call, ScreenCall) for action in call.actions]
