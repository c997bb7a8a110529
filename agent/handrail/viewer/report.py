"""The report: one offline page, made from the journal alone, that shows the frames in the run's folder."""

import base64
import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from handrail import events
from handrail.runs.journal import read_journal, write_private
from handrail.runs.store import summarize
from handrail_drivers.actions import points

REPORT = "report.html"


@dataclass
class _Step:
    number: int = 0
    title: str = ""
    before: str = ""
    """The frame that the model decided on, on which its actions are drawn."""
    after: str = ""
    location: str = ""
    lines: list[dict[str, str]] = field(default_factory=list)
    marks: list[dict[str, Any]] = field(default_factory=list)
    actions: int = 0
    model_seconds: float = 0
    runtime_seconds: float = 0
    waiting_seconds: float = 0
    cost: float | None = 0

    def say(self, kind: str, text: str) -> None:
        self.lines.append({"kind": kind, "text": text})


def write_report(run_dir: Path) -> Path:
    history = read_journal(run_dir)
    started = history[0]
    assert isinstance(started, events.Started)
    steps = _steps(history)
    script = _asset("report.js")
    page = _template().render(
        run=summarize(run_dir, history),
        started=started,
        when=datetime.fromtimestamp(started.at).astimezone().strftime("%Y-%m-%d %H:%M:%S %Z"),
        steps=[vars(step) for step in steps],
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_private(run_dir / REPORT, page.encode())
    return run_dir / REPORT


def _steps(history: list[events.Event]) -> list[_Step]:
    steps: defaultdict[int, _Step] = defaultdict(_Step)
    frame = location = ""
    last = history[0].at
    for event in history:
        # These happen on the way to the next step's decision, and belong with it.
        ahead = isinstance(event, events.Spent | events.Retrying)
        number = min(event.step + ahead, history[-1].step)
        step = steps[number]
        step.number, step.before = number, step.before or frame
        if ahead or isinstance(event, events.Decided):
            step.model_seconds += event.at - last
        elif isinstance(event, events.ApprovalAnswered) and event.id:
            step.waiting_seconds += event.at - last
        elif not isinstance(event, events.Started):
            step.runtime_seconds += event.at - last
        if isinstance(event, events.Observed):
            frame, location = event.frame, event.location
            step.before, step.after = step.before or frame, frame
        step.location, last = location, event.at
        _add_action(step, event)
        _add_lines(step, event)
    return list(steps.values())


def _add_action(step: _Step, event: events.Event) -> None:
    """Add an action to its step. It shows as doubtful until its `ActionFinished` is read."""
    match event:
        case events.ActionStarted(action=action, target=target):
            step.actions += 1
            step.say("doubtful", f"{step.actions}. {events.in_full(action, target)}")
            if path := [[point.x, point.y] for point in points(action)]:
                step.marks.append({"label": step.actions, "path": path})
        case events.RowEnded():
            step.title, step.before, step.after = f"Row {event.row}", event.frame, event.frame
            step.say(event.status, event.error)
            step.lines += [{"kind": name, "text": value} for name, value in (event.values | event.extracted).items()]
        case events.ToolStarted():
            step.say("doubtful", f"call {event.name} with {event.arguments}")
        case events.ActionFinished(error=error) if step.lines:
            step.lines[-1] = {
                "kind": "failed" if error else "done",
                "text": f"{step.lines[-1]['text']} {error}".strip(),
            }
        case events.ToolFinished() if step.lines:
            step.lines[-1] = {"kind": "done", "text": f"{step.lines[-1]['text']} → {event.output[:2000]}"}


def _add_lines(step: _Step, event: events.Event) -> None:
    match event:
        case events.Spent():
            step.cost = None if event.cost_usd is None else (step.cost or 0) + event.cost_usd
        case events.Decided(commentary=said) if said:
            step.say("model", said)
        case events.Observed():
            step.lines += [{"kind": "note", "text": str(note)} for note in event.notes]
        case events.ApprovalAsked():
            why = " ".join(f"{check.message} [{check.code}]" for check in event.checks)
            step.say("asked", "\n".join([why, *event.actions]))
        case events.ApprovalAnswered():
            when = datetime.fromtimestamp(event.at).astimezone().strftime("%H:%M:%S")
            step.say(event.answer, " ".join([f"by {event.by}" if event.by else "", f"at {when}.", event.note]).strip())
        case events.Retrying() | events.Restarted():
            step.say("retry" if isinstance(event, events.Retrying) else "restart", event.reason)
        case events.Started(resumed=True):
            step.say("resumed", event.reply)
        case events.Finished():
            step.say("end", event.status if event.status == "completed" else f"{event.status}: {event.text}")


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


@cache
def _template() -> jinja2.Template:
    return jinja2.Environment(autoescape=True).from_string(_asset("report.html"))
