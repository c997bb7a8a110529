"""Lays out a browser script: the login as set-up, a way straight to the form, the commits and the checks."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from handrail.rpa.compiler.binding import Binder, is_proper_name
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.compiler.outcome import expectation, extraction
from handrail.rpa.compiler.page_steps import PageSteps
from handrail.rpa.compiler.recording import Recording
from handrail.rpa.compiler.tidying import kept_its_values, left_the_form, tidy_drafts
from handrail.rpa.script import steps
from handrail.rpa.script.model import variables_in
from handrail.rpa.script.templates import Placeholder, pattern, placeholders
from handrail_drivers.browser.session.addresses import origin_of
from handrail_sandbox.errors import UsageError

MOST_LOGIN_FIELDS = 3
_DISMISSES = re.compile(
    r"cookie|^(accept|agree|allow|reject|dismiss|got it|no,? thanks|i agree|i understand|close)\b|^[×✕x]$",
    re.IGNORECASE,
)
_LOGS_IN = re.compile(r"\b(log|sign) ?[io]n\b|anmelden|connexion|iniciar", re.IGNORECASE)
_SEARCHES = re.compile(r"(search|find|filter|look ?up|suchen?|rechercher|buscar)\b(?!.*(\band\b|&))", re.IGNORECASE)


def page_script(recording: Recording, binder: Binder, screen: dict[str, Any]) -> dict[str, Any]:
    url = screen.get("url") or recording.deeds[0].location
    drafts = tidy_drafts(recording.deeds, binder)
    if not drafts:
        raise UsageError(f"Run {recording.started.run_id} changed nothing on the page, so there is nothing to repeat.")
    maker = PageSteps(binder, drafts, url)
    made = maker.make()
    login = _login_length(drafts, made)
    _mark_harmless(drafts, made, login)
    setup = [step.model_copy(update={"commit": None}) for step in made[:login]]
    start, first = _address_after(drafts[login - 1], url) if login else url, login
    while first < len(drafts) - 1 and _is_plain_link(drafts[first], made[first]):
        start, first = drafts[first].location_after, first + 1
    if maker.namer.for_addresses.mentions(url.removeprefix(origin_of(url))):
        url = f"{origin_of(url)}/"  # the recording's own record must not be opened again
    opening = [] if start == url else [steps.Open(open=maker.namer.address(start, url))]
    guard = _record_check(drafts[first:], made[first:], binder)
    rows = _with_outcome(drafts[first:], made[first:], binder, recording.answer)
    if guard:
        rows.insert(*guard)
    return {"browser": {**screen, "url": url}, "setup": setup, "steps": [*opening, *rows]}


def _login_length(drafts: list[Draft], made: list[steps.Acting]) -> int:
    """How many drafts make up a login: a first form with a password in it, and any code that it asks for next."""
    length = 0
    for place, draft in enumerate(drafts[:-1]):
        if not (draft.is_activation and (draft.wrote or draft.navigated)):
            continue
        edits = [other for other in drafts[length:place] if other.verb == "edit"]
        typed = [edit for edit in edits if edit.before and edit.before.kind == "text"]
        if any(map(_is_password, typed)) and len(typed) <= (1 if length else MOST_LOGIN_FIELDS):
            length = place + 1
        elif len(edits) > (0 if length else 1):  # a user name may have a page to itself
            break
    if not (length and any(draft.is_activation or draft.wrote for draft in drafts[length:])):
        return 0
    # A form that creates an account has a password too. It holds the row's values, and must go through the ledger.
    holds_the_row = variables_in(made[:length]) - _secrets(drafts) and not variables_in(made[length:])
    says_log_in = any(_LOGS_IN.search(name) for draft in drafts[:length] for name in draft.activated)
    return length if says_log_in or not holds_the_row else 0


def _is_password(edit: Draft) -> bool:
    return bool(edit.before and edit.before.input == "password") or "{{" in edit.text


def _secrets(drafts: list[Draft]) -> set[str]:
    """Secrets were typed as placeholders, and variables as their values."""
    return {found.name for draft in drafts for found in placeholders(draft.text)}


def _address_after(login: Draft, start_url: str) -> str:
    can_be_opened = login.location_after and not any(page.is_posted for page in login.readings)
    return login.location_after if can_be_opened else start_url


def _mark_harmless(drafts: list[Draft], made: list[steps.Acting], login: int) -> None:
    """A banner's button before any field is set, and a search on the way to a later write, commit nothing."""
    for place, (draft, step) in enumerate(zip(drafts[:-1], made, strict=False)):
        earlier = drafts[login if place >= login else 0 : place]
        dismisses = isinstance(step, steps.Click) and _DISMISSES.search(step.click.name) and not variables_in([step])
        if dismisses and not any(other.verb == "edit" for other in earlier):
            made[place] = step.model_copy(update={"optional": True, "commit": False})
        elif draft.is_activation and any(other.wrote for other in drafts[place + 1 :]):
            picks_a_result = isinstance(made[place + 1], steps.Click) and variables_in([made[place + 1]])
            if _is_search(draft, earlier) or (picks_a_result and _is_query(draft, earlier)):
                made[place] = step.model_copy(update={"commit": False})


def _is_search(draft: Draft, earlier: list[Draft]) -> bool:
    button = next(iter(draft.activated), "")
    field = earlier[-1].before if earlier and earlier[-1].verb == "edit" else None
    is_search_box = field is not None and (field.input == "search" or bool(_SEARCHES.match(field.name)))
    return bool(_SEARCHES.match(button)) or (is_search_box and button.casefold() in ("", "go"))


def _is_query(draft: Draft, earlier: list[Draft]) -> bool:
    """In any language: it led to an address that holds each field, as a GET form does."""
    query = parse_qsl(urlsplit(draft.location_after).query)
    typed = [(edit.after.id, edit.after.value) for edit in earlier if edit.after and edit.after.kind == "text"]
    return bool(typed) and all(field in query for field in typed) and not any(page.is_posted for page in draft.readings)


def _is_plain_link(draft: Draft, step: steps.Step) -> bool:
    """Its address can be opened directly, which saves a page for each row. One with a number may be for one use."""
    href = draft.before.href if draft.before and draft.verb == "click" else ""
    is_steady = not re.search(r"\d", urlsplit(href).path + urlsplit(href).query) and not variables_in([step])
    return bool(href) and href == draft.location_after and draft.navigated and is_steady and not draft.wrote


def _record_check(drafts: list[Draft], made: list[steps.Acting], binder: Binder) -> tuple[int, steps.Expect] | None:
    """A search that opens a record, with no click that names it, may open a near match. Gives a check and its place."""
    search = next((place for place, step in enumerate(made) if step.commit is False and not step.optional), 0)
    sought = variables_in(made[:search]) & binder.variables.keys()
    for place in range(search + 1, len(made)) if len(sought) == 1 else ():
        if drafts[place].verb == "edit" or (drafts[place].wrote and not variables_in([made[place]])):
            (name,) = sought
            lines = [line for page in drafts[place - 1].readings for line in page.lines]
            is_shown = any(pattern(str(Placeholder(name)), binder.variables).search(line) for line in lines)
            binder.details.update(filter(is_proper_name, lines))
            check = steps.Expect(expect=steps.Expectation(text=str(Placeholder(name))))
            return (place, check) if is_shown and binder.kinds[name] == "text" else None
        if variables_in([made[place]]):
            break
    return None


def _with_outcome(drafts: list[Draft], made: list[steps.Acting], binder: Binder, answer: str) -> list[steps.Step]:
    """A check after the last write and, if the run went on from there, another at the end."""
    last = max((place for place, step in enumerate(made) if steps.activates(step)), default=len(made) - 1)
    made[last] = made[last].as_commit()
    write = max((place for place, draft in enumerate(drafts) if draft.wrote), default=last)
    end = next((place for place in range(write + 1, len(drafts)) if drafts[place].verb != "dialog"), len(drafts))
    expected = expectation(drafts[write:end], binder)
    save = (drafts[write], drafts[:write])
    expected = expected and expected.model_copy(
        update={"leaves": left_the_form(*save), "keeps": kept_its_values(*save)}
    )
    checks: list[steps.Step | None] = [
        steps.Expect(expect=expected) if expected else None,
        extraction(drafts[write:end], binder, answer),
    ]
    result: list[steps.Step] = [*made[:end], *filter(None, checks)]
    if end < len(drafts):
        final = expectation(drafts[max(last, end) :], binder) or steps.Expectation(url="*")
        result += [*made[end:], steps.Expect(expect=final)]
    return result
