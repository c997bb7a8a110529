"""What the journal of a stopped run says about carrying on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from handrail import events
from handrail.runs.journal import read_journal
from handrail_sandbox.errors import UsageError

RESUMED = (
    "The run was stopped and has been resumed on a newly opened screen. "
    "Input that had not been saved is gone; what was saved or sent stays done."
)


@dataclass(frozen=True)
class Past:
    history: tuple[events.Event, ...]
    started: events.Started
    """The latest start, whose options a resumption takes unless it gives others."""
    location: str
    """Where to carry on. Locations are journalled after their batch, so no doubtful action led to this one."""

    @classmethod
    def read(cls, run_dir: Path, reply: str = "") -> Self:
        history = tuple(read_journal(run_dir))
        last = history[-1]
        if isinstance(last, events.Finished) and last.status == "completed":
            raise UsageError(f"Run {run_dir.name} is completed, so there is nothing to resume.")
        if isinstance(last, events.Finished) and last.status == "needs_input" and not reply.strip():
            raise UsageError(f"Run {run_dir.name} asked: {last.text}\nGive the answer with --reply TEXT.")
        started = [event for event in history if isinstance(event, events.Started)][-1]
        if started.command != "run":
            raise UsageError(f"Run {run_dir.name} had no model of its own. Run its command again to carry on.")
        locations = [event.location for event in history if isinstance(event, events.Observed)]
        location = locations[-1] if locations else ""
        if not location.startswith(("http://", "https://")) or "{{" in location:  # a secret was taken out of it
            location = started.driver_options.get("url") or ""
        return cls(history, started, location)
