"""Reads from a stopped run's journal what is needed to resume it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from handrail import events
from handrail.options import names_of
from handrail.runs.journal import read_journal
from handrail_sandbox.errors import UsageError

RESUMED = (
    "The run was stopped and has been resumed on a newly opened screen. "
    "Input that had not been saved is gone; what was saved or sent stays done."
)


@dataclass(frozen=True)
class ResumeState:
    history: tuple[events.Event, ...]
    started: events.Started
    """The latest start, whose options a resumption takes unless it gives others."""
    location: str
    """Where to carry on, if not at the start. It was journalled after its batch, so no doubtful action led there."""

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
            location = ""
        return cls(history, started, location)

    def redacted_options(self, given_again: Collection[str]) -> list[str]:
        """The options that held a secret's value, so that the journal does not have them as they were."""
        stored = self.started.driver_options | self.started.options
        names = names_of((*stored.get("secret", ()), *stored.get("totp", ())))
        return [
            option
            for option, value in stored.items()
            if option not in (*given_again, "instructions") and any("{{" + name + "}}" in str(value) for name in names)
        ]
