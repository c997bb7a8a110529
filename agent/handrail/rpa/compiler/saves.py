"""Sorts a recording's requests into saves, requests that serve the form, and noise. In doubt, a request is a save."""

import re
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import quote, unquote, urlsplit

from handrail.events import RequestSent
from handrail.rpa.compiler import wording
from handrail.rpa.compiler.binding import Binder, is_everyday
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.compiler.naming import names_a_variable
from handrail.rpa.compiler.payloads import Payloads
from handrail.rpa.compiler.tidying import entries_before, form_after
from handrail.rpa.script import steps
from handrail.rpa.script.matching import ERROR_KEY, STATUS_KEYS
from handrail.rpa.script.model import Requests, variables_in
from handrail.rpa.script.templates import Placeholder
from handrail_drivers.browser.session.addresses import origin_of

LATE_SECONDS = 1.3
"""A page settles for a little less than this, so a request that leaves later must be waited for."""
ENVELOPE_KEYS = 4
_FLAGS = re.compile(r"ok|success|saved|valid|status|result|outcome", re.IGNORECASE)


@dataclass(eq=False)
class _Write:
    sent: RequestSent
    place: int
    """Of the draft that caused it; -1 before the first."""
    variables: set[str]
    is_foreign: bool

    @property
    def label(self) -> str:
        return f"{urlsplit(self.sent.request.url).path} {self.sent.request.operation}"

    @property
    def status(self) -> int | None:
        return self.sent.response.status if self.sent.response else None

    @property
    def surely_stores(self) -> bool:
        """Whether HTTP itself says so."""
        return self.sent.request.method in ("PUT", "PATCH", "DELETE") or self.status == HTTPStatus.CREATED

    @property
    def names_a_new_record(self) -> bool:
        """Whether the answer has an id, or leads on to an address with one."""
        onward = urlsplit(self.sent.response.redirect).path if self.sent.response else ""
        ids = {*re.findall(r"(?<=/)(?:\d+|\*)(?=/|$)", onward)} - {*self.label.strip().split("/")}
        return bool(ids) or "id" in _shape(self)

    @property
    def sounds_like_a_read(self) -> bool:
        last = re.split(r"[/.]", self.sent.request.operation or self.label.strip(" /"))[-1]
        return not self.surely_stores and bool(wording.READING_REQUEST.search(last))

    @property
    def weight(self) -> tuple[bool, ...]:
        """Of two requests with the same values, the heavier is the save."""
        is_redirected = self.status is not None and 300 <= self.status < 400
        is_awaited = self.sent.request.kind != "beacon"
        return not self.sounds_like_a_read, is_awaited, self.surely_stores or is_redirected, not self.is_foreign


class SaveFinder:
    """Marks the drafts that save, and lists the requests that do not."""

    def __init__(self, binder: Binder, drafts: list[Draft], others: list[RequestSent], start_url: str) -> None:
        """`drafts` are those of a row. `others` were sent before them, or by actions that became no step."""
        self._binder = binder
        self._drafts = drafts
        self._origins = {origin_of(url) for url in (start_url, *(one.location for d in drafts for one in d.actions))}
        self._payloads = Payloads(binder, drafts)
        self._keys = {name for draft in drafts if not draft.is_entry for name in names_a_variable(draft.step.place)}
        """The variables by which a record is picked."""
        placed = [*((-1, sent) for sent in others), *((at, sent) for at, d in enumerate(drafts) for sent in d.requests)]
        self._all = [self._write(place, sent) for place, sent in placed]
        self._writes = [one for one in self._all if one.sent.request.may_write and one.sent.request.kind != "socket"]

    def _write(self, place: int, sent: RequestSent) -> _Write:
        variables = self._payloads.variables_in(sent.request)
        if not sent.request.may_write or sent.request.kind == "socket" or place < 0:
            return _Write(sent, place, variables, is_foreign=False)
        entry = self._drafts[place]
        if entry.verb == "upload" and sent.caused_at:  # A small text file looks like any other body.
            sent = sent.model_copy(update={"request": sent.request.model_copy(update={"has_file": True})})
            variables |= variables_in([entry.step])
        # A field that saves when it is left does so under whatever action leaves it.
        earlier = self._drafts[place - 1] if place else None
        only_leaves = entry.is_entry or (
            entry.verb == "click" and entry.before is not None and entry.before.role in ("text", "tab")
        )
        is_autosave = (
            earlier and earlier.is_entry and only_leaves and variables - self._keys == variables_in([earlier.step])
        )
        return _Write(
            sent, place - bool(variables and is_autosave), variables, origin_of(sent.request.url) not in self._origins
        )

    def mark(self) -> Requests:
        """Put each save on its step, or mark plain commits where no request can be held. Return the other requests."""
        saves = self._saves()
        for place, draft in enumerate(self._drafts):
            if own := [self._as_save(one, draft) for one in saves if one.place == place]:
                draft.mark(commit=True, save=tuple(own))
        last_entry = max((place for place, draft in enumerate(self._drafts) if draft.is_entry), default=-1)
        sent_later = any(
            one.place > last_entry and one.sent.request.kind == "socket" and one.sent.caused_at for one in self._all
        )
        if not saves or (sent_later and all(one.sent.request.has_file for one in saves)):
            self._mark_plain_commits(last_entry)
        return self._other_requests(saves)

    def _saves(self) -> list[_Write]:
        """From the last draft back, since whether a request only served the form depends on what a later one saved."""
        saves: list[_Write] = []
        for place in reversed(range(len(self._drafts))):
            own = [one for one in self._writes if one.place == place and not self._is_noise(one)]
            carrying = _heaviest([one for one in own if one.variables])
            bare = _heaviest([one for one in own if not one.variables and one.sent.caused_at])[:1]
            candidates = (
                carrying
                if any(one.variables - self._keys or one.surely_stores for one in carrying)
                else [*carrying, *bare]
            )
            saves[:0] = [one for one in candidates if not self._serves_form(one, saves)]
        return self._without_aftermath(saves) or self._save_by_get()

    def _is_noise(self, write: _Write) -> bool:
        has_failed = write.status is not None and not 0 < write.status < 400
        is_housekeeping = bool(wording.HOUSEKEEPING_REQUEST.search(write.label)) and not write.surely_stores
        is_only_carrier = write.variables and not any(
            other.variables >= write.variables for other in self._writes if other is not write
        )
        if has_failed or (is_housekeeping and not is_only_carrier):
            return True
        return not write.variables and (
            write.sent.request.kind == "beacon"
            or (write.is_foreign and not write.surely_stores and self._has_own_writes)
        )

    @property
    def _has_own_writes(self) -> bool:
        return any(one.variables or (not one.is_foreign and one.place >= 0) for one in self._writes)

    def _serves_form(self, write: _Write, later: list[_Write]) -> bool:
        draft = self._drafts[write.place]
        is_followed = (
            bool(later)
            or any(one.is_entry for one in self._drafts[write.place + 1 :])
            or self._is_followed_by_socket(write)
        )
        if not is_followed:
            is_before_the_end = any(one.is_activation for one in self._drafts[write.place :])
            return not write.variables and not draft.is_activation and is_before_the_end
        if write.sent.request.has_file:
            return bool(later)
        is_repeated = write.variables <= self._keys.union(*(one.variables for one in later))
        if not draft.is_activation:
            is_plain = draft.verb == "edit" and not write.sounds_like_a_read  # A list's search is no autosave.
            is_like_a_save = any(one.label == write.label for one in later)
            return is_repeated or not (write.surely_stores or not later or is_plain or is_like_a_save)
        if write.surely_stores or any(map(wording.STORES.search, draft.activated[:1])):
            return False
        is_praised = any(wording.praises(line) for page in draft.readings for line in page.messages)
        if is_praised or (any(page.successes for page in draft.readings) and not write.sounds_like_a_read):
            return False
        gave_an_id = write.variables - self._keys and not write.sent.request.operation and write.names_a_new_record
        return write.sounds_like_a_read or self._is_search(write.place) or (is_repeated and not gave_an_id)

    def _is_followed_by_socket(self, write: _Write) -> bool:
        return any(
            one.place > write.place and one.sent.request.kind == "socket" and one.sent.caused_at for one in self._all
        )

    def _without_aftermath(self, saves: list[_Write]) -> list[_Write]:
        """Once the row's values are stored, a request with no new value that sounds like a read is one."""
        first = next((one for one in saves if one.variables - self._keys), None)
        kept = [one for one in saves if not (first and one.place > first.place and one.sounds_like_a_read)]
        return [one for one in kept if one.variables or self._drafts[one.place].is_activation or one.surely_stores]

    def _save_by_get(self) -> list[_Write]:
        last = max((place for place, draft in enumerate(self._drafts) if draft.is_activation), default=None)
        own = [one for one in self._all if one.place == last and not one.sent.request.may_write]
        is_of_socket = any(one.place == last and one.sent.request.kind == "socket" for one in self._all)
        entered = variables_in([one.step for one in entries_before(self._drafts)]) & self._binder.kinds.keys()
        return [one for one in own if entered and one.variables >= entered and not is_of_socket][:1]

    def _is_search(self, place: int) -> bool:
        """Return whether an activation only looked up the one value that was typed before it."""
        draft, entries = self._drafts[place], entries_before(self._drafts[:place])
        typed = [entry for entry in entries if variables_in([entry.step])]
        if len(typed) != 1 or not typed[0].before:
            return False
        button, field = next(iter(draft.activated), ""), typed[0].before
        is_search_box = field.input == "search" or bool(wording.SEARCHES.match(field.name))
        is_picked = any(
            names_a_variable(one.step.place) & variables_in([typed[0].step]) for one in self._drafts[place:][:3]
        )
        return (
            is_picked or bool(wording.SEARCHES.match(button)) or (is_search_box and not wording.STORES.search(button))
        )

    def _mark_plain_commits(self, last_entry: int) -> None:
        """The save went over a socket, or nowhere, or the journal is from before requests were kept."""
        activations = [place for place, draft in enumerate(self._drafts) if steps.activates(draft.step)]
        sending = [place for place, draft in enumerate(self._drafts) if draft.wrote and self._may_have_stored(place)]
        final = [place for place in activations if place > last_entry]
        for place in {*sending, *(final or sending or activations or [len(self._drafts) - 1])[-1:]}:
            self._drafts[place].mark(commit=True)
        for draft in self._drafts:
            if draft.step.commit is None and (draft.wrote or (draft.before and draft.before.submits)):
                draft.mark(commit=False)

    def _may_have_stored(self, place: int) -> bool:
        draft, later = self._drafts[place], self._drafts[place + 1 :]
        if not any(one.is_activation or one.wrote for one in later):
            return True
        if self._is_search(place) or draft.step.optional or (draft.navigated and _is_query(draft)):
            return False
        if not draft.requests:  # Nothing is known but that it wrote.
            return not self._all
        if (
            not draft.is_activation
            or not entries_before(self._drafts[: place + 1])
            or any(page.modal for page in draft.readings)
        ):
            return any(map(wording.STORES.search, draft.activated[:1])) and not any(
                page.modal for page in draft.readings
            )
        took_the_form = form_after(self._drafts[: place + 1]) in ("gone", "empty") and not names_a_variable(
            draft.step.place
        )
        return (
            took_the_form
            or any(map(wording.STORES.search, draft.activated[:1]))
            or not any(one.is_entry for one in later)
        )

    def _as_save(self, write: _Write, draft: Draft) -> steps.Save:
        request, response = write.sent.request, write.sent.response
        shape = _shape(write)
        echoed = {re.split(r"[.\[]", name)[0] for name, _ in request.fields} - {"result"}
        is_envelope = len(shape) <= ENVELOPE_KEYS and not echoed & shape.keys() - {"id", "jsonrpc"}
        answer = {
            key: mark if mark in ("true", "false", "ok") and (is_envelope or _FLAGS.fullmatch(key)) else "*"
            for key, mark in shape.items()
            if mark and (is_envelope or key == "id" or _FLAGS.fullmatch(key) or (mark == "*" and ERROR_KEY.search(key)))
        }
        answer |= {key: "" for key in STATUS_KEYS if is_envelope and shape.get(key) == ""}
        return steps.Save(
            request=self._name(write, binds=True),
            fields=self._payloads.fields_of(request),
            status=response.status if response else 0,
            redirect=self._path(response.redirect, binds=False) if response and response.redirect else "",
            answer=answer if response and response.shape is not None else None,
            late=write.sent.left_at - (write.sent.caused_at or draft.actions[0].at)
            > LATE_SECONDS + draft.typing_seconds,
        )

    def _name(self, write: _Write, *, binds: bool = False) -> str:
        request = write.sent.request
        host = f"//{urlsplit(request.url).hostname}" if write.is_foreign else ""
        return " ".join(filter(None, (request.method, host + self._path(request.url, binds=binds), request.operation)))

    def _path(self, url: str, *, binds: bool) -> str:
        """A segment that is a variable, or that has a number or a record's data in it, differs for other rows."""

        def general(segment: str) -> str:
            name = self._binder.name_of(segment)
            if name and not is_everyday(segment):
                return str(Placeholder(name)) if binds and segment == self._binder.variables[name] else "*"
            words = {word for word in re.findall(r"[^\W_]+", segment.casefold()) if len(word) > 2}
            known = [set(re.findall(r"[^\W_]+", text.casefold())) for text in self._binder.data_texts]
            is_data = any(len(words & some) >= min(2, len(some)) for some in known if some)  # as a slug is
            is_version = re.fullmatch(r"v\d+", segment)
            return "*" if is_data or (re.search(r"\d", segment) and not is_version) else quote(segment, "*:@,;=+$!")

        return "/".join(general(unquote(segment)) for segment in urlsplit(url).path.split("/")) or "/"

    def _other_requests(self, saves: list[_Write]) -> Requests:
        saved = {self._name(one) for one in saves}
        reads, ignored = dict[str, None](), dict[str, None]()
        for write in self._all:
            name, response = self._name(write), write.sent.response
            is_plain_commit = (
                write.place >= 0 and self._drafts[write.place].step.commit and not self._drafts[write.place].step.save
            )
            is_socket = write.sent.request.kind == "socket"
            if (
                write in saves
                or not write.sent.request.may_write
                or (is_plain_commit and write.sent.caused_at and not is_socket)
            ):
                continue
            is_unused = not write.sent.request.has_file and (
                not response or response.is_empty or write.sent.request.kind == "beacon"
            )
            if is_socket or not (
                self._is_noise(write) or is_unused or (write.surely_stores and not write.sent.request.has_file)
            ):
                # The login, or a refused first try, may have gone to the save's own address.
                reads |= {} if is_socket or (name in saved and write.place < 0) else {name: None}
            elif name not in saved:
                ignored[name] = None
        return Requests(reads=tuple(reads), ignored=tuple(name for name in ignored if name not in reads))


def _heaviest(writes: list[_Write]) -> list[_Write]:
    """Drop each request whose values another of the same action carries too, unless the two are equally likely."""

    def is_outdone(one: _Write, other: _Write) -> bool:
        if one.variables < other.variables:
            return one.weight <= other.weight or other.weight[0]
        is_echo = one.weight == other.weight and one.label == other.label and one.sent.left_at < other.sent.left_at
        return one.variables == other.variables and (one.weight < other.weight or is_echo)

    return [one for one in writes if not any(is_outdone(one, other) for other in writes)]


def _shape(write: _Write) -> dict[str, str]:
    return (write.sent.response.shape if write.sent.response else None) or {}


def _is_query(draft: Draft) -> bool:
    """Return whether a form was sent by GET, as a search's is."""
    return (
        bool(urlsplit(draft.location_after).query)
        and not any(page.is_posted for page in draft.readings)
        and not any(sent.request.may_write for sent in draft.requests)
        and bool(draft.requests)
    )
