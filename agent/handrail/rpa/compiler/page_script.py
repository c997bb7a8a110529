"""Lays out a browser script: the login as set-up, a way straight to the form, the saves and the checks."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from handrail.rpa.compiler import wording
from handrail.rpa.compiler.binding import Binder, is_proper_name
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.compiler.naming import names_a_variable
from handrail.rpa.compiler.outcome import expectation, extraction, is_silent
from handrail.rpa.compiler.page_steps import PageSteps
from handrail.rpa.compiler.recording import RecordedAction, Recording
from handrail.rpa.compiler.records import key_pattern
from handrail.rpa.compiler.saves import SaveFinder
from handrail.rpa.compiler.tidying import form_after, tidy_drafts
from handrail.rpa.script import steps
from handrail.rpa.script.model import variables_in
from handrail.rpa.script.templates import placeholders
from handrail_drivers.browser.session.addresses import origin_of

MOST_LOGIN_FIELDS = 3


@dataclass
class Body:
    """The parts of a script that a recording gives."""

    parts: dict[str, Any]
    origins: dict[RecordedAction, str] = field(default_factory=dict)
    """Where in the script each action went, such as "Step 3"."""


def page_script(recording: Recording, binder: Binder, screen: dict[str, Any]) -> Body:
    url = screen.get("url") or next((action.location for action in recording.actions), "")
    if not (drafts := tidy_drafts(recording.actions, binder)):
        binder.note("The run changed nothing on the page, so there is nothing to repeat.")
        return Body({"browser": screen, "steps": [steps.Open(open="")]})
    maker = PageSteps(binder, drafts, url)
    maker.make()
    login = _login_length(drafts)
    setup, row = drafts[:login], drafts[login:]
    _mark_optional(setup)
    _mark_optional(row)
    own = {action for draft in row for action in draft.actions}
    logging_in = {action for draft in setup for action in draft.actions}
    others = [
        sent
        for action in recording.actions
        if action not in own
        for sent in action.requests
        if action not in logging_in or not sent.caused_at or sent.request.kind == "script"
    ]
    requests = SaveFinder(binder, row, [*recording.first_requests, *others], url).mark()
    start, row = _without_plain_links(_address_after(setup[-1], url) if setup else url, _without_looking_back(row))
    if maker.namer.for_addresses.mentions(url.removeprefix(origin_of(url))):
        url = f"{origin_of(url)}/"  # the recording's own record must not be opened again
    opening = [] if start == url else [steps.Open(open=maker.namer.address(start, url))]
    laid_out = [*((step, None) for step in opening), *_with_checks(row, binder, recording.answer)]
    parts = {"browser": {**screen, "url": url}, "setup": [draft.step for draft in setup], "requests": requests}
    body = Body(parts | {"steps": [step for step, _ in laid_out]})
    for name, section in (("Set-up step", setup), ("Step", [draft for _, draft in laid_out])):
        for number, draft in enumerate(section, 1):
            body.origins |= (
                {action: f"{name} {number} ({steps.in_words(draft.step)})" for action in draft.actions} if draft else {}
            )
    return body


def _login_length(drafts: list[Draft]) -> int:
    """Return how many drafts make up a login: a first form with a password, and any code that it asks for next."""
    length = 0
    for place, draft in enumerate(drafts[:-1]):
        sends_itself = draft.verb == "edit" and _is_password(draft) and draft.navigated
        if not (sends_itself or (draft.is_activation and (draft.wrote or draft.navigated))):
            continue
        edits = [other for other in drafts[length : place + 1] if other.is_entry]
        typed = [edit for edit in edits if edit.before and edit.before.kind == "text"]
        if any(map(_is_password, typed)) and len(typed) <= (1 if length else MOST_LOGIN_FIELDS):
            length = place + 1
        elif len(edits) > (0 if length else 2):  # a user name may have a page to itself
            break
    if not (length and any(draft.is_activation or draft.wrote for draft in drafts[length:])):
        return 0
    # A form that creates an account has a password too. It holds the row's values, and must go through the ledger.
    made = [draft.step for draft in drafts]
    holds_the_row = variables_in(made[:length]) - _secrets(drafts) and not variables_in(made[length:])
    says_log_in = any(wording.LOGS_IN.search(name) for draft in drafts[:length] for name in draft.activated)
    return length if says_log_in or not holds_the_row else 0


def _is_password(edit: Draft) -> bool:
    return bool(edit.before and edit.before.input == "password") or "{{" in edit.text


def _secrets(drafts: list[Draft]) -> set[str]:
    """Secrets were typed as placeholders, and variables as their values."""
    return {found.name for draft in drafts for found in placeholders(draft.text)}


def _address_after(login: Draft, start_url: str) -> str:
    can_be_opened = login.location_after and not any(page.is_posted for page in login.readings)
    return login.location_after if can_be_opened else start_url


def _mark_optional(drafts: list[Draft]) -> None:
    """A banner that is dismissed before any field is set shows only once, and a hover only helps the next click."""
    for place, draft in enumerate(drafts[:-1]):
        step = draft.step
        dismisses = (
            isinstance(step, steps.Click) and wording.DISMISSES.search(step.click.name) and not variables_in([step])
        )
        if dismisses and not any(other.is_entry or variables_in([other.step]) for other in drafts[:place]):
            draft.mark(optional=True, commit=False)
        elif isinstance(step, steps.Hover):
            draft.mark(optional=True)


def _without_plain_links(start: str, row: list[Draft]) -> tuple[str, list[Draft]]:
    """Links on the way to the form give way to one address, which saves a page for each row."""
    first = 0
    for place, draft in enumerate(row[:-1]):
        href = draft.before.href if draft.before and draft.verb == "click" else ""
        parts = urlsplit(href)
        # An address with a number may be for one use.
        is_steady = not re.search(r"\d", parts.path + parts.query + parts.fragment) and not variables_in([draft.step])
        if href and href == draft.location_after and draft.navigated and is_steady and not draft.step.commit:
            start, first = href, place + 1
        elif draft.verb != "hover":
            break
    return start, row[first:]


def _without_looking_back(row: list[Draft]) -> list[Draft]:
    """After the last held save, a model often searches for what it has stored, or follows links. A row need not."""
    last = max((place for place, draft in enumerate(row) if draft.step.commit), default=len(row) - 1)
    for place in reversed(range(last + 1, len(row)) if row[last].step.save else ()):
        draft = row[place]
        is_link = draft.before is not None and (bool(draft.before.href) or draft.before.in_row)
        is_search = draft.verb in ("edit", "press") or any(map(wording.SEARCHES.match, draft.activated))
        has_spoken = any(page.successes or page.dialog is not None for page in draft.readings)
        if (
            has_spoken
            or any(map(wording.STORES.search, draft.activated[:1]))
            or not (is_link or is_search or draft.verb == "hover")
        ):
            return row[: place + 1]
    return row[: last + 1] if row[last].step.save else row


def _with_checks(row: list[Draft], binder: Binder, answer: str) -> list[tuple[steps.Step, Draft | None]]:
    """Return the steps, with a check that a search opened the right record and one after the last commit."""
    commits = [place for place, draft in enumerate(row) if draft.step.commit]
    for place in commits:
        dialogs = [draft for draft in row[place + 1 : place + 2] if draft.verb == "dialog"]
        row[place].mark(form=form_after(row[: place + 1], dialogs) if row[place].is_activation else None)
    # A plain commit that sent nothing, such as Back to the list, is one only in doubt. The outcome showed before it.
    write = max((place for place in commits if row[place].step.save or row[place].wrote), default=commits[-1])
    end = next((place for place in range(write + 1, len(row)) if row[place].verb != "dialog"), len(row))
    laid_out: list[tuple[steps.Step, Draft | None]] = [(draft.step, draft) for draft in row]
    if commits[-1] >= end:
        laid_out.append(
            (steps.Expect(expect=expectation(row[commits[-1] :], binder) or steps.Expectation(url="*")), None)
        )
    record_check = _record_check(row, commits[0], binder)
    _check_blind_picks(row, binder)
    _note_record_details(row[: commits[0]], binder)
    expected = expectation(row[write:end], binder)
    if not expected and row[write].wrote and not row[write].step.save and not row[write].requests:
        row[write].mark(save=(steps.Save(request="*"),))
        laid_out[write] = row[write].step, row[write]
    if row[write].step.save and not (expected and expected.wanted) and is_silent(row[write:end], binder):
        row[write].mark(silent=True)
        laid_out[write] = row[write].step, row[write]
    checks = [steps.Expect(expect=expected) if expected else None, extraction(row[write:end], binder, answer)]
    laid_out[end:end] = [(check, None) for check in checks if check]
    if record_check:
        laid_out.insert(record_check[0], (record_check[1], None))
    return laid_out


def _check_blind_picks(row: list[Draft], binder: Binder) -> None:
    """A list's only result may be a near match, so the save must carry what was searched for."""
    saved = variables_in([draft.step for draft in row if draft.step.save])
    for draft in row:
        if isinstance(draft.step, steps.Select) and draft.step.search and not variables_in([draft.step]) <= saved:
            why = "The option that was picked does not show the value, so a near match could be chosen."
            binder.note(f"{why} Put a variable for the option's text in `option`.", draft.actions[0])


def _note_record_details(row: list[Draft], binder: Binder) -> None:
    """Once a variable has led to a record, the names on its page are that record's. A message may repeat one."""
    start = next((place for place, draft in enumerate(row) if variables_in([draft.step])), len(row))
    for page in (page for draft in row[start:] if not draft.is_entry for page in draft.readings):
        names = (line for line in page.lines if is_proper_name(line) or (line in page.headings and not line.islower()))
        binder.details.update(name for name in names if not binder.mentions(name) and not wording.praises(name))


def _record_check(row: list[Draft], first_commit: int, binder: Binder) -> tuple[int, steps.Expect] | None:
    """A search may lead to a near match. Unless a later target or the save has the whole key, the page must show it."""
    search = next(
        (place for place, draft in enumerate(row) if draft.verb == "edit" and variables_in([draft.step])), None
    )
    if search is None or search + 1 >= first_commit or row[search + 1].is_entry:
        return None
    if len(sought := variables_in([row[search].step]) & binder.variables.keys()) != 1:
        return None
    (name,), later = sought, row[search + 1 :]
    saved = variables_in([one.step for one in later if one.step.save])
    is_named = any(name in names_a_variable(one.step.place) or name in variables_in([one.step]) for one in later)
    end = next(place for place in range(search + 1, first_commit + 1) if row[place].is_entry or place == first_commit)
    has_left = any(one.navigated or (one.before and one.before.in_row) for one in row[search + 1 : end])
    if name in saved or is_named or not has_left or binder.kinds[name] != "text":
        return None
    key = binder.ignoring(binder.variables.keys() - {name})
    for place in reversed(range(search + 1, end)):
        pages = row[place].readings
        lines = [
            (line not in page.headings, len(line), line) for page in pages for line in page.lines if key.mentions(line)
        ]
        is_echo = any(one.before and one.before.in_row for one in row[place + 1 : end])
        if lines and not is_echo:
            line = key_pattern(min(lines)[2], key).replace(steps.WILDCARD, "*")
            return place + 1, steps.Expect(expect=steps.Expectation(line=line))
    if row[first_commit].step.save:
        why = f"It looks up {name}, and nothing later shows the whole value, so a near match could be edited."
        binder.note(f"{why} Add an expect step for it, or record a click on the value itself.", row[search].actions[0])
    return None
