"""A journal as a list of actions, each with what it hit, the requests that it caused, and what the page said next."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from handrail import events
from handrail.core.drivers import BROWSER, CUSTOM, kind_named
from handrail.runs.journal import read_journal
from handrail_drivers.actions import Action, Screenshot, Wait
from handrail_drivers.elements import ActionResult, ElementInfo, PageSnapshot
from handrail_drivers.protocol import Effects
from handrail_drivers.targets import Target
from handrail_sandbox.errors import UsageError

CLOCK_STEP = 0.001
"""A page's clock counts whole milliseconds."""


@dataclass(eq=False)
class RecordedAction:
    """One action of the run that sent input."""

    step: int
    action: Action
    target: Target | None
    location: str
    frame: str
    """The screen before it, on a desktop."""
    at: float = 0
    effects: Effects = field(default_factory=Effects)
    result: ActionResult = field(default_factory=ActionResult)
    requests: list[events.RequestSent] = field(default_factory=list)
    readings: list[PageSnapshot] = field(default_factory=list)
    location_after: str = ""
    frame_after: str = ""

    @property
    def identity(self) -> ElementInfo | None:
        return self.target.identity if self.target else None

    def __str__(self) -> str:
        return f"turn {self.step} of the run, {events.in_full(self.action, self.target)[:120]}"


class Problem(NamedTuple):
    """Something that the compiler could not settle, and the action that it is about, if any."""

    text: str
    action: RecordedAction | None = None


@dataclass(frozen=True)
class Recording:
    folder: Path
    started: events.Started
    actions: list[RecordedAction]
    first_requests: list[events.RequestSent]
    """What the page sent before the first action."""
    answer: str
    """The model's last words."""
    problems: list[Problem]

    @property
    def in_browser(self) -> bool:
        """Whether its driver could find controls. One that sees only pixels leaves a frame before each action."""
        kind = kind_named(self.started.driver)
        return not any(action.frame for action in self.actions) if kind is CUSTOM else kind is BROWSER

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read a run. Raises `UsageError` if it is a replay."""
        history = read_journal(folder)
        started, last = history[0], history[-1]
        assert isinstance(started, events.Started)
        if started.command == "replay":
            raise UsageError(f"Run {folder.name} is a replay. Compile the run in which the model did the job.")
        problems = []
        if (status := getattr(last, "status", "not finished")) != "completed":
            problems.append(f"The run is {status}. Only a completed run shows the whole job.")
        if any(isinstance(event, events.ToolStarted) for event in history):
            problems.append("The run called a function tool, which a script cannot do. Record it without.")
        if any(isinstance(event, events.Started) for event in history[1:]):
            problems.append("The run was resumed on a new screen, so its steps are not one sequence. Record it again.")
        actions, first_requests = _actions(history), list[events.RequestSent]()
        for sent in (event for event in history if isinstance(event, events.RequestSent)):
            began = [action for action in actions if action.at <= (sent.caused_at or sent.left_at) + CLOCK_STEP]
            (began[-1].requests if began else first_requests).append(sent)
        return cls(folder, started, actions, first_requests, getattr(last, "text", ""), list(map(Problem, problems)))


def _actions(history: list[events.Event]) -> list[RecordedAction]:
    actions: list[RecordedAction] = []
    running: RecordedAction | None = None
    location = ""
    for event in history:
        match event:
            case events.ActionStarted():
                running = RecordedAction(event.step, event.action, event.target, location, event.frame, event.at)
                if actions and event.frame:
                    actions[-1].frame_after = event.frame
            case events.ActionFinished() if running:
                _finish(actions, running, event)
                running = None
            case events.Observed():
                location = event.location
                if actions:
                    actions[-1].location_after, actions[-1].frame_after = location, event.frame
            case events.PageRead() if actions:
                actions[-1].readings.append(event.page)
    return actions


def _finish(actions: list[RecordedAction], action: RecordedAction, end: events.ActionFinished) -> None:
    """What happens during a wait belongs to the action before it. A refused action did nothing."""
    if not (end.error or isinstance(action.action, Wait | Screenshot)):
        action.result = end.result or ActionResult()
        actions.append(action)
    if actions:
        actions[-1].effects |= end.effects
