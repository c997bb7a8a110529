"""What a page, and the server's answers, say about a commit. Pure: the player gathers the facts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from handrail.rpa import wording
from handrail.rpa.outcomes import Rejected, StepFailed
from handrail.rpa.steps import Expectation
from handrail.rpa.templates import pattern
from handrail_drivers.identities import Reading

LONGEST_LINE = 2000
LONGEST_MESSAGE = 400


@dataclass(frozen=True)
class Verdict:
    before: Reading | None
    """The page just before the last commit, if there was one."""
    now: Reading
    statuses: Sequence[int | None]
    values: Mapping[str, str]

    @cached_property
    def new_lines(self) -> list[str]:
        old = Counter(self.before.lines if self.before else ())
        lines = [*filter(None, [self.now.dialog]), *(Counter(self.now.lines) - old)]
        return [line[:LONGEST_LINE] for line in lines]

    @property
    def is_pending(self) -> bool:
        """A write is unanswered. Beside an answered one, it is more likely a channel that stays open."""
        return bool(self.statuses) and all(status is None for status in self.statuses)

    @property
    def is_new_document(self) -> bool:
        return not self.before or self.before.document != self.now.document

    def meets(self, expected: Expectation) -> bool:
        if self.is_pending or self._bad_statuses:
            return False
        if expected.accepted and not self.statuses:
            return False
        if not wording.praises(expected.text) and self.before and self.objections(by_colour=False):
            return False
        path = unquote(urlsplit(self.now.location).path)
        if expected.url and not pattern(expected.url, self.values).fullmatch(path):
            return False
        return not expected.text or self.line_with(expected.text) is not None

    def line_with(self, text: str) -> str | None:
        """A line that holds the text and does not deny it. One that was there before the commit proves nothing."""
        wanted, allowed = pattern(text, self.values), wording.complaints(text)
        lines = (*self.new_lines, *(line[:LONGEST_LINE] for line in self.now.lines if self.is_new_document))
        denies = wording.complaints
        return next((x for x in lines if wanted.search(x) and denies(x, self.values.values()) <= allowed), None)

    def objections(self, *, by_colour: bool = True) -> list[str]:
        """The new lines that complain, those that the page marks as errors first."""
        new, values = set(self.new_lines), self.values.values()
        marked = [
            line for line in self.now.errors if line in new or (not self.now.dialog and line not in self.now.lines)
        ]
        said = [line for line in self.new_lines if wording.complaints(line, values)]
        red = [line for line in self.now.red if line in new and by_colour]
        return [line for line in dict.fromkeys((*marked, *said, *red)) if not wording.praises(line, values)]

    def failure(self, *, form_is_back: bool, values_kept: bool) -> StepFailed | None:
        """`Rejected` only if nothing can have been written. None if it is too early to say."""
        if self.is_pending:
            return None
        answered = [status for status in self.statuses if status is not None]
        objections = self.objections()
        said = " ".join(objections or self.new_lines[:3])[:LONGEST_MESSAGE]
        said = f" The application said: {said}" if said else ""
        if bad := self._bad_statuses:
            answer = f"The server answered {bad[0]}.{said}" if bad[0] else f"The server's answer never came.{said}"
            refused = all(400 <= status < 500 for status in answered)
            return Rejected(answer, logged_out=bad[0] in (401, 419, 440)) if refused else StepFailed(answer)
        values = self.values.values()
        if any(wording.praises(line, values) or wording.doubts(line) for line in self.new_lines):
            return None
        if form_is_back and (objections or (values_kept and self.is_new_document and answered == [200])):
            return Rejected(f"The form came back.{said}")
        return None

    def mismatch(self, expected: str) -> StepFailed:
        if self.is_pending:
            return StepFailed("The server did not answer in time.")
        shown = " ".join(self.objections() or self.new_lines[:3])[:LONGEST_MESSAGE]
        return StepFailed(
            f"Expected {expected}, but " + (f"the page said: {shown}" if shown else "nothing new showed.")
        )

    @property
    def _bad_statuses(self) -> list[int]:
        return [status for status in self.statuses if status is not None and not 0 < status < 400]
