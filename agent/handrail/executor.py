"""Runs one batch, action by action: describe, gate, journal, perform, settle."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from handrail import events
from handrail.api.items import UnknownAction
from handrail.result import Stop
from handrail.runs.journal import Journal
from handrail.safety.gate import Gate
from handrail.safety.secrets import Secret
from handrail.screen import Screen
from handrail_drivers.actions import Action, KeyPress, Screenshot, Type, Wait, validate
from handrail_drivers.protocol import Effects
from handrail_drivers.targets import Target
from handrail_sandbox.errors import ActionError

SCREEN_CHANGED = "The screen changed while approval was awaited. Look again."
_INTERRUPTIONS = {"navigation": "Another page loaded.", "dialog": "A dialog opened.", "tab": "The tab changed."}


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
        self, screen: Screen, journal: Journal, gate: Gate | None = None, check_time: Callable[[], None] = lambda: None
    ) -> None:
        self._screen = screen
        self._journal = journal
        self._gate = gate
        self._check_time = check_time

    async def run(self, batch: Sequence[Action | UnknownAction]) -> Report:
        """Stop at the first action that is unknown, is refused or fails, or that was planned for a screen now gone."""
        pieces, invalid = self._plan(batch)
        effects, began = Effects(), -1
        while pieces:
            piece = pieces[0]
            try:
                if effects.interruption and acts(piece.action):
                    raise ActionError(_INTERRUPTIONS[effects.interruption])
                effects |= await self._run_next(pieces)
            except ActionError as error:
                effects |= await self._screen.driver.settle()
                return Report(
                    len(batch),
                    piece.index,
                    self._screen.secrets.redact(str(error)),
                    began == piece.index or isinstance(error, _Failed),
                    effects,
                )
            except Stop as stop:
                ran = f" Earlier actions of the batch stay done: {piece.index} of {len(batch)}." if piece.index else ""
                raise Stop(stop.status, stop.text + ran) from None
            began = piece.index
        return Report(len(batch), began + 1, invalid, effects=effects)

    def _plan(self, batch: Sequence[Action | UnknownAction]) -> tuple[deque[_Piece], str]:
        """The pieces up to the first action that cannot run, and what is wrong with that one."""
        pieces: deque[_Piece] = deque()
        for index, action in enumerate(batch):
            if isinstance(action, UnknownAction):
                return pieces, action.reason
            try:
                validate(action, self._screen.driver.size)
            except ActionError as error:
                return pieces, str(error)
            if isinstance(action, Type) and action.text:
                pieces.extend(
                    _Piece(index, Type(text=part.placeholder), part)
                    if isinstance(part, Secret)
                    else _Piece(index, Type(text=part))
                    for part in self._screen.secrets.split(action.text)
                )
            else:
                pieces.append(_Piece(index, action))
        return pieces, ""

    async def _run_next(self, pieces: deque[_Piece]) -> Effects:
        self._check_time()
        piece = pieces.popleft()
        target = await self._screen.describe(piece.action) if acts(piece.action) else None
        if target and (parts := self._split(piece, target)):
            pieces.extendleft(reversed(parts))
            return await self._run_next(pieces)
        if self._gate and not await self._gate.admits(piece.action, target):
            raise ActionError(SCREEN_CHANGED)
        started = events.ActionStarted(action=self._screen.secrets.redact_value(piece.action), target=target)
        self._journal.record(started, durable=acts(piece.action))
        try:
            await (self._screen.type_secret(piece.secret) if piece.secret else self._screen.perform(piece.action))
        except ActionError as error:
            self._journal.record(events.ActionFinished(error=self._screen.secrets.redact(str(error))))
            raise _Failed(error) from None
        # The gate must judge the next target as it will really be, so then nothing is left to happen later.
        upcoming = pieces[0].action if pieces and acts(pieces[0].action) and not self._gate else None
        effects = await self._screen.driver.settle(before=upcoming)
        self._journal.record(events.ActionFinished(effects=effects))
        return effects

    def _split(self, piece: _Piece, target: Target) -> list[_Piece]:
        """Tab moves the focus and Enter may submit, so typed text is judged and journalled a target at a time."""
        if not isinstance(piece.action, Type):
            return []
        plain_newlines = target.entry == "lines" and not self._gate
        head, *rest = re.split(r"(\t)" if plain_newlines else r"(\t|\r\n|\r|\n)", piece.action.text, maxsplit=1)
        if not rest:
            return []
        parts: list[Action] = [
            Type(text=head),
            KeyPress(keys=("Tab" if rest[0] == "\t" else "Enter",)),
            Type(text=rest[1]),
        ]
        return [_Piece(piece.index, part) for part in parts if part != Type(text="")]


def acts(action: Action | UnknownAction) -> bool:
    """Whether it sends any input."""
    return not isinstance(action, Wait | Screenshot | UnknownAction)
