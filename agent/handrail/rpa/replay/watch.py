"""Follows a commit in a browser until the page shows that it was accepted, that it was refused, or neither."""

from collections.abc import Mapping

from handrail.rpa.replay.form import Entry
from handrail.rpa.replay.player import tries
from handrail.rpa.replay.verdict import Verdict
from handrail.rpa.rows.outcomes import StepFailed
from handrail.rpa.script.steps import Expectation
from handrail.rpa.script.templates import pattern, render
from handrail_drivers.elements import PageSnapshot
from handrail_drivers.finding import Finder

ANSWER_FACTOR = 6
"""An unanswered write gets this many times the timeout, since giving up on it leaves the row unknown."""


class Watch:
    def __init__(self, finder: Finder, values: Mapping[str, str], timeout: float) -> None:
        self._finder = finder
        self._values = values
        self._timeout = timeout
        self._before: PageSnapshot | None = None
        self._entries: list[Entry] = []
        self._is_open = False
        self._answered_dialogs: list[str] = []

    async def start(self, entries: list[Entry]) -> None:
        """A commit is about to send these entries. A dialog's answer carries on the commit that opened the dialog."""
        reading = await self._finder.read()
        if reading.dialog is None or not self._before:
            self._before = reading
        if reading.dialog is None or not self._is_open:
            self._finder.watch_writes()
            self._answered_dialogs = []
        self._entries, self._is_open = entries or self._entries, True

    @property
    def has_written(self) -> bool:
        return self._is_open and bool(self._finder.write_statuses())

    def note_dialog(self, message: str) -> None:
        """An alert that follows a write is the application's word on it."""
        self._answered_dialogs.append(message)

    async def stop_if_refused(self, *, is_lost: bool) -> None:
        """Between steps, only a marked error counts. Once the next target is missing, any sign of refusal does."""
        if self._is_open:
            verdict = await self._answered()
            is_marked = set(verdict.now.errors) & set(verdict.objections)
            if failure := await self._failure(verdict, may_be_back=is_lost or bool(is_marked)):
                raise failure

    async def expect(self, expected: Expectation) -> None:
        async for is_last in tries(self._timeout):
            verdict = await self._answered(expected)
            if verdict.is_met:
                self._is_open = False
                return
            if self._is_open and (failure := await self._failure(verdict)):
                raise failure
            if is_last or verdict.is_pending:
                wanted = render(expected.text or expected.url, self._values)
                raise verdict.mismatch(f'"{wanted}"' if wanted else "a write to be accepted")

    async def extract(self, template: str) -> list[str]:
        """What the last * stands for, in the lines that came with the commit or, if in none of those, in any."""
        wanted, verdict = pattern(template, self._values), await self._verdict()
        for lines in (verdict.new_lines, verdict.now.lines):
            if found := list(filter(None, map(wanted.search, lines))):
                return [match.groups()[-1].strip() for match in found]
        return []

    async def _verdict(self, expected: Expectation | None = None) -> Verdict:
        # In this order, so that the page is never older than the answer that it is judged with.
        statuses = self._finder.write_statuses() if self._is_open else []
        now = await self._finder.read()
        now = now.model_copy(update={"gone": (*now.gone, *self._answered_dialogs)})
        return Verdict(self._before, now, statuses, self._values, expected)

    async def _answered(self, expected: Expectation | None = None) -> Verdict:
        async for _ in tries(self._timeout * ANSWER_FACTOR):
            if not (verdict := await self._verdict(expected)).is_pending:
                break
        return verdict

    async def _failure(self, verdict: Verdict, *, may_be_back: bool = True) -> StepFailed | None:
        if verdict.now.dialog is not None:  # the form is behind it
            return verdict.failure(form_is_back=may_be_back, values_kept=False)
        found = [await entry.namesakes(self._finder) for entry in self._entries] if may_be_back else []
        is_back = bool(found) and all(found)
        kept = is_back and all(entry.holds(some[0].identity) for entry, some in zip(self._entries, found, strict=True))
        return verdict.failure(form_is_back=is_back, values_kept=kept)
