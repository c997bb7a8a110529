"""Follows a commit in a browser: its saves leave, the server answers, and the page confirms or refuses the row."""

import contextlib
import time
from collections.abc import AsyncIterator

from handrail.rpa.replay.guard import REFUSING, UNREAD, SaveGuard
from handrail.rpa.replay.player import ReplayContext, tries
from handrail.rpa.replay.verdict import Verdict, has_recorded_form, reports_error
from handrail.rpa.rows.outcomes import Attempt, Obstructed, Refused, StepFailed, TurnedAway
from handrail.rpa.script import steps
from handrail.rpa.script.templates import pattern, render
from handrail_drivers.elements import ElementInfo, PageSnapshot
from handrail_drivers.finding import Finder
from handrail_drivers.notes import quote
from handrail_drivers.requests import Exchange, Response

ANSWER_FACTOR = 6
"""An unanswered save gets this many times the timeout, since giving up on it leaves the row unknown."""
LATE_SECONDS = 10
GRACE_SECONDS = 0.3
"""How long a page that has nothing under way still gets, for work that we cannot see."""


class Watch:
    def __init__(self, context: ReplayContext, attempt: Attempt, finder: Finder, guard: SaveGuard) -> None:
        self._driver = context.screen.driver
        self._timeout = context.timeout
        self._attempt = attempt
        self._finder = finder
        self._guard = guard
        self._step: steps.Acting | None = None
        """The commit whose outcome is still open."""
        self._before: PageSnapshot | None = None
        self._entered: list[ElementInfo] = []
        self._passed: dict[str, None] = {}
        """The lines that have come and gone since, and the dialogs that were answered."""
        self._responses: list[Response] = []
        self._answer_differs = False
        self._began = time.time()
        self.had_nothing_to_send = False
        """The last commit sent nothing, as its record held the row's values already."""
        self.is_asking = False
        """The last commit opened a dialog before it had sent anything, so the dialog's answer carries it on."""

    @property
    def is_open(self) -> bool:
        return self._step is not None

    @contextlib.asynccontextmanager
    async def doing(self, step: steps.Acting) -> AsyncIterator[None]:
        """Put the requests of the block down to a step. If it is a commit, they are followed to their answers."""
        self._guard.begin(step)
        yield
        if step.commit and self._attempt.grant:
            await self.follow(step)

    @property
    def has_sent(self) -> bool:
        """Whether the current step has let a save go, or anything that may be one."""
        return bool(self._guard.current.saves or self._guard.writes())

    async def start(self, step: steps.Acting, entered: list[ElementInfo]) -> None:
        """Remember the page just before a commit that sends these fields."""
        page = await self._finder.read()
        if page.dialog is None or not self._before:
            self._before, self._passed = page, {}
        self._step, self._entered, self._began = step, entered or self._entered, time.time()
        self._responses, self._answer_differs = [], False

    def cancel(self) -> None:
        """What was about to commit did not."""
        self._step = None

    def note_dialog(self, message: str) -> None:
        """An alert that follows a save is the application's word on it."""
        self._passed[message] = None

    async def follow(self, step: steps.Acting) -> None:
        """Wait for a commit's requests to leave and be answered. Raises `StepFailed` unless they went well."""
        self._step, self.is_asking, self.had_nothing_to_send = step, False, False
        has_waited = await self._await_departure(step)
        if await self._await_answers(step) or has_waited:
            await self._driver.settle()
            await self._await_answers(step)  # A save that was turned away for its token is sent again.
        self._guard.check()
        exchanges = self._exchanges(step)
        self._responses = [exchange.response for _, exchange in exchanges if exchange.response]
        for save, exchange in exchanges:
            await self._judge_answer(save, exchange, is_only=len(exchanges) == 1)
        if self._step and step.save and (missing := self._missing(step)):
            raise await self._why_unsent(missing[0])
        if not step.save and not self._guard.writes():
            await self._judge_silence()
        if not exchanges and step.save:
            if (verdict := await self._look()).errors or verdict.now.invalid:
                raise await self._why_unsent(step.save[0])
            self._step, self.had_nothing_to_send = None, True
        self._guard.forget_reads()

    def _missing(self, step: steps.Acting) -> list[steps.Save]:
        sent = self._guard.current.saves
        unsent = [save for place, save in enumerate(step.save) if place not in sent and self._guard.is_needed(save)]
        return [save for save in unsent if save.request != "*" or not self._guard.writes()]

    def _exchanges(self, step: steps.Acting) -> list[tuple[steps.Save | None, Exchange]]:
        """The step's saves or, where the script shows none, those of its writes that are likeliest to be the save."""
        if listed := self._guard.current.saves:
            return [(step.save[place], exchange) for place, exchange in listed.items()]
        writes = self._guard.writes()
        http = [one for one in writes if one.request.kind != "socket"]
        documents = [one for one in http if one.request.kind == "document"]
        chosen = documents or [one for one in http if self._guard.holds_a_value(one.request)]
        chosen = chosen or (http if len(http) == len(writes) else [])
        latest = {(one.request.method, one.request.url): one for one in chosen}
        is_renewed = [one for one in chosen if one.response and one.response.status == 401]
        return [(None, one) for one in chosen if one not in is_renewed or one in latest.values()]

    async def _await_departure(self, step: steps.Acting) -> bool:
        """Return whether a save left only after the page had settled."""
        is_late, quiet_since, has_waited = any(save.late for save in step.save), time.monotonic(), False
        async for _ in tries(self._timeout + LATE_SECONDS * is_late):
            self._guard.check()
            if not self._missing(step) or any(_is_bad(one.response) for one in self._guard.current.saves.values()):
                break
            has_waited, verdict = True, await self._look()
            unfinished = await self._finder.network.unfinished(self._began)
            is_objecting = verdict.errors or verdict.now.dialog is not None or (verdict.objects and not is_late)
            if unfinished.loading or ((unfinished.waiting or is_late) and not is_objecting):
                quiet_since = time.monotonic()
            if time.monotonic() - quiet_since > GRACE_SECONDS:
                break
        return has_waited

    async def _await_answers(self, step: steps.Acting) -> bool:
        """Return whether an answer came only after the page had settled."""
        has_waited = False
        async for is_last in tries(self._timeout * ANSWER_FACTOR):
            waiting = [(save, exchange) for save, exchange in self._exchanges(step) if not exchange.response]
            # Beside an answered one, an unlisted request is more likely a channel that stays open.
            if not waiting or (not waiting[0][0] and len(waiting) < len(self._exchanges(step))):
                break
            if is_last:
                raise StepFailed("The server did not answer the save in time.")
            has_waited = True
        return has_waited

    async def _judge_answer(self, save: steps.Save | None, exchange: Exchange, *, is_only: bool) -> None:
        if not (response := exchange.response):
            return
        if not response.status:
            raise StepFailed("The connection broke before the save was answered.")
        if response.status < 400 and not reports_error(response, save):
            self._answer_differs |= save is not None and not has_recorded_form(response, save)
            return
        said = (await self._look()).said
        answer = f"The server answered {response.status}{' with an error' * (response.status < 400)}.{said}"
        request = exchange.request
        is_surely_the_save = save or request.kind == "document" or self._guard.holds_a_value(request)
        if not (save or is_only):
            raise StepFailed(answer)
        if response.status in UNREAD and is_surely_the_save:
            raise self._nothing_stored(TurnedAway(answer, logged_out=response.status != 429))
        if response.status in REFUSING or response.status < 400:
            raise self._nothing_stored(Refused(answer, may_be_stored=response.status < 400))
        raise StepFailed(answer)

    async def _why_unsent(self, save: steps.Save) -> StepFailed:
        self._guard.is_shut = True  # It must not leave after we have said that it did not.
        if self._guard.current.mismatch:
            return self._guard.current.mismatch
        verdict = await self._look()
        if verdict.objects or verdict.now.dialog is not None:
            return Refused(f"The page would not send the form.{verdict.said}")
        return StepFailed(f"The page did not send {'any request' if save.request == '*' else save.request}.")

    async def _judge_silence(self) -> None:
        """A commit that shows no save has sent nothing so far."""
        verdict = await self._look()
        if verdict.now.dialog is not None:
            self.is_asking = True
        elif verdict.now.invalid and verdict.form == "kept" and not verdict.is_new_document:
            self._guard.is_shut = True
            raise self._nothing_stored(Refused(f"The page would not send the form.{verdict.said}"))

    def _nothing_stored(self, failure: StepFailed) -> StepFailed:
        self._guard.count_unforeseen()
        self._attempt.take_back_commit()
        self._step = None
        return failure

    async def expect(self, expected: steps.Expectation | None) -> None:
        """Wait until the page is as expected. With None, a held save must only meet no objection."""
        quiet_since = time.monotonic()
        async for is_last in tries(self._timeout):
            self._guard.check()
            verdict = await self._look()
            if not self._answer_differs and verdict.confirms(expected):
                self._step = None
                return
            unfinished = await self._finder.network.unfinished(self._began)
            if not unfinished.loading:
                self._raise_if_refused(verdict, is_quiet=not unfinished.waiting)
            quiet_since = time.monotonic() if unfinished.waiting else quiet_since
            is_final = self._answer_differs or (not self.is_open and expected is not None and bool(expected.line))
            if is_last or (is_final and time.monotonic() - quiet_since > GRACE_SECONDS):
                raise self._mismatch(verdict, expected)

    async def stop_if_refused(self, *, is_lost: bool, even_if_asking: bool = False) -> None:
        """Between steps, only a marked error counts. Once the next target is missing, any sign of refusal does."""
        if self.is_open:
            verdict = await self._look()
            if is_lost or verdict.errors:
                unfinished = await self._finder.network.unfinished(self._began)
                if not unfinished.loading and (even_if_asking or not self.is_asking):
                    self._raise_if_refused(verdict, is_quiet=not unfinished.waiting)

    async def stop_if_obstructed(self) -> None:
        if (message := (await self._finder.read()).dialog) is not None:
            raise Obstructed(f"A dialog is in the way. It says: {quote(message, 400)}")

    def _raise_if_refused(self, verdict: Verdict, *, is_quiet: bool) -> None:
        if self.is_open and verdict.gave_form_back(answer_differs=self._answer_differs, is_quiet=is_quiet):
            raise self._nothing_stored(Refused(f"The form came back.{verdict.said}", may_be_stored=True))

    def _mismatch(self, verdict: Verdict, expected: steps.Expectation | None) -> StepFailed:
        if verdict.login_appeared:
            return StepFailed("A login form came instead of the outcome: the session ended before or after the save.")
        if self._answer_differs:
            got = " and ".join(f"{one.status} {one.redirect}".strip() for one in self._responses)
            return StepFailed(f"The server answered {got}, which is not how it answered the recording.{verdict.said}")
        wanted = expected and render(next(iter(expected.wanted), expected.record or expected.url), verdict.values)
        missed = f"The page does not show {quote(wanted, 400)}." if wanted else "The page is not as after a good row."
        return StepFailed(missed + verdict.said * self.is_open)

    async def extract(self, template: str) -> list[str]:
        """Return what the last * stands for, in the lines that came with the commit or, if in none of those, in any."""
        wanted, verdict = pattern(template, self._attempt.values), await self._look(since_commit=True)
        for lines in (verdict.new_lines, verdict.now.lines):
            if found := list(filter(None, map(wanted.search, lines))):
                return [match.groups()[-1].strip() for match in found]
        return []

    async def _look(self, *, since_commit: bool = False) -> Verdict:
        now, before = await self._finder.read(), self._before if self.is_open or since_commit else None
        if before:
            self._passed |= dict.fromkeys(line for line in (*now.gone, *now.messages) if line not in before.lines)
            now = now.model_copy(update={"gone": tuple(line for line in self._passed if line not in now.lines)})
        form, was_silent = (self._step.form, self._step.silent) if self._step else (None, False)
        return Verdict(before, now, self._attempt.values, self._entered, form, self._responses, was_silent)


def _is_bad(response: Response | None) -> bool:
    return response is not None and not 0 < response.status < 400
