"""What the server's answer and the page say about a save. It goes by statuses, markup and the form, never by words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from urllib.parse import unquote, urlsplit

from handrail.rpa.script.forms import form_state
from handrail.rpa.script.matching import ERROR_KEY, OUTCOME_KEYS, is_at
from handrail.rpa.script.steps import Expectation, FormState, Save
from handrail.rpa.script.templates import pattern, placeholders, render
from handrail_drivers.elements import ElementInfo, PageSnapshot
from handrail_drivers.notes import quote
from handrail_drivers.requests import Response

LONGEST_LINE = 2000
LONGEST_MESSAGE = 400
A_FULL_PAGE = 10
"""A list with this many records may have more on other pages, so a record that it lacks may still exist."""
_FORM_STATES: tuple[FormState, ...] = ("gone", "empty", "kept")


def reports_error(response: Response, save: Save | None) -> bool:
    """Return whether a JSON answer has an `error`, or the opposite of a flag that a good one has."""
    shape, good = response.shape or {}, (save.answer if save else None) or {}
    errors = [key for key, mark in shape.items() if ERROR_KEY.search(key) and mark in ("*", "true")]
    flags = [key for key, mark in good.items() if mark in ("true", "false", "ok") and shape.get(key, mark) != mark]
    is_denied = any(shape.get(key) == "false" and key not in good for key in ("ok", "success"))
    return bool(flags) or is_denied or any(good.get(key) != "*" for key in errors)


def has_recorded_form(response: Response, save: Save) -> bool:
    """Return whether an answer that is no error is like the one that the recorded row got."""
    if save.status and response.status // 100 != save.status // 100:
        return False
    if save.redirect and not is_at(response.redirect, save.redirect):
        return False
    if save.answer is None or response.shape is None:
        return save.answer is None
    shape = response.shape
    is_each_alike = (bool(shape[key]) == bool(mark) for key, mark in save.answer.items() if key in OUTCOME_KEYS)
    return save.answer.keys() <= shape.keys() and all(is_each_alike)


def is_telling(response: Response) -> bool:
    """Return whether an answer itself says that a save worked. A text with the status 200 may say anything."""
    return response.status != HTTPStatus.OK or response.shape is not None or response.is_empty


@dataclass(frozen=True)
class Verdict:
    """One look at the page, beside how it was just before the last commit."""

    before: PageSnapshot | None
    """None if no commit is open."""
    now: PageSnapshot
    values: Mapping[str, str]
    entered: Sequence[ElementInfo] = ()
    recorded_form: FormState | None = None
    responses: Sequence[Response] = ()
    recorded_silence: bool = False

    @cached_property
    def new_lines(self) -> list[str]:
        old = Counter(self.before.lines if self.before else ())
        lines = [*filter(None, [self.now.dialog]), *(Counter((*self.now.lines, *self.now.gone)) - old)]
        return [" ".join(line[:LONGEST_LINE].split()) for line in lines]

    @cached_property
    def form(self) -> FormState | None:
        return form_state(self.entered, self.now)

    @cached_property
    def errors(self) -> list[str]:
        """The new lines that the page marks as errors, and the fields that it has newly flagged."""
        flagged = [line for line in self.now.invalid if not self.before or line not in self.before.invalid]
        marked = [line for line in self.new_lines if line in self.now.errors and re.search(r"\w\w", line)]
        if self.form in ("empty", "kept"):
            red = [line for line in self._remarks if line in self.now.red]
            return list(dict.fromkeys([*marked, *red, *flagged * (self.form == "kept")]))
        return [line for line in marked if line not in self.now.records or line in self.now.messages]

    @cached_property
    def _remarks(self) -> list[str]:
        """The new lines that are no records, and that say more than the row's own values."""
        own = {" ".join(value.split()) for value in self.values.values()}
        lines = [line for line in self.new_lines if line not in self.now.records or line in self.now.messages]
        return [line for line in lines if line not in own and re.search(r"[^\W\d]{2}", line)]

    @property
    def said(self) -> str:
        """The application's words, as a sentence to follow another. Empty if it said nothing."""
        messages = [line for line in self.new_lines if line in (*self.now.messages, *self.now.gone, self.now.dialog)]
        words = " ".join(self.errors or messages or self.now.invalid or self._remarks[:3])[:LONGEST_MESSAGE]
        return f" The application said: {quote(words, LONGEST_MESSAGE)}" if words else ""

    @property
    def is_new_document(self) -> bool:
        return not self.before or self.before.document != self.now.document

    @property
    def login_appeared(self) -> bool:
        return self.now.asks_password and self.before is not None and not self.before.asks_password

    @property
    def objects(self) -> bool:
        """Whether the page has something to say, as it does when it will not send a form."""
        return bool(self.errors or self.now.invalid or (self._remarks and self.form != "gone"))

    def confirms(self, expected: Expectation | None) -> bool:
        """Return whether the page is as after a good row. With nothing to expect, it must say nothing unforeseen."""
        if self.login_appeared:
            return False
        path = unquote(urlsplit(self.now.location).path)
        if expected and expected.url and not pattern(expected.url, self.values).fullmatch(path):
            return False
        if expected and expected.record and not self._lists(expected.record):
            return False
        if expected and expected.wanted:
            found = [line for text in expected.wanted for line in self._sightings(text, is_whole=bool(expected.line))]
            is_message = any(line in (*self.now.messages, *self.now.gone) for line in found)
            return bool(found) and (not self.before or is_message or not self.errors)
        if not self.before:
            return True
        is_unforeseen = self._remarks and not expected and not all(map(is_telling, self.responses))
        return not (self.errors or is_unforeseen or self._form_stayed or (not expected and self._breaks_silence))

    @property
    def _breaks_silence(self) -> bool:
        """Whether the page says something, not marked as a success, where it said nothing to the recorded row.

        Many applications answer a refused row with the same redirect as a good one.
        """
        if not (self.recorded_silence and self.before):
            return False
        is_same_page = urlsplit(self.before.location).path == urlsplit(self.now.location).path
        is_back = is_same_page and self.is_new_document and self.form in ("empty", "kept")
        said = [line for line in self._remarks if is_back or line in self.now.messages]
        return any(line not in self.now.successes and not line.endswith(("…", "...")) for line in said)

    def _sightings(self, text: str, *, is_whole: bool) -> list[str]:
        wanted, lines = pattern(text, self.values, whole=is_whole), self.new_lines
        if self.is_new_document and (not self.before or not placeholders(text)):
            lines = [*lines, *(line[:LONGEST_LINE] for line in self.now.lines)]
        elif self.is_new_document:  # It may repeat the last row's message. But a record from before proves nothing.
            lines = [*lines, *self.now.messages]
        found = [(line, match) for line in lines if (match := wanted.search(line))]
        return [line for line, match in found if is_whole or self._is_meant(text, line, match.start())]

    def _is_meant(self, text: str, line: str, start: int) -> bool:
        """A sentence is not found in the middle of another: "Changes were saved" is not "No changes were saved"."""
        if self.before and line in self.now.errors and line not in self.now.successes:
            return False
        if not text[0].isupper() or line[start] == text[0] or not re.search(r"\w\s*$", line[:start]):
            return True
        went_on = self.form in ("gone", "empty") or line in self.now.successes or not self.before
        return went_on and not text.endswith((".", "!"))

    def _lists(self, key: str) -> bool:
        value = render(key, self.values)
        others = sorted({*self.values.values()} - {""}, key=len, reverse=True)
        for line in filter(pattern(key, self.values).search, self.new_lines):
            rest = re.sub("|".join(map(re.escape, others)), "", line) if others else line
            if line in self.now.records or all(word[0].isupper() for word in re.findall(r"\b[^\W\d]{3,}\b", rest)):
                return True
        is_sure = bool(self.responses) and all(map(is_telling, self.responses)) and not self._breaks_silence
        return not value or (is_sure and len(self.now.records) >= A_FULL_PAGE)

    @property
    def _form_stayed(self) -> bool:
        """Whether more is left of the form than after the recorded row."""
        if not (self.form and self.recorded_form and self.before):
            return False
        # A good answer may lead to the new record's page, with fields like the form's.
        has_moved = urlsplit(self.before.location).path != urlsplit(self.now.location).path and not self.now.is_posted
        if has_moved and self.responses and all(map(is_telling, self.responses)):
            return False
        return _FORM_STATES.index(self.form) > _FORM_STATES.index(self.recorded_form)

    def gave_form_back(self, *, answer_differs: bool, is_quiet: bool) -> bool:
        """Return whether the application came back with the form, where the recorded row went on.

        Args:
            answer_differs: The server's answer was not like the recorded one.
            is_quiet: The page has nothing under way that could still take the form away.
        """
        is_praised = any(line in self.now.successes and line not in self.now.errors for line in self.new_lines)
        is_created = any(response.status == HTTPStatus.CREATED for response in self.responses)
        if is_praised or is_created or self.login_appeared:
            return False
        if self.now.dialog is not None:  # The form is behind it.
            return answer_differs or not self.responses
        has_a_field = any(name in self.now.fields for field in self.entered for name in (field.id, field.name))
        if self.form not in ("empty", "kept") and not (answer_differs and has_a_field and self._remarks):
            return False
        if self.errors or (answer_differs and (self.is_new_document or bool(self._remarks))):
            return True
        if self.is_new_document:
            is_the_answer = [response.status for response in self.responses] == [HTTPStatus.OK]
            return self._form_stayed or (is_the_answer and not self.recorded_form and self.form == "kept")
        return self._form_stayed and is_quiet and any(not line.endswith(("…", "...")) for line in self._remarks)
