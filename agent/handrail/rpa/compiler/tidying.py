"""Drops the drafts that were no part of the job: idle moves, typos and a refused first try."""

from itertools import takewhile

from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.drafts import Draft, draft
from handrail.rpa.compiler.recording import RecordedAction
from handrail.rpa.script import wording


def tidy_drafts(deeds: list[RecordedAction], binder: Binder) -> list[Draft]:
    drafts = draft(deeds)
    _keep_defaults(drafts, binder)
    return _without_second_tries(_without_idle_moves(drafts), binder)


def _keep_defaults(drafts: list[Draft], binder: Binder) -> None:
    """The model went to a field that already held a variable's value. Other rows must set it."""

    def variable_in(draft: Draft) -> str | None:
        return binder.name_of(draft.after.value) if draft.after else None

    entered = {variable_in(draft) for draft in drafts if draft.verb == "edit"}
    entered |= {binder.name_of(draft.before.name) for draft in drafts if draft.before}
    for visit in drafts:
        if visit.verb == "focus" and (name := variable_in(visit)) and name not in entered:
            visit.verb = "edit"
            entered.add(name)


def _without_idle_moves(drafts: list[Draft]) -> list[Draft]:
    """A hover, or a click into a field, counts only if it opened the menu or list in which the next click lands."""
    kept: list[Draft] = []
    for move, following in zip(drafts, [*drafts[1:], None], strict=True):
        clicks_elsewhere = following is not None and following.verb == "click" and not following.is_on(move.before)
        if move.verb == "focus" and clicks_elsewhere and _opens_list(move, following):
            move.verb = "click"
        is_idle = move.verb == "focus" or (move.verb == "hover" and not clicks_elsewhere)
        if not is_idle:
            kept.append(move)
        elif kept:
            kept[-1].deeds += move.deeds
    return kept


def _opens_list(focus: Draft, click: Draft | None) -> bool:
    field, picked = focus.before, click.before if click else None
    return bool(field and picked and field.kind == "text" and picked.role in ("option", "text", "menuitem"))


def _without_second_tries(drafts: list[Draft], binder: Binder) -> list[Draft]:
    """Drop a save that the application refused and the model then repeated, and all but the last edit of a field."""
    kept: list[Draft] = []
    for current in drafts:
        earlier = max((place for place, other in enumerate(kept) if other.verb != "edit"), default=None)
        if earlier is not None and _was_refused(kept[:earlier], kept[earlier], current, binder):
            fixes = kept[earlier + 1 :]
            del kept[earlier:]
            for fix in fixes:
                _add_edit(kept, fix)
        if current.verb == "edit":
            _add_edit(kept, current)
        else:
            kept.append(current)
    return kept


def _add_edit(kept: list[Draft], edit: Draft) -> None:
    for place, other in reversed(list(enumerate(kept))):
        if other.verb != "edit" or other.wrote or other.navigated:
            break
        group = _radio_group(edit)
        if other.is_on(edit.before) or (group and group == _radio_group(other)):
            edit.before = edit.before if group else other.before
            edit.pasted |= other.pasted
            del kept[place]
            break
    kept.append(edit)


def _radio_group(edit: Draft) -> str:
    return edit.before.id if edit.before and edit.before.input == "radio" else ""


def _was_refused(before: list[Draft], first: Draft, second: Draft, binder: Binder) -> bool:
    is_same_button = (
        first.is_activation and second.is_activation and first.activated and first.activated[:1] == second.activated[:1]
    )
    # A wizard's next page has the same Next button, and may well say "required".
    if not is_same_button or (left_the_form(first, before) and any(page.fields for page in first.readings)):
        return False
    pages, values = first.readings, binder.variables.values()
    complained = any(wording.complaints(line, values) for page in pages for line in page.lines)
    praised = any(wording.praises(line, values) for page in pages for line in page.messages)
    return (complained or any(page.errors or page.red for page in pages)) and not praised


def left_the_form(save: Draft, before: list[Draft]) -> bool:
    """Whether the fields that were set just before it were gone afterwards."""
    ids = _fields_set_last(before)
    return bool(ids) and any(page.dialog is None and ids.isdisjoint(page.fields) for page in save.readings)


def kept_its_values(save: Draft, before: list[Draft]) -> bool:
    """Whether the server answered it with the same form, still filled in."""
    return any(page.is_posted and _fields_set_last(before) & {*page.filled} for page in save.readings)


def _fields_set_last(drafts: list[Draft]) -> set[str]:
    edits = takewhile(lambda other: other.verb == "edit", reversed(drafts))
    return {edit.before.id for edit in edits if edit.before and edit.before.id}
