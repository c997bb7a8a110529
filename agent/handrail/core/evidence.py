"""What a compiler needs from a live run: each action's effect, its requests, and what the page said next."""

import asyncio
import time
from collections.abc import Iterable
from itertools import pairwise

from handrail import events
from handrail.runs.journal import Journal
from handrail.safety.request_filter import RequestFilter, without_tokens
from handrail.safety.secrets import Secrets
from handrail_drivers.actions import Action, Type
from handrail_drivers.elements import ActionResult
from handrail_drivers.finding import Finder
from handrail_drivers.requests import Exchange
from handrail_drivers.targets import Target

MOST_LINES = 60
LONGEST_LINE = 400
POLL_SECONDS = 0.1
LONGEST_WAIT = 30
_LINE_LISTS = ("messages", "errors", "successes", "red", "records", "headings", "gone")


class Evidence:
    """Journals it, for a driver that can find controls."""

    def __init__(self, finder: Finder, journal: Journal, secrets: Secrets, variables: Iterable[str]) -> None:
        self._finder = finder
        self._journal = journal
        self._secrets = secrets
        self._filter = RequestFilter(variables)
        self._lines: set[str] = set()
        self._fields: tuple[tuple[str, ...], ...] = ()
        self._began = time.time()
        self._has_acted = False
        self._password_typed_at: float | None = None

    async def result_of(self, action: Action, target: Target | None) -> ActionResult | None:
        """Return what an action did to its target. Call it once the action has settled."""
        self._has_acted = True
        result = await self._finder.result_of(target) if target else None
        identity = target.identity if target else None
        is_password = identity is not None and identity.input == "password"
        if isinstance(action, Type) and (is_password or action.text != self._secrets.reveal(action.text)):
            self._password_typed_at = time.time()
        elif isinstance(action, Type):
            self._filter.note_shown([action.text])
        result = result and self._secrets.redact_value(result)
        for control in filter(None, (identity, *((result.control, *result.touched) if result else ()))):
            self._filter.note_control(control)
        return result

    def record_requests(self, *, unanswered_too: bool = False) -> None:
        """Journal the requests that have ended since the last call."""
        ended, typed_at = self._finder.network.take(unanswered_too=unanswered_too), self._password_typed_at
        for exchange, following in pairwise([*ended, None]):
            if exchange and not (following and _is_superseded(exchange, following)):
                self._record(exchange, is_login=typed_at is not None)
        if typed_at and any(one.request.may_write and (one.caused_at or one.left_at) > typed_at for one in ended):
            self._password_typed_at = None

    def _record(self, exchange: Exchange, *, is_login: bool) -> None:
        request = self._filter.request(self._secrets.redact_value(exchange.request), is_login=is_login)
        if request.may_write or any(len(value.strip("*")) > 1 for _, value in request.fields):
            response = exchange.response and self._secrets.redact_value(self._filter.response(exchange.response))
            caused_at = exchange.left_at if exchange.caused_at is None else exchange.caused_at
            sent = events.RequestSent(request=request, response=response, left_at=exchange.left_at, caused_at=caused_at)
            self._journal.record(sent)

    async def read_page(self) -> None:
        """Journal what the page newly says."""
        page, old = await self._finder.read(), self._lines
        fields, self._fields = self._fields, (page.fields, page.filled)
        if page.dialog is None:
            self._lines = set(page.lines)
        marked = {*page.messages, *page.errors, *page.headings}
        lists = {name: getattr(page, name) for name in _LINE_LISTS}
        lists["lines"] = sorted(page.lines, key=lambda line: line not in marked)  # so that they fit
        new = {name: _new_lines(lines, old) for name, lines in lists.items()}
        if any(new.values()) or page.dialog is not None or fields != self._fields:
            changes = {**new, "location": without_tokens(page.location)}
            self._journal.record(events.PageRead(page=self._secrets.redact_value(page.model_copy(update=changes))))
        self.record_requests()

    async def finish(self) -> bool:
        """Wait for the work that the actions left pending, such as a save that can be undone for some seconds.

        Returns whether there was any.
        """
        deadline, waited = time.monotonic() + LONGEST_WAIT, False
        while self._has_acted and time.monotonic() < deadline:
            if not (await self._finder.network.unfinished(self._began)).waiting:
                break
            waited = True
            await asyncio.sleep(POLL_SECONDS)
        self.record_requests(unanswered_too=True)
        return waited


def _is_superseded(exchange: Exchange, following: Exchange) -> bool:
    """Some pages send a socket message for each key. The last one says it all."""
    names, later = ([name for name, _ in one.request.fields] for one in (exchange, following))
    return exchange.request.kind == following.request.kind == "socket" and names == later and following.caused_at != 0


def _new_lines(lines: Iterable[str], old: set[str]) -> tuple[str, ...]:
    return tuple(line for line in lines if line not in old and len(line) <= LONGEST_LINE)[:MOST_LINES]
