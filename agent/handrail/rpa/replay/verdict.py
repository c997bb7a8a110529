"""What a page, and the server's answers, say about a commit. Pure: the player gathers the facts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from handrail.rpa.rows.outcomes import Rejected, StepFailed
from handrail.rpa.script import wording
from handrail.rpa.script.steps import Expectation
from handrail.rpa.script.templates import is_lone_placeholder, pattern, placeholders
from handrail_drivers.elements import PageSnapshot

LONGEST_LINE = 2000
LONGEST_MESSAGE = 400
SESSION_EXPIRED = (401, 419, 440)


@dataclass(frozen=True)
class Verdict:
    before: PageSnapshot | None
    """The page just before the last commit, if there was one."""
    now: PageSnapshot
    statuses: Sequence[int | None]
    values: Mapping[str, str]
    expected: Expectation | None = None
    """None between steps, where only a refusal is looked for."""

    @cached_property
    def new_lines(self) -> list[str]:
        old = Counter((*self.before.lines, *self.before.gone) if self.before else ())
        lines = [*filter(None, [self.now.dialog]), *(Counter((*self.now.lines, *self.now.gone)) - old)]
        return [line[:LONGEST_LINE] for line in lines]

    @cached_property
    def objections(self) -> list[str]:
        """The new lines that complain, those that the page marks as errors first."""
        said = [line for line in self.new_lines if wording.complaints(line, self.values.values())]
        red = [line for line in self.now.red if line in self.new_lines]
        lines = dict.fromkeys((*self._marked_errors, *said, *red))
        return [line for line in lines if not (wording.praises(line, self.values.values()) or self._is_usual(line))]

    @property
    def is_pending(self) -> bool:
        """A write is unanswered. Beside an answered one, it is more likely a channel that stays open."""
        return bool(self.statuses) and all(status is None for status in self.statuses)

    @property
    def is_met(self) -> bool:
        expected = self.expected
        assert expected
        if self.is_pending or self._bad_statuses or (expected.accepted and not self.statuses):
            return False
        path = unquote(urlsplit(self.now.location).path)
        if expected.url and not pattern(expected.url, self.values).fullmatch(path):
            return False
        if expected.text and self._evidence is None:
            return False
        if not self.before or self._is_plainly_praised:
            return True
        # Anything less than that could also be on a page that refuses the row.
        if expected.text:
            return all(map(self._is_another_record, self.objections))
        says_more = expected.accepted and any(map(self._is_unforeseen, self.new_lines))
        return not (self.objections or says_more or self._login_appeared)

    def failure(self, *, form_is_back: bool, values_kept: bool) -> StepFailed | None:
        """`Rejected` only if nothing can have been written. None if it is too early to say."""
        if self.is_pending:
            return None
        answered = [status for status in self.statuses if status is not None]
        said = f" The application said: {self._gist}" if self._gist else ""
        if bad := self._bad_statuses:
            answer = f"The server answered {bad[0]}.{said}" if bad[0] else "The connection broke before any answer."
            refused = all(400 <= status < 500 for status in answered)
            return Rejected(answer, logged_out=bad[0] in SESSION_EXPIRED) if refused else StepFailed(answer)
        if not form_is_back or self._hints_at_a_write:
            return None
        # Without a complaint that we know, the form must be the server's direct answer, and unlike a success.
        is_the_answer = self._is_new_document and answered == [HTTPStatus.OK]
        should_have_left = self.expected is not None and self.expected.leaves and bool(self.new_lines)
        should_have_emptied = values_kept and not (self.expected and self.expected.keeps)
        is_refusal = self.objections or (is_the_answer and (should_have_emptied or should_have_left))
        return Rejected(f"The form came back.{said}") if is_refusal else None

    def mismatch(self, wanted: str) -> StepFailed:
        if self.is_pending:
            return StepFailed("The server did not answer in time.")
        if self._login_appeared:
            return StepFailed("A login form came instead of the outcome: the session ended before or after the write.")
        shown = f"the page said: {self._gist}" if self._gist else "nothing new showed."
        return StepFailed(f"Expected {wanted}, but {shown}")

    @cached_property
    def _evidence(self) -> str | None:
        return next(filter(self._is_conclusive, self._sightings), None)

    def _is_conclusive(self, line: str) -> bool:
        """A refusal in words that we do not know may hold the row's key, or all the words of a success."""
        assert self.expected
        text, values = self.expected.text, self.values.values()
        if not self.expected.whole:
            return True
        if is_lone_placeholder(text):
            return line in self.now.lines and (line in self.now.records or not wording.has_own_words(line, values))
        is_denied = wording.denials(line, values) - wording.denials(text) and not self._is_usual(line)
        return not is_denied and bool(pattern(text, self.values, whole=True).search(line))

    @cached_property
    def _sightings(self) -> list[str]:
        """The lines that hold the expected text, and neither look nor sound like a complaint."""
        if not (self.expected and self.expected.text):
            return []
        text, lines = self.expected.text, self.new_lines
        is_praise, allowed = wording.praises(text), wording.complaints(text)
        # A new document may repeat the last row's message. But a record or a count from before proves nothing.
        is_constant = "*" not in text and not placeholders(text)
        if self._is_new_document and (is_praise or is_constant or not self.before):
            lines = [*lines, *(line[:LONGEST_LINE] for line in self.now.lines)]
        found = []
        for line in filter(pattern(text, self.values).search, lines):
            looks_bad = not is_praise and line in (*self.now.errors, *self.now.red) and self.before is not None
            sounds_bad = wording.complaints(line, self.values.values()) - allowed
            if self._is_usual(line) or not (looks_bad or sounds_bad):
                found.append(line)
        return found

    @property
    def _is_plainly_praised(self) -> bool:
        """The expected words of success came with this commit, and are still there."""
        is_praise = self.expected is not None and wording.praises(self.expected.text)
        return is_praise and self._evidence in self.new_lines and self._evidence not in self.now.gone

    @property
    def _hints_at_a_write(self) -> bool:
        if HTTPStatus.CREATED in self.statuses or {*self._sightings, *self.now.successes} & {*self.new_lines}:
            return True
        return any(wording.praises(line, self.values.values()) or wording.doubts(line) for line in self.new_lines)

    @property
    def _marked_errors(self) -> list[str]:
        """One that is not among the lines is the browser's own complaint about a field."""
        return [line for line in self.now.errors if line in self.new_lines or line not in self.now.lines]

    def _is_usual(self, line: str) -> bool:
        usual = self.expected.despite if self.expected else ()
        return any(pattern(text, self.values).fullmatch(line) for text in usual)

    def _is_unforeseen(self, line: str) -> bool:
        is_progress = line in self.now.gone and wording.is_under_way(line)
        is_harmless = is_progress or self._is_usual(line) or wording.praises(line, self.values.values())
        return not is_harmless and any(map(str.isalpha, line))

    def _is_another_record(self, line: str) -> bool:
        """What other rows of a list say, such as "Printer error", is data."""
        is_marked = line in self.now.errors or line in self.now.messages
        return line in self.now.records and not is_marked and not wording.mentions(line, self.values.values())

    @property
    def _gist(self) -> str:
        return " ".join(self.objections or self.new_lines[:3])[:LONGEST_MESSAGE]

    @property
    def _is_new_document(self) -> bool:
        return not self.before or self.before.document != self.now.document

    @property
    def _login_appeared(self) -> bool:
        return self.now.asks_password and self.before is not None and not self.before.asks_password

    @property
    def _bad_statuses(self) -> list[int]:
        return [status for status in self.statuses if status is not None and not 0 < status < 400]
