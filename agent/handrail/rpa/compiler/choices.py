"""Folds the clicks and keys that worked a list, a tag field or a calendar into one draft, known by their effect."""

from itertools import takewhile

from handrail.rpa.compiler.binding import Binder
from handrail.rpa.compiler.drafts import Draft, is_same_control, last_state
from handrail_drivers import actions
from handrail_drivers.elements import ElementInfo

OPTION_ROLES = ("option", "menuitemradio", "menuitemcheckbox")
_LIST_KEYS = ("Enter", "Space", "Escape", "ArrowDown", "ArrowUp", "Home", "End", "PageDown", "PageUp", "Alt+ArrowDown")


def fold_choices(drafts: list[Draft], binder: Binder) -> list[Draft]:
    folded, place = [], 0
    while place < len(drafts):
        choice, length = _fold_checkboxes(drafts[place:], binder) or _Episode(drafts[place:], binder).fold()
        folded.append(choice)
        place += length
    return folded


def _fold_checkboxes(drafts: list[Draft], binder: Binder) -> tuple[Draft, int] | None:
    """Several checkboxes in a row, each named by an item of one variable, are one draft."""
    boxes = list(
        takewhile(
            lambda one: one.verb == "edit" and one.after and one.after.checked and binder.is_in_a_list(one.after.name),
            drafts,
        )
    )
    picks = [box.after for box in boxes if box.after]
    if not binder.list_of([pick.name for pick in picks]):
        return None
    every = [action for box in boxes for action in box.actions]
    return Draft("edit", every, boxes[0].before, boxes[0].after, picks=picks), len(boxes)


class _Episode:
    """What follows a draft for as long as it stays in one widget and its popup."""

    def __init__(self, drafts: list[Draft], binder: Binder) -> None:
        self._drafts = drafts
        self._binder = binder
        self._picks: list[ElementInfo] = []
        self._typed: list[str] = []

    def fold(self) -> tuple[Draft, int]:
        """Return the draft that stands for the first few, and how many they are."""
        first = self._drafts[0]
        widget = first.before and (first.before.field or first.before)
        may_open = first.verb in ("focus", "edit", "click") or (first.verb == "press" and first.text in _LIST_KEYS)
        if not (widget and may_open) or widget.kind in ("toggle", "file") or widget.href or first.navigated:
            return first, 1
        if (widget.kind == "select" and first.verb != "focus") or not (length := self._length(widget)):
            return first, 1
        while length < len(self._drafts) and self._only_closes(self._drafts[length], widget):
            length += 1
        part = self._drafts[:length]
        after = last_state(widget, self._drafts[: length + 1 - self._next_changes(widget, length)])
        every = [action for draft in part for action in draft.actions]
        return Draft("choose", every, widget, after, text="\n".join(self._typed), picks=self._picks), length

    def _length(self, widget: ElementInfo) -> int:
        """Return the number of drafts up to the last that had an effect on the widget, or 0."""
        length, last, has_wandered, has_day = 0, widget, False, False
        is_field = widget.kind in ("text", "choice")
        for place, draft in enumerate(self._drafts):
            if not draft.before or (place and draft.navigated and not _sends_its_form(widget, draft.before)):
                break
            state = last_state(widget, self._drafts[: place + 1])
            changed = state.shown if state and (state.items, state.value) != (last.items, last.value) else ()
            last = state or last
            if self._is_in_widget(draft, widget):
                self._typed += [draft.text] * bool(draft.verb in ("edit", "focus") and draft.text)
                length = place + 1 if is_field and self._key_chose(draft, widget, state) else length
            elif self._is_day(draft, widget, changed):
                self._picks.append(draft.before)
                length, has_day = place + 1, True
            elif not has_wandered and self._is_option(draft, widget, changed):
                self._picks.append(draft.before)
                length = place + 1
                if draft.navigated or not (is_field or self._binder.is_in_a_list(draft.before.name)):
                    break
            elif _is_in_calendar(draft, widget) and (
                not length or (has_day and draft.actions[0].result.vanished)
            ):  # to another month, or to its OK
                has_wandered, length = True, length and place + 1
            elif draft.verb != "hover":
                break
        return length

    def _is_in_widget(self, draft: Draft, widget: ElementInfo) -> bool:
        control = draft.before
        assert control
        if draft.verb == "press" and draft.text not in _LIST_KEYS:
            return False
        if is_same_control(control, widget) or is_same_control(control.field, widget):
            return draft is self._drafts[0] or widget.kind in ("text", "choice") or draft.verb == "press"
        # A list's own search box shows only while the list is open.
        is_search = control.kind == "text" and draft.verb != "click" and control.value in ("", *self._typed)
        is_own = _is_in_popup(control, widget) or (widget.kind == "choice" and control.name in ("", widget.name))
        is_new = self._picks and not any(one.is_on(control) for one in self._drafts[: self._drafts.index(draft)])
        return is_search and is_own and not is_new and (widget.kind == "choice" or self._leads_to_option(draft))

    def _leads_to_option(self, search: Draft) -> bool:
        following = [one for one in self._drafts[self._drafts.index(search) + 1 :] if not one.is_on(search.before)][:1]
        assert search.before
        is_still_there = last_state(search.before, following) is not None  # Then it is a field of its own.
        return not is_still_there and any(one.before and one.before.role in OPTION_ROLES for one in following)

    def _key_chose(self, draft: Draft, widget: ElementInfo, state: ElementInfo | None) -> bool:
        """Enter, Tab or a comma turned the text into a choice or a tag."""
        binder, typed, before = self._binder, "".join(self._typed[-1:]), draft.before
        if not (state and before) or binder.date_in(state.value):
            return False
        new_items = [item for item in state.items if item not in widget.items]
        if draft.verb != "press":
            was_completed = typed and not binder.whole(typed) and state.role == "combobox" and binder.whole(state.value)
            return any(map(binder.is_item, new_items)) or bool(was_completed)
        is_picked = state.value != before.value and binder.mentions(state.value)
        is_listed_elsewhere = not state.value and binder.is_in_a_list(typed) and not draft.wrote
        return draft.text in ("Enter", "Space") and bool(new_items or is_picked or is_listed_elsewhere)

    def _is_day(self, draft: Draft, widget: ElementInfo, changed: tuple[str, ...]) -> bool:
        pick = draft.before
        assert pick
        days = {str(day.day) for day in self._binder.dates.values()}
        is_day = draft.verb == "click" and any(text.lstrip("0") in days for text in (*pick.pieces, pick.name))
        was_typed = any(map(self._binder.date_in, self._typed)) and _is_in_popup(pick, widget)
        return is_day and (was_typed or (bool(changed) and not {*changed} & {*pick.pieces}))

    def _is_option(self, draft: Draft, widget: ElementInfo, changed: tuple[str, ...]) -> bool:
        pick, action = draft.before, draft.actions[0]
        assert pick
        is_click = draft.verb == "click" or (
            draft.verb == "edit" and pick.kind == "toggle" and _is_in_popup(pick, widget)
        )
        if not is_click or isinstance(action.action, actions.DoubleClick):
            return False
        # A script may draw a list of its own for a select.
        if pick.role in OPTION_ROLES or (
            widget.kind == "select" and action.result.vanished and _is_in_popup(pick, widget)
        ):
            return True
        texts = (pick.name, *pick.pieces)
        if not any(self._binder.mentions(text) or self._binder.is_item(text) for text in texts):
            return bool(changed) and pick.name in changed
        is_shown = any(part in text or text in part for part in changed for text in texts if text)
        is_of_a_table = any(piece.column for piece in pick.record)
        still_there = last_state(widget, [draft]) is not None
        is_in_own_list = _is_in_popup(pick, widget) and (
            widget.kind == "choice" or any(map(self._binder.is_in_a_list, texts))
        )
        return (
            is_shown
            or is_in_own_list
            or (action.result.vanished and still_there and not is_of_a_table and not pick.submits)
        )

    def _only_closes(self, draft: Draft, widget: ElementInfo) -> bool:
        """Escape, or a click beside the list or on its own field."""
        if draft.navigated or not draft.before:
            return False
        if draft.verb == "press":
            return draft.text == "Escape"
        is_blank = draft.before.kind == "other" and not (draft.before.clickable or draft.before.in_row or draft.wrote)
        is_own = is_same_control(draft.before, widget) or is_same_control(draft.before.field, widget)
        return draft.verb in ("click", "focus") and (is_blank or is_own)

    def _next_changes(self, widget: ElementInfo, place: int) -> bool:
        """Return whether the draft after the episode may have changed the widget, so that its state is not ours."""
        return place < len(self._drafts) and (self._drafts[place].is_activation or self._drafts[place].is_on(widget))


def _sends_its_form(widget: ElementInfo, pick: ElementInfo) -> bool:
    """Return whether a pick that loaded a page was still a choice. One from a search box leads to a record."""
    return widget.kind in ("choice", "select") and pick.role in OPTION_ROLES


def _is_in_calendar(draft: Draft, widget: ElementInfo) -> bool:
    """Return whether a draft may only have turned the pages of a popup, if a day is picked in it later."""
    control = draft.before
    return control is not None and _is_in_popup(control, widget) and not draft.wrote and control.kind != "text"


def _is_in_popup(control: ElementInfo, widget: ElementInfo) -> bool:
    return bool({*control.layers} - {*widget.layers})
