"""The states of a row, and the one rule that gives them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from handrail.events import RowEnded, RowStatus
from handrail.runs.journal import Journal
from handrail.runs.result import Stop

STATUSES: tuple[RowStatus, ...] = ("done", "refused", "failed", "unknown", "pending")
RUNNABLE: tuple[RowStatus, ...] = ("pending", "failed")

Grant = Callable[[], Awaitable[bool]]
"""Durably records that a row is about to commit. False if another attempt has that right."""


@dataclass(frozen=True)
class Outcome:
    """How a row ended."""

    status: RowStatus
    error: str = ""
    extracted: dict[str, str] = field(default_factory=dict)
    evidence: str = ""
    """The path of the row's last frame."""
    may_be_stored: bool = False
    """For a refused row: the server answered as it does to a good one, and only the page said no."""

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
    """There is not exactly one target that can be used. Nothing was done."""


class Obstructed(NoMatch):
    """A dialog that the script does not know is in the way of a target."""


class Refused(StepFailed):
    """The application said no to the row."""

    def __init__(self, message: str, *, may_be_stored: bool = False) -> None:
        doubt = " The server's answer was no error, so the row may have been stored all the same."
        super().__init__(message + doubt * may_be_stored)
        self.may_be_stored = may_be_stored


class TurnedAway(StepFailed):
    """The server did not read the last save: the session has ended, or it takes no more requests for now."""

    def __init__(self, message: str, *, logged_out: bool) -> None:
        super().__init__(message)
        self.logged_out = logged_out


class DryRunEnded(Exception):
    """A dry run has come to the row's first save. The message says what would have been sent."""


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
    is_dry: bool = False
    commits: int = 0
    """How many saves have left that the application may have stored."""
    confirmed: int = 0
    """How many of those are known to have worked."""
    extracted: dict[str, str] = field(default_factory=dict)
    warning: str = ""
    _is_claimed: bool = False

    async def claim(self) -> None:
        """Write the ledger ahead of anything that could write. Raises `RowAlreadyClaimed`."""
        if self.grant and not self._is_claimed:
            if not await self.grant():
                raise RowAlreadyClaimed
            self._is_claimed = True

    async def commit(self) -> None:
        """As `claim`, for something that counts as a save."""
        await self.claim()
        self.commits += bool(self.grant)

    def take_back_commit(self) -> None:
        """The last commit is known to have stored nothing."""
        self.commits = max(0, self.commits - 1)

    def outcome_after(self, error: BaseException, message: str) -> Outcome:
        """Return the outcome of an attempt that ended with an error. `failed` promises that nothing was written."""
        if self.commits:
            return Outcome("unknown", message, self.extracted)
        if isinstance(error, Refused):
            return Outcome("refused", message, may_be_stored=error.may_be_stored)
        return Outcome("failed", message)


def cut_off(*, committed: bool) -> Outcome:
    """Return the outcome of a row whose process died."""
    if committed:
        return Outcome("unknown", "It was cut off after a save may have left.")
    return Outcome("failed", "It was cut off before any save.")
