"""What playing a step has in common on a page and on a desktop: patience, the gate, the ledger, then the executor."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from handrail.core.executor import Executor
from handrail.core.screen import Screen
from handrail.events import Check
from handrail.rpa.rows.outcomes import Attempt, DryRunEnded, StepFailed
from handrail.rpa.script import steps
from handrail.rpa.script.model import Script
from handrail.rpa.script.templates import Placeholder, parse, render, split_words
from handrail.safety.approval import CONFIRM_CODE, Approvals
from handrail.safety.confirm import Gate
from handrail.safety.final_check import command_failure
from handrail.safety.secrets import Secret
from handrail_drivers import actions
from handrail_drivers.protocol import Effects
from handrail_drivers.targets import Target
from handrail_drivers.values import Point

POLL_SECONDS = 0.05
COMMAND_SECONDS = 300
_SCREEN_CHANGED = "The screen changed while approval was awaited."


@dataclass(frozen=True)
class ReplayContext:
    """What a player works with, for as long as its screen is open."""

    script: Script
    screen: Screen
    approvals: Approvals
    gate: Gate | None
    ask_before_commit: bool
    timeout: float


class Player(ABC):
    """Plays the steps of one attempt."""

    def __init__(self, context: ReplayContext, attempt: Attempt) -> None:
        self._context = context
        self._attempt = attempt
        self._executor = Executor(context.screen, None)

    @abstractmethod
    async def play(self, step: steps.Step) -> None:
        """Do one step. Raises `StepFailed`, `ActionError` or `DryRunEnded`."""

    @abstractmethod
    async def begin(self, first: steps.Step, *, is_fresh: bool) -> None:
        """Bring the screen to where a row starts, unless the `first` step does. A fresh screen has seen no row yet."""

    @abstractmethod
    async def shows(self, step: steps.Step) -> bool:
        """Return whether the step's target is there now."""

    @abstractmethod
    async def before_commit(self, step: steps.Acting) -> None:
        """Remember the screen, so that the outcome check can tell what is new."""

    @abstractmethod
    async def finish(self) -> None:
        """Settle what the last steps left open. Raises as `play` does."""

    @abstractmethod
    def shut(self) -> None:
        """End the attempt: where writes can be held, none leaves after this."""

    @abstractmethod
    async def hand_over(self, step: steps.Acting) -> None:
        """Get ready for a model to do this step. It may go on to save."""

    async def await_absence(self, step: steps.Step) -> None:
        """Raise `StepFailed` unless the step's target goes away, as a login form does."""
        async for is_last in tries(self._context.timeout):
            if not await self.shows(step):
                return
            if (objection := await self._objection()) or is_last:
                raise StepFailed(f"Its form is still there. {objection}".strip())

    async def take_back(self, script: Script, repair: Sequence[steps.Step]) -> None:
        """The model has done these steps of the repaired script."""
        self._context = replace(self._context, script=script)

    async def _objection(self) -> str:
        return ""

    async def _admit(self, action: actions.Action, target: Target | None = None) -> None:
        """Pass an action through `--confirm`."""
        gate = self._context.gate
        if gate and not await gate.admits(action, target or await self._context.screen.describe(action)):
            raise StepFailed(_SCREEN_CHANGED)

    async def _allow(self, step: steps.Acting, action: actions.Action | None, target: Target | None = None) -> None:
        """The last thing before a step's input: ask whoever must be asked, and write the ledger ahead of a commit.

        A step that shows its save is written to the ledger later, when that request is about to leave.
        """
        context, attempt = self._context, self._attempt
        is_held = any(save.request != "*" for save in step.save)
        if step.commit and attempt.is_dry and attempt.grant and not is_held:
            raise DryRunEnded(f"It stopped before {steps.in_words(step)}, a commit whose request cannot be held.")
        if action:
            await self._admit(action, target)
        if step.commit and context.ask_before_commit and attempt.grant and not attempt.is_dry:
            values = ", ".join(f"{name} = {value}" for name, value in attempt.values.items())
            check = Check(code=CONFIRM_CODE, message=f"This step commits the row: {values}")
            shown = [action] if action and not target else []
            if not await context.approvals.require([check], shown, "" if shown else steps.in_words(step)):
                raise StepFailed(_SCREEN_CHANGED)
        if step.commit:
            await self.before_commit(step)
        if step.commit and not is_held:
            await attempt.commit()

    async def _send(self, *parts: actions.Action | Secret) -> Effects:
        report = await self._executor.run_literally(parts)
        if report.reason:
            raise StepFailed(report.reason)
        return report.effects

    def _render(self, template: str) -> str:
        return render(template, self._attempt.values)

    async def _confirm(self, expected: steps.Expectation) -> None:
        """The screen is as expected. Once the check command agrees, the commits so far are known to have worked."""
        try:
            words = [self._render(word) for word in split_words(expected.command)]
            failure = await asyncio.wait_for(command_failure(words), COMMAND_SECONDS) if words else None
        except (ValueError, OSError) as error:
            failure = f"the check command could not run: {str(error) or 'it took too long'}"
        if failure:
            raise StepFailed(f"Expected otherwise: {failure}")
        self._attempt.confirmed = self._attempt.commits


async def tries(seconds: float) -> AsyncIterator[bool]:
    """Yields at once and then again until the time is up, with True for the last try."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield False
        await asyncio.sleep(POLL_SECONDS)
    yield True


def click_action(step: steps.Click, point: Point) -> actions.Action:
    if step.double:
        return actions.DoubleClick(x=point.x, y=point.y, keys=step.holding)
    return actions.Click(x=point.x, y=point.y, button=step.button, keys=step.holding)


def typed_parts(template: str, context: ReplayContext, values: Mapping[str, str]) -> list[actions.Action | Secret]:
    """Return what to type for a template. Only the script's own placeholders are secrets: one in a value is text."""
    secrets, names = context.screen.secrets.all, context.script.secret_names
    parts: list[actions.Action | Secret] = []
    for is_secret, run in groupby(parse(template), lambda part: isinstance(part, Placeholder) and part.name in names):
        if is_secret:
            parts += [secrets[part.name] for part in run if isinstance(part, Placeholder)]
        elif text := "".join(part if isinstance(part, str) else render(str(part), values) for part in run):
            parts.append(actions.Type(text=text))
    return parts
