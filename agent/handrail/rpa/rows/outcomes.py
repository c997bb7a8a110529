"""The states of a row, and the one rule that gives them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from handrail.events import RowEnded, RowStatus
from handrail.runs.journal import Journal
from handrail.runs.result import Stop

STATUSES: tuple[RowStatus, ...] = ("done", "failed", "unknown", "pending")
RUNNABLE: tuple[RowStatus, ...] = ("pending", "failed")

Grant = Callable[[], Awaitable[bool]]
"""Durably records that a row is about to commit. False if another attempt has that right."""


@dataclass(frozen=True)
class Outcome:
    status: RowStatus
    error: str = ""
    extracted: dict[str, str] = field(default_factory=dict)
    evidence: str = ""
    """The path of the row's last frame."""

    def tell(self, journal: Journal, row: int, values: dict[str, str]) -> None:
        journal.step += 1
        frame = self.evidence.removeprefix(f"{journal.folder}/")
        journal.record(
            RowEnded(
                row=row, status=self.status, error=self.error, values=values, extracted=self.extracted, frame=frame
            )
        )


class StepFailed(Exception):
    """A step could not be done, or its effect is not the expected one."""


class NoMatch(StepFailed):
    """There is not exactly one target. Nothing was done."""


class Rejected(StepFailed):
    """The application clearly refused the last commit."""

    def __init__(self, message: str, *, logged_out: bool = False) -> None:
        super().__init__(message)
        self.logged_out = logged_out


class Halted(Exception):
    """The batch must stop, and the row that it stopped in has this outcome."""

    def __init__(self, stop: Stop, outcome: Outcome) -> None:
        super().__init__(stop.text)
        self.stop = stop
        self.outcome = outcome


class RowAlreadyClaimed(Exception):
    """Another attempt has the right to commit this row."""


@dataclass
class Attempt:
    """One pass through the steps for one row."""

    values: dict[str, str]
    grant: Grant | None
    """None in set-up, whose steps are no commits."""
    commits: int = 0
    confirmed: int = 0
    """How many of the commits an expect step has confirmed."""
    extracted: dict[str, str] = field(default_factory=dict)
    warning: str = ""

    async def commit(self) -> None:
        if self.grant:
            if not self.commits and not await self.grant():
                raise RowAlreadyClaimed
            self.commits += 1

    def merge_commits(self) -> None:
        """The last commit step only lets the one before it go ahead, so the two count as one."""
        if self.commits > 1:
            self.commits -= 1

    def status_after(self, error: BaseException) -> RowStatus:
        """`failed` promises that nothing was written, so that the row may run again."""
        return "failed" if self.commits == 0 or (self.commits == 1 and isinstance(error, Rejected)) else "unknown"


def cut_off(*, committed: bool) -> Outcome:
    """The outcome of a row whose process died."""
    if committed:
        return Outcome("unknown", "It was cut off after a commit step had begun.")
    return Outcome("failed", "It was cut off before any commit step.")
