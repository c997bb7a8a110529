"""A journal as a list of deeds: each action with what it hit, what it set off, and what the page said next."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from handrail import events
from handrail.core.drivers import BROWSER, CUSTOM, kind_named
from handrail.runs.journal import read_journal
from handrail_drivers.actions import Action, Screenshot, Wait
from handrail_drivers.elements import ActionResult, ElementInfo, PageSnapshot
from handrail_drivers.protocol import Effects
from handrail_drivers.targets import Target
from handrail_sandbox.errors import UsageError


@dataclass
class RecordedAction:
    step: int
    action: Action
    target: Target | None
    location: str
    frame: str
    """The screen before it, on a desktop."""
    effects: Effects = field(default_factory=Effects)
    aftermath: ActionResult = field(default_factory=ActionResult)
    readings: list[PageSnapshot] = field(default_factory=list)
    location_after: str = ""
    frame_after: str = ""

    @property
    def identity(self) -> ElementInfo | None:
        return self.target.identity if self.target else None

    def refuse(self, why: str) -> UsageError:
        return UsageError(f"Step {self.step} of the run cannot be compiled: {why}")


@dataclass(frozen=True)
class Recording:
    folder: Path
    started: events.Started
    deeds: list[RecordedAction]
    answer: str
    """The model's last words."""

    @property
    def in_browser(self) -> bool:
        """Whether its driver could find controls. One that sees only pixels leaves a frame before each action."""
        kind = kind_named(self.started.driver)
        return not any(deed.frame for deed in self.deeds) if kind is CUSTOM else kind is BROWSER

    @classmethod
    def read(cls, folder: Path) -> Self:
        history = read_journal(folder)
        started, last = history[0], history[-1]
        assert isinstance(started, events.Started)
        if started.command == "replay" or not isinstance(last, events.Finished) or last.status != "completed":
            state = "a replay" if started.command == "replay" else getattr(last, "status", "not finished")
            raise UsageError(f"Run {folder.name} is {state}. Only a completed run of the model can be compiled.")
        if any(isinstance(event, events.ToolStarted) for event in history):
            raise UsageError(f"Run {folder.name} called a function tool, which a script cannot do. Record it without.")
        return cls(folder, started, _deeds(history), last.text)


def _deeds(history: list[events.Event]) -> list[RecordedAction]:
    deeds: list[RecordedAction] = []
    running: RecordedAction | None = None
    location = ""
    for event in history:
        match event:
            case events.Started() if deeds or running:
                raise UsageError(
                    "The run was resumed on a new screen, so its steps are not one sequence. Record it again."
                )
            case events.ActionStarted():
                running = RecordedAction(event.step, event.action, event.target, location, event.frame)
                if deeds and event.frame:
                    deeds[-1].frame_after = event.frame
            case events.ActionFinished() if running:
                _finish(deeds, running, event)
                running = None
            case events.Observed():
                location = event.location
                if deeds:
                    deeds[-1].location_after, deeds[-1].frame_after = location, event.frame
            case events.PageRead() if deeds:
                deeds[-1].readings.append(event.page)
    return deeds


def _finish(deeds: list[RecordedAction], deed: RecordedAction, end: events.ActionFinished) -> None:
    """What happens during a wait belongs to the action before it. A refused action did nothing."""
    if not (end.error or isinstance(deed.action, Wait | Screenshot)):
        deed.aftermath = end.aftermath or ActionResult()
        deeds.append(deed)
    if deeds:
        deeds[-1].effects |= end.effects
