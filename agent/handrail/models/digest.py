"""A summary of the run so far, for a model that can no longer see the earlier turns. It is built from events."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from handrail import events
from handrail_drivers.actions import Action, Screenshot, Wait, in_words
from handrail_drivers.notes import quote

BUDGET = 16_000
"""Characters: about 4,000 tokens."""
RECENT_STEPS = 8
FACT_LIMIT = 1_500


class Rank(IntEnum):
    """When the digest is full, the lowest rank goes first."""

    ACTION = 0
    COMMENT = 1
    FACT = 2
    RECENT = 3
    VITAL = 4


@dataclass(frozen=True)
class DigestEntry:
    step: int
    rank: Rank
    text: Callable[[], str]
    """A function, because the words for an action depend on the dialect in use when they are read."""


class Digest:
    def __init__(self) -> None:
        self.in_words: Callable[[Action], str] = in_words
        """Describes an action. A model whose positions are not pixels sets its own."""
        self._entries: list[DigestEntry] = []
        self._running: events.ActionStarted | events.ToolStarted | None = None
        self._asked = ""
        self._trimmed = False
        self._is_under_way = False

    def __call__(self, event: events.Event) -> None:
        self._is_under_way |= event.step > 0 or (isinstance(event, events.Started) and bool(event.reply))
        match event:
            case events.ActionStarted() | events.ToolStarted():
                self._running = event
            case events.ActionFinished(error=error):
                self._close(Rank.ACTION, f"failed ({quote(error)})" if error else "done")
            case events.ToolFinished():
                self._close(Rank.FACT, f"returned {quote(event.output, FACT_LIMIT)}")
            case events.Started():
                self._close(Rank.VITAL, "DOUBTFUL: the run stopped here, so it may or may not have taken effect")
                if event.reply:
                    self._add(event.step, Rank.VITAL, f"The user replied: {event.reply}")
            case events.ApprovalAsked():
                self._asked = quote("; ".join(event.actions))
            case events.ApprovalAnswered(answer="declined"):
                said = f" The user said: {event.note}" if event.note else ""
                self._add(event.step, Rank.VITAL, f"The user declined {self._asked}, so it did not run.{said}")
            case _:
                self._remember(event)

    def render(self, before_step: int | None = None) -> str:
        """Return the summary, which is empty until the model has had a turn or the user has replied."""
        if not self._is_under_way:
            return ""
        entries = [entry for entry in self._entries if before_step is None or entry.step < before_step]
        kept = _fit(entries, BUDGET)
        lines = [f"Step {entry.step}: {entry.text()}" for entry in kept]
        if self._trimmed or len(kept) < len(entries):
            lines.insert(0, "(Some older entries are left out.)")
        return "\n".join(lines)

    def _remember(self, event: events.Event) -> None:
        match event:
            case events.Decided(commentary=said) if said:
                fact = re.search(r"remember\b.*", said, re.IGNORECASE | re.DOTALL)
                if fact and fact.start() > FACT_LIMIT // 2:
                    said = fact[0]
                self._add(event.step, Rank.FACT if fact else Rank.COMMENT, f"You said {quote(said, FACT_LIMIT)}")
            case events.ApprovalAnswered(answer="unanswered"):
                self._add(event.step, Rank.FACT, f"Nobody was there to approve {self._asked}, so it did not run.")
            case events.Finished(status="failed" | "stuck"):
                self._add(event.step, Rank.FACT, f"The run ended as {event.status}: {quote(event.text)}")
            case events.Observed():
                for note in event.notes:
                    if note.kind in ("location", "download", "upload"):
                        self._add(event.step, Rank.ACTION if note.kind == "location" else Rank.FACT, str(note))

    def _close(self, rank: Rank, outcome: str) -> None:
        started, self._running = self._running, None
        if isinstance(started, events.ToolStarted):
            self._add(started.step, rank, f"call {started.name} with {quote(started.arguments)}: {outcome}")
        elif started and not isinstance(started.action, Wait | Screenshot):
            action, target = started.action, events.on_target(started.target)
            self._append(DigestEntry(started.step, rank, lambda: f"{self.in_words(action)}{target}: {outcome}"))

    def _add(self, step: int, rank: Rank, text: str) -> None:
        self._append(DigestEntry(step, rank, lambda: text))

    def _append(self, entry: DigestEntry) -> None:
        self._entries.append(entry)
        if len(self._entries) > BUDGET // 8:  # far more than can ever be shown
            self._entries = _fit(self._entries, BUDGET * 2)
            self._trimmed = True


def _fit(entries: list[DigestEntry], budget: int) -> list[DigestEntry]:
    """The entries that fit, in order. Within a rank the newest stay, but of plain comments also the first."""
    last = entries[-1].step if entries else 0

    def worth(index: int) -> tuple[int, int]:
        entry = entries[index]
        if entry.step > last - RECENT_STEPS:
            return max(entry.rank, Rank.RECENT), index
        return entry.rank, max(index, len(entries) - index) if entry.rank is Rank.COMMENT else index

    kept = []
    for index in sorted(range(len(entries)), key=worth, reverse=True):
        budget -= len(entries[index].text()) + len("Step 1000: \n")
        if budget < 0 and entries[index].rank < Rank.VITAL:
            break
        kept.append(index)
    return [entries[index] for index in sorted(kept)]
