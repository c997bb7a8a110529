"""Drops the drafts that were no part of the job: idle moves, typos and a refused first try."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

from handrail.rpa.compiler import wording
from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.choices import fold_choices
from handrail.rpa.compiler.drafts import Draft, draft
from handrail.rpa.compiler.recording import RecordedAction
from handrail.rpa.script.forms import form_state, starts_a_form
from handrail.rpa.script.steps import FormState


def tidy_drafts(recorded: list[RecordedAction], binder: Binder) -> list[Draft]:
    drafts = fold_choices(draft(recorded, binder.problems), binder)
    _keep_defaults(drafts, binder)
    return _without_second_tries(_without_idle_moves(drafts, binder), binder)


def _keep_defaults(drafts: list[Draft], binder: Binder) -> None:
    """The model went to a field that already held a variable's value. Other rows must set it."""

    def variable_in(draft: Draft) -> str | None:
        return binder.name_of(draft.after.value) if draft.after else None

    entered = {variable_in(draft) for draft in drafts if draft.is_entry}
    entered |= {binder.name_of(draft.before.name) for draft in drafts if draft.before}
    for visit in drafts:
        if visit.verb == "focus" and (name := variable_in(visit)) and name not in entered:
            visit.verb = "edit"
            entered.add(name)


def _without_idle_moves(drafts: list[Draft], binder: Binder) -> list[Draft]:
    """A hover, or a click into a field, counts only if it opened the menu or list in which the next click lands."""
    kept: list[Draft] = []
    for move, following in zip(drafts, [*drafts[1:], None], strict=False):
        clicks_elsewhere = following is not None and following.verb == "click" and not following.is_on(move.before)
        leads_on = clicks_elsewhere or (following is not None and following.verb == "hover")
        if move.verb == "focus" and clicks_elsewhere and _opens_list(move, following):
            move.verb = "click"
        is_idle = move.verb == "focus" or (move.verb == "hover" and not leads_on)
        if not (is_idle or (following and _only_ends_entry(move, kept, binder))):
            kept.append(move)
        elif kept:
            kept[-1].actions += move.actions
    return kept


def _opens_list(focus: Draft, click: Draft | None) -> bool:
    field, picked = focus.before, click.before if click else None
    return bool(field and picked and field.kind == "text" and {*picked.layers} - {*field.layers})


def _only_ends_entry(move: Draft, kept: list[Draft], binder: Binder) -> bool:
    """Enter or Escape in a date field closes its calendar, as a click on some words does. Replay does that."""
    last = kept[-1] if kept else None
    if (
        not (last and last.verb == "edit" and last.after and move.before)
        or move.navigated
        or move.requests
        or move.wrote
    ):
        return False
    if move.verb == "click":
        return (
            move.before.kind == "other"
            and not (move.before.clickable or move.before.in_row or move.before.layers)
            and (not binder.mentions(move.before.name))
        )
    is_still_there = not move.actions[0].result.vanished
    is_in_date = move.is_on(last.before) and bool(binder.date_in(last.after.value)) and is_still_there
    return move.verb == "press" and move.text in ("Enter", "Escape") and is_in_date


def _without_second_tries(drafts: list[Draft], binder: Binder) -> list[Draft]:
    """Drop a save that the application refused and the model then repeated, and all but the last edit of a field."""
    kept: list[Draft] = []
    for current in drafts:
        earlier = max((place for place, other in enumerate(kept) if not other.is_entry), default=None)
        if earlier is not None and _was_refused(kept[: earlier + 1], current, binder):
            fixes = kept[earlier + 1 :]
            del kept[earlier:]
            for fix in fixes:
                _add_entry(kept, fix)
        if current.is_entry:
            _add_entry(kept, current)
        else:
            kept.append(current)
    return kept


def _add_entry(kept: list[Draft], entry: Draft) -> None:
    for place, other in reversed(list(enumerate(kept))):
        is_uncorrected = entry.before is not None and other.before is not None and bool(entry.before.value)
        if other.navigated or (not other.is_entry and (other.wrote or not is_uncorrected or other.verb == "press")):
            break
        if not other.is_entry:  # such as a tab of the form, between a slip and its correction
            continue
        group = _radio_group(entry)
        adds_to_it = (
            entry.verb == "choose" and other.after and entry.after and {*other.after.items} < {*entry.after.items}
        )
        if other.is_on(entry.before) or (group and group == _radio_group(other)):
            entry.before = entry.before if group else other.before
            entry.pasted |= other.pasted
            entry.picks = [*other.picks, *entry.picks] if adds_to_it else entry.picks
            entry.actions += other.actions  # Their requests serve the form, and are to be known.
            del kept[place]
            break
    kept.append(entry)


def _radio_group(entry: Draft) -> str:
    return entry.before.id if entry.before and entry.before.input == "radio" else ""


def _was_refused(until_first: list[Draft], second: Draft, binder: Binder) -> bool:
    first = until_first[-1]
    if not (first.is_activation and second.is_activation and first.before and second.before):
        return False
    is_same_button = first.activated and first.activated[:1] == second.activated[:1]
    # A link that leads to a form is no try at it, and a wizard's next page may have the same Next button.
    if not is_same_button or first.before.href != second.before.href or form_after(until_first) == "gone":
        return False
    statuses = [sent.response.status for sent in first.requests if sent.response and sent.request.may_write]
    pages, values = first.readings, binder.variables.values()
    is_marked = any(page.errors or page.invalid or page.red for page in pages) or any(
        status >= 400 for status in statuses
    )
    has_entries = form_after(until_first) is not None or not first.navigated
    complained = has_entries and any(wording.complains(line, values) for page in pages for line in page.lines)
    praised = any(page.successes or any(wording.praises(line, values) for line in page.messages) for page in pages)
    return (is_marked or complained) and not praised


def entries_before(drafts: list[Draft]) -> list[Draft]:
    """Return the last run of entries among the drafts: the form that the last of them sends."""
    return list(takewhile(lambda one: one.is_entry, dropwhile(lambda one: not one.is_entry, reversed(drafts))))[::-1]


def form_after(drafts: list[Draft], following: Sequence[Draft] = ()) -> FormState | None:
    """Return what became of the form that the last of the drafts sent, by the end of those that follow it."""
    form = takewhile(lambda one: not _leads_to_a_form(one), dropwhile(lambda one: not one.is_entry, reversed(drafts)))
    entered = [entry.after for entry in form if entry.is_entry and entry.after]
    pages = [page for one in (drafts[-1], *following) for page in one.readings if page.dialog is None]
    return form_state(entered, pages[-1]) if pages else None


def _leads_to_a_form(draft: Draft) -> bool:
    return draft.is_activation and (draft.navigated or (draft.made is not None and starts_a_form(draft.made)))
