"""Holds each request that a row's page sends: a save is checked, written to the ledger, and only then let go."""

import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from handrail.rpa.replay.form import CONSTANT, Form
from handrail.rpa.rows.outcomes import Attempt, DryRunEnded, Refused, RowAlreadyClaimed, StepFailed
from handrail.rpa.script import steps
from handrail.rpa.script.matching import carries, is_at, is_named_by, is_same, values_at
from handrail.rpa.script.model import Script
from handrail.rpa.script.templates import placeholders, render
from handrail.safety.request_filter import HIDDEN, RequestFilter
from handrail_drivers.notes import quote
from handrail_drivers.requests import Exchange, Request
from handrail_sandbox.errors import HandrailError

REFUSING = (400, 409, 422)
UNREAD = (401, 419, 429)
SHORTEST_CLUE = 3


@dataclass
class StepRequests:
    """The requests that one step has let go."""

    step: steps.Acting | None = None
    """None while a page loads, and between rows."""
    began: float = field(default_factory=time.time)
    saves: dict[int, Exchange] = field(default_factory=dict)
    """By the place of each among the step's saves."""
    first_save_at: float = 0
    others: list[Exchange] = field(default_factory=list)
    """The writes that the script does not list."""
    mismatch: StepFailed | None = None
    """Why its save was stopped."""


class SaveGuard:
    """The gate for one attempt's requests. Once the attempt is over, it is shut to writes."""

    def __init__(self, script: Script, attempt: Attempt, form: Form) -> None:
        self.script = script
        self.current = StepRequests()
        self.is_shut = False
        self.is_healing = False
        self._attempt = attempt
        self._form = form
        self._reads: list[Exchange] = []
        self._failure: Exception | None = None

    def begin(self, step: steps.Acting | None) -> None:
        """Count what the last step sent, and put what leaves from now on down to this one."""
        self.count_unforeseen()
        self.current = StepRequests(step)

    def check(self) -> None:
        """Raise whatever has stopped a request, or the failure of one that the form depends on."""
        if failure := self._failure or self._failed_read():
            raise failure

    async def admit(self, exchange: Exchange) -> bool:
        if not self._attempt.grant:
            return True
        try:
            return await self._admit(exchange)
        except (StepFailed, DryRunEnded, RowAlreadyClaimed, HandrailError) as error:
            self._failure, self.is_shut = self._failure or error, True
            return False

    async def _admit(self, exchange: Exchange) -> bool:
        request, step, listed = exchange.request, self.current.step, self.script.requests
        activates = step is not None and steps.activates(step)
        is_read = any(is_named_by(request, name, any_operation=not activates) for name in listed.reads)
        if step and (place := self._place_among(step.save, request, is_listed=is_read)) is not None:
            return not self.is_shut and await self._admit_save(exchange, step, place)
        if not request.may_write:
            return True
        other = next((save for save in self._all_saves() if is_named_by(request, save.request)), None)
        if is_read and not (other and len(other.request.split()) == 3 and not self._is_exactly_read(request)):
            may_be_autosave = other and request.kind == "script" and isinstance(step, steps.Fill)
            return not (self._attempt.is_dry and may_be_autosave) and self._admit_read(exchange)
        if any(is_named_by(request, name) for name in listed.ignored):
            return not self._attempt.is_dry
        if other and request.kind == "beacon" and not self.is_healing and not activates:
            return False  # The last row's page may send one as it goes, and it may arrive late.
        if other and not self.is_shut and not self.is_healing and not activates:
            raise StepFailed(f"The page tried to send {other.request} before its step. It was not sent.")
        if other and not self.is_shut and (problem := self._mismatch(other, request)):
            raise problem
        return not self.is_shut and await self._admit_unlisted(exchange)

    def _place_among(self, saves: tuple[steps.Save, ...], request: Request, *, is_listed: bool) -> int | None:
        """The save that a request is: by its name or, if the application has moved it, by its fields."""
        is_listed |= any(is_named_by(request, name) for name in self.script.requests.ignored)
        named = [
            place for place, save in enumerate(saves) if save.request != "*" and is_named_by(request, save.request)
        ]
        if not named and not is_listed and request.may_write and request.kind != "socket":
            named = [place for place, save in enumerate(saves) if any(values_at(request, one) for one in save.fields)]
            named = [place for place in named if place not in self.current.saves]
        # Where one address also serves the form, the save is the request that has its fields.
        if is_listed:
            named = [place for place in named if not saves[place].fields or self._has_fields(saves[place], request)]
        return next((place for place in named if place not in self.current.saves), named[-1] if named else None)

    def _has_fields(self, save: steps.Save, request: Request) -> bool:
        return any(values_at(request, name) for name in save.fields)

    async def _admit_save(self, exchange: Exchange, step: steps.Acting, place: int) -> bool:
        request, earlier = exchange.request, self.current.saves.get(place)
        self.check()
        self.current.mismatch = self._mismatch(step.save[place], request)
        if self.current.mismatch and steps.activates(step):
            raise self.current.mismatch
        if self.current.mismatch:  # A field that saves as it is typed in may yet send the whole value.
            return False
        if self._attempt.is_dry:
            raise DryRunEnded(f"It would send {self._in_words(request)}")
        status = earlier.response.status if earlier and earlier.response else None
        was_unread, is_in_doubt = status in (*UNREAD, 403), status is not None and (status in (0, 408) or status >= 500)
        if earlier and not was_unread and (is_in_doubt or earlier.request == request):
            return False  # The server may have stored the first.
        await (self._attempt.claim() if was_unread else self._attempt.commit())
        self.current.saves[place], exchange.is_save = exchange, True
        self.current.first_save_at = self.current.first_save_at or time.time()
        return True

    def _admit_read(self, exchange: Exchange) -> bool:
        if self._attempt.is_dry and (exchange.request.has_file or isinstance(self.current.step, steps.Upload)):
            raise DryRunEnded(f"It stopped before an upload: {self._in_words(exchange.request)}")
        self._reads.append(exchange)
        return True

    async def _admit_unlisted(self, exchange: Exchange) -> bool:
        request, step = exchange.request, self.current.step
        is_upload = isinstance(step, steps.Upload) and not step.commit
        is_of_the_row = request.kind == "document" or request.has_file or self.holds_a_value(request)
        if step and (step.commit is False or is_upload):
            return self._admit_read(exchange) if is_of_the_row or is_upload else True
        if self._attempt.is_dry:
            if step and is_of_the_row and request.kind != "socket":
                raise DryRunEnded(f"It would send {self._in_words(request)}")
            return False
        if step and (is_of_the_row or request.kind != "beacon"):
            await self._attempt.claim()
            self.current.others.append(exchange)
            self._reads += [exchange] * (is_of_the_row and not step.commit)  # If it fails, the row must not go on.
        return True

    def writes(self) -> list[Exchange]:
        """Return the unlisted writes that the current step caused, and that are not the page's own housekeeping."""
        step, began = self.current.step, self.current.began
        may_act_on_record = step is not None and (steps.activates(step) or bool(step.commit) or self.is_healing)
        return [
            exchange
            for exchange in self.current.others
            if self.holds_a_value(exchange.request)
            or (may_act_on_record and (exchange.caused_at is None or exchange.caused_at >= began - 0.01))
        ]

    def count_unforeseen(self) -> None:
        """In doubt, a write is a save. A step that is a commit has been counted already."""
        step, unforeseen = self.current.step, self.writes()
        is_counted = step is not None and step.commit and all(save.request == "*" for save in step.save)
        if self.current.saves:  # What a page sends after its save, such as an error report, is about that save.
            first = self.current.first_save_at
            unforeseen = [one for one in unforeseen if one.left_at < first or self.holds_a_value(one.request)]
        self._attempt.commits += bool(unforeseen and not is_counted)
        self.current.others = []

    def holds_a_value(self, request: Request) -> bool:
        values = [value for value in self._attempt.values.values() if value]
        sent = [value for _, value in request.fields if value]
        clues = [value for value in values if len(value) >= SHORTEST_CLUE] or values
        return any(clue in one or (len(one) < 40 and is_same(clue, one)) for clue in clues for one in sent)

    def is_needed(self, save: steps.Save) -> bool:
        """Return whether a row must send this save. A page need not send values that its record has already."""
        names = {found.name for template in save.fields.values() for found in placeholders(template)}
        has_a_record = self.script.picks_a_record or bool(self._attempt.commits)
        is_unchanged = bool(names & self._form.variables) and not (names | {CONSTANT}) & self._form.changed
        return save.late or not (has_a_record and is_unchanged)

    def _mismatch(self, save: steps.Save, request: Request) -> StepFailed | None:
        values, path = self._attempt.values, [*save.request.split(" "), ""][1]
        if is_named_by(request, save.request) and not is_at(request.url, path, values):
            return StepFailed(f"The save was for {urlsplit(request.url).path}, another record. It was not sent.")
        for name, template in save.fields.items():
            variable = next((found.name for found in placeholders(template)), "")
            sent, kind = values_at(request, name), self.script.variables.get(variable, "text")
            is_left_out = not sent and variable in self._form.variables - self._form.changed
            if not is_left_out and not carries(sent, template, values, kind, self._form.codes.get(variable, ())):
                had = quote(", ".join(sent), 200) if sent else "nothing"
                wanted = quote(render(template.strip("*"), values), 200)
                return StepFailed(f"The save had {had} in {name}, and the row says {wanted}. It was not sent.")
        return None

    def _failed_read(self) -> StepFailed | None:
        """Once a save has left, what the page reads afterwards no longer matters to it."""
        for exchange in () if self.current.saves else self._reads:
            response, request = exchange.response, exchange.request
            is_bad = response is not None and not 0 < response.status < 400 and response.status not in (401, 419)
            if response and is_bad and exchange.caused_at != 0:
                what = f"{request.method} {urlsplit(request.url).path}, which the form needs,"
                message = f"{what} was answered {response.status}." if response.status else f"{what} got no answer."
                return Refused(message) if response.status in REFUSING else StepFailed(message)
        return None

    def forget_reads(self) -> None:
        self._reads = []

    def _is_exactly_read(self, request: Request) -> bool:
        return any(is_named_by(request, name) for name in self.script.requests.reads)

    def _all_saves(self) -> list[steps.Save]:
        acting = (step for step in self.script.steps if isinstance(step, steps.Acting))
        return [save for step in acting for save in step.save if save.request != "*"]

    def _in_words(self, request: Request) -> str:
        """The request for a person, with no token in it."""
        keeper = RequestFilter(self._attempt.values.values())
        keeper.note_shown(self._form.texts)
        shown = keeper.request(request)
        lines = [f"  {name}: {'(not shown)' if value == HIDDEN else quote(value, 500)}" for name, value in shown.fields]
        return "\n".join([" ".join(filter(None, (shown.method, shown.url, shown.operation))), *lines])
