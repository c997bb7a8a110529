"""Runs one batch, action by action: describe, gate, journal, perform, settle."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from handrail import events
from handrail.core.screen import Screen
from handrail.runs.journal import Journal
from handrail.runs.result import Stop
from handrail.safety.confirm import Gate
from handrail.safety.secrets import Secret
from handrail_drivers.actions import Action, KeyPress, Screenshot, Type, UnknownAction, Wait, validate
from handrail_drivers.keys import key_for
from handrail_drivers.protocol import Effects
from handrail_drivers.targets import Target
from handrail_sandbox.errors import ActionError

SCREEN_CHANGED = "The screen changed while approval was awaited. Look again."
_INTERRUPTIONS = {"navigation": "Another page loaded.", "dialog": "A dialog opened.", "tab": "The tab changed."}

Batch = Sequence[Action | UnknownAction | Secret]
Splitter = Callable[[str], Iterable[str | Secret]]


@dataclass(frozen=True)
class Report:
    total: int
    done: int
    """How many actions ran whole."""
    reason: str = ""
    """Why the rest did not."""
    partly: bool = False
    """Whether the next one may have begun."""
    effects: Effects = Effects()  # noqa: RUF009 (it is frozen)

    def __str__(self) -> str:
        """For the model. Empty if everything ran."""
        if not self.reason:
            return ""
        ran = f"The first {self.done} ran" if self.done > 1 else "Action 1 ran" if self.done else "None ran before it"
        this = "did not finish" if self.partly else "did not run"
        rest = ", and no later action ran" if self.done + 1 < self.total else ""
        return f"The batch stopped at action {self.done + 1} of {self.total}. {self.reason} {ran}. It {this}{rest}."


class _Failed(ActionError):
    """It came from the driver, so some of the input may have been sent."""


@dataclass(frozen=True)
class _Piece:
    """What runs in one go: an action or, where typed text is split, a part of one."""

    index: int
    action: Action
    secret: Secret | None = None


class Executor:
    def __init__(
        self,
        screen: Screen,
        journal: Journal | None,
        gate: Gate | None = None,
        check_time: Callable[[], None] = lambda: None,
    ) -> None:
        """With no journal nothing is recorded: a replay has its ledger instead."""
        self._screen = screen
        self._journal = journal
        self._gate = gate
        self._check_time = check_time

    async def run(self, batch: Sequence[Action | UnknownAction]) -> Report:
        """Stop at the first action that is unknown, is refused or fails, or that was planned for a screen now gone."""
        return await self._run(batch, self._screen.secrets.split)

    async def run_literally(self, batch: Sequence[Action | Secret]) -> Report:
        """As `run`, but a placeholder in typed text is only text."""
        return await self._run(batch, lambda text: [text])

    async def _run(self, batch: Batch, split: Splitter) -> Report:
        pieces, invalid = self._plan(batch, split)
        effects, began = Effects(), -1
        while pieces:
            piece = pieces[0]
            try:
                if effects.interruption and acts(piece.action):
                    raise ActionError(_INTERRUPTIONS[effects.interruption])
                effects |= await self._run_next(pieces)
            except ActionError as error:
                effects |= await self._screen.driver.settle()
                partly = began == piece.index or isinstance(error, _Failed)
                return Report(len(batch), piece.index, self._screen.secrets.redact(str(error)), partly, effects)
            except Stop as stop:
                ran = f" Earlier actions of the batch stay done: {piece.index} of {len(batch)}." if piece.index else ""
                raise Stop(stop.status, stop.text + ran) from None
            began = piece.index
        return Report(len(batch), began + 1, invalid, effects=effects)

    def _plan(self, batch: Batch, split: Splitter) -> tuple[deque[_Piece], str]:
        """The pieces up to the first action that cannot run, and what is wrong with that one."""
        pieces: deque[_Piece] = deque()
        for index, action in enumerate(batch):
            if isinstance(action, UnknownAction):
                return pieces, action.reason
            try:
                if not isinstance(action, Secret):
                    validate(action, self._screen.driver.size)
            except ActionError as error:
                return pieces, str(error)
            for part in split(action.text) if isinstance(action, Type) and action.text else [action]:
                if isinstance(part, Secret):
                    pieces.append(_Piece(index, Type(text=part.placeholder), part))
                else:
                    pieces.append(_Piece(index, Type(text=part) if isinstance(part, str) else part))
        return pieces, ""

    async def _run_next(self, pieces: deque[_Piece]) -> Effects:
        self._check_time()
        target = await self._describe_next(pieces)
        piece = pieces.popleft()
        if self._gate and not await self._gate.admits(piece.action, target):
            raise ActionError(SCREEN_CHANGED)
        await self._record_start(piece.action, target)
        try:
            await (self._screen.type_secret(piece.secret) if piece.secret else self._screen.perform(piece.action))
        except ActionError as error:
            await self._record_end(piece.action, None, error=self._screen.secrets.redact(str(error)))
            raise _Failed(error) from None
        # The gate must judge the next target as it will really be, so then nothing is left to happen later.
        upcoming = pieces[0].action if pieces and acts(pieces[0].action) and not self._gate else None
        effects = await self._screen.driver.settle(before=upcoming)
        await self._record_end(piece.action, target, effects=effects)
        return effects

    async def _describe_next(self, pieces: deque[_Piece]) -> Target | None:
        """Tab moves the focus, and Enter or Space may press. So text is split until its first piece has one target."""
        if not (acts(pieces[0].action) and (self._journal or self._gate)):
            return None
        if self._screen.finder:
            _split_first(pieces, r"\t")
        target = await self._screen.describe(pieces[0].action)
        presses = r"\r\n|\r|\n" + ("| " if self._gate and target and target.role == "button" else "")
        if target and (self._gate or target.entry != "lines") and _split_first(pieces, presses):
            return await self._screen.describe(pieces[0].action)
        return target

    async def _record_start(self, action: Action, target: Target | None) -> None:
        if self._journal:
            sees_only_pixels = acts(action) and not self._screen.finder
            frame = self._journal.save_frame(await self._screen.capture(reuse=True)) if sees_only_pixels else ""
            started = events.ActionStarted(action=self._screen.secrets.redact_value(action), target=target, frame=frame)
            self._journal.record(started, durable=acts(action))

    async def _record_end(self, action: Action, target: Target | None, **how: Any) -> None:
        if not self._journal:
            return
        evidence = self._screen.evidence
        result = await evidence.result_of(action, target) if evidence else None
        self._journal.record(events.ActionFinished(result=result, **how))
        if evidence:
            evidence.record_requests()


def _split_first(pieces: deque[_Piece], separator: str) -> bool:
    """If the first piece types the separator, make it three: the text before, that key, and the rest."""
    first = pieces[0]
    found = re.split(f"({separator})", first.action.text, maxsplit=1) if isinstance(first.action, Type) else []
    if len(found) < 3:
        return False
    before, key, rest = found
    parts: list[Action] = [Type(text=before), KeyPress(keys=(key_for(key[0]).code,)), Type(text=rest)]
    pieces.popleft()
    pieces.extendleft(_Piece(first.index, part) for part in reversed(parts) if part != Type(text=""))
    return True


def acts(action: Action | UnknownAction) -> bool:
    """Whether it sends any input."""
    return not isinstance(action, Wait | Screenshot | UnknownAction)
