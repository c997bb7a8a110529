"""What playing a step has in common on a page and on a desktop: patience, the gate, the ledger, then the executor."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from handrail.core.executor import Executor
from handrail.core.screen import Screen
from handrail.events import Check
from handrail.rpa.rows.outcomes import Attempt, StepFailed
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

    async def play(self, step: steps.Step) -> None:
        """Raises `StepFailed` or `ActionError`."""
        await getattr(self, f"_{step.verb}")(step)

    @abstractmethod
    async def begin(self, first: steps.Step, *, after_setup: bool) -> None:
        """Bring the screen to where a row starts, unless the `first` step does."""

    @abstractmethod
    async def shows(self, step: steps.Step) -> bool:
        """Whether the step's target is there now."""

    @abstractmethod
    async def before_commit(self) -> None:
        """Remember the screen, so that the outcome check can tell what is new."""

    async def await_absence(self, step: steps.Step) -> None:
        """Raise `StepFailed` unless the step's target goes away, as a login form does."""
        async for is_last in tries(self._context.timeout):
            if not await self.shows(step):
                return
            if (objection := await self._objection()) or is_last:
                raise StepFailed(f"Its form is still there. {objection}".strip())

    async def hand_over(self) -> None:
        """A model is about to act, and may commit."""
        await self.before_commit()

    async def take_back(self, script: Script, repair: Sequence[steps.Acting]) -> None:
        """The model has done these steps of the repaired script."""
        self._context = replace(self._context, script=script)

    async def _objection(self) -> str:
        return ""

    async def _allow(self, step: steps.Acting, action: actions.Action | None, target: Target | None = None) -> None:
        """The last thing before a step's input: ask whoever must be asked, and write the ledger ahead."""
        context, holds = self._context, True
        if context.gate and action:
            holds = await context.gate.admits(action, target or await context.screen.describe(action))
        if step.commit and context.ask_before_commit and self._attempt.grant:
            values = ", ".join(f"{name} = {value}" for name, value in self._attempt.values.items())
            check = Check(code=CONFIRM_CODE, message=f"This step commits the row: {values}")
            shown = [action] if action and not target else []
            holds &= await context.approvals.require([check], shown, "" if shown else steps.in_words(step))
        if not holds:
            raise StepFailed("The screen changed while approval was awaited.")
        if step.commit:
            await self.before_commit()
            await self._attempt.commit()

    async def _send(self, *parts: actions.Action | Secret) -> Effects:
        report = await self._executor.run_literally(parts)
        if report.reason:
            raise StepFailed(report.reason)
        return report.effects

    def _render(self, template: str) -> str:
        return render(template, self._attempt.values)

    def _typed(self, template: str) -> list[actions.Action | Secret]:
        """Only the script's own placeholders are secrets. One in a row's value is text."""
        secrets = self._context.screen.secrets.all
        names, values = self._context.script.secret_names, self._attempt.values
        parts: list[actions.Action | Secret] = []
        for is_secret, run in groupby(
            parse(template), lambda part: isinstance(part, Placeholder) and part.name in names
        ):
            if is_secret:
                parts += [secrets[part.name] for part in run if isinstance(part, Placeholder)]
            elif text := "".join(part if isinstance(part, str) else part.render(values[part.name]) for part in run):
                parts.append(actions.Type(text=text))
        return parts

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
