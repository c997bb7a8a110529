"""From a browser's actions to what they amounted to. A field's final value counts, not the keys that led to it."""

from dataclasses import dataclass, field
from typing import Literal

from handrail.events import RequestSent
from handrail.rpa.compiler.recording import Problem, RecordedAction
from handrail.rpa.script import steps
from handrail_drivers import actions
from handrail_drivers.elements import ElementInfo, PageSnapshot
from handrail_drivers.keys import parse_keys

Verb = Literal["edit", "choose", "focus", "click", "hover", "press", "upload", "dialog", "open"]

FIELDS = ("text", "select", "toggle")
_EDITING = {"a", "c", "x", "v", "z", "y", "Backspace", "Delete", "Home", "End", "ArrowLeft", "ArrowRight", "Insert"}
_HISTORY_KEYS = {"back": "Alt+ArrowLeft", "forward": "Alt+ArrowRight"}
_ADDRESS_BAR = (("Control", "l"), ("Meta", "l"), ("Alt", "d"), ("Control", "t"))


@dataclass(eq=False)
class Draft:
    """The actions that will become one step."""

    verb: Verb
    actions: list[RecordedAction]
    before: ElementInfo | None = None
    after: ElementInfo | None = None
    text: str = ""
    """What was typed, or the keys, the file or the dialog's message."""
    reply: str = ""
    pasted: bool = False
    accepted: bool = True
    resets: bool = False
    """For a select: it does not keep the option that was chosen."""
    picks: list[ElementInfo] = field(default_factory=list)
    """For `choose`: the options or the day that were picked. Text that Enter turned into a tag has none."""
    made: steps.Acting | None = None

    @property
    def step(self) -> steps.Acting:
        assert self.made
        return self.made

    def mark(self, **marks: object) -> None:
        self.made = self.step.model_copy(update=marks)

    @property
    def wrote(self) -> bool:
        return any(action.effects.wrote for action in self.actions)

    @property
    def navigated(self) -> bool:
        return any(action.effects.interruption in ("navigation", "tab") for action in self.actions)

    @property
    def readings(self) -> list[PageSnapshot]:
        return [reading for action in self.actions for reading in action.readings]

    @property
    def requests(self) -> list[RequestSent]:
        return sorted((sent for action in self.actions for sent in action.requests), key=lambda sent: sent.left_at)

    @property
    def typing_seconds(self) -> float:
        """The time from its first action to its last."""
        return self.actions[-1].at - self.actions[0].at if self.is_entry else 0

    @property
    def location_after(self) -> str:
        return next((action.location_after for action in reversed(self.actions) if action.location_after), "")

    @property
    def is_activation(self) -> bool:
        return self.verb in ("click", "press", "dialog")

    @property
    def is_entry(self) -> bool:
        return self.verb in ("edit", "choose", "upload")

    @property
    def activated(self) -> tuple[str, ...]:
        """The names of what it activated: a button, or the option that Enter picked."""
        target = self.actions[0].target
        return target.activates if target else ()

    def is_on(self, other: ElementInfo | None) -> bool:
        return is_same_control(self.before, other)


def is_same_control(one: ElementInfo | None, other: ElementInfo | None) -> bool:
    """Return whether two states are of one control, though a framework may have drawn it anew in between."""
    if one is None or other is None:
        return False
    if one.ref and one.ref == other.ref:
        return True
    is_told_apart = bool(one.tried and other.tried) and one.tried[0] != other.tried[0]
    return (
        (one.kind, one.name, one.id) == (other.kind, other.name, other.id)
        and not is_told_apart
        and bool(one.name or one.id)
    )


def last_state(control: ElementInfo, drafts: list[Draft]) -> ElementInfo | None:
    """Return what a control showed last during these drafts, or None if it was not seen."""
    states = [state for draft in drafts for one in draft.actions for state in (one.result.control, *one.result.touched)]
    return next((state for state in reversed(states) if state and control.ref and state.ref == control.ref), None)


def draft(recorded: list[RecordedAction], problems: list[Problem]) -> list[Draft]:
    drafter = _Drafter(problems)
    for action in recorded:
        drafter.take(action)
    return drafter.drafts


class _Drafter:
    def __init__(self, problems: list[Problem]) -> None:
        self.drafts: list[Draft] = []
        self._problems = problems
        self._panel_text = ""
        self._in_address_bar = False
        self._dialog = ""
        self._select: ElementInfo | None = None

    def take(self, one: RecordedAction) -> None:
        if one.target is None and not isinstance(one.action, actions.Scroll | actions.Move):
            self._leave_out(one, "Its target, such as a canvas, could not be inspected. Add a step for it.")
        elif one.result.files:
            self._upload(one)
        elif isinstance(one.action, actions.Scroll):
            self._drop(one)
        elif isinstance(one.action, actions.Move):
            self._hover(one)
        elif one.identity is None:
            self._outside_the_page(one)
        elif isinstance(one.action, actions.KeyPress):
            self._key(one, one.action, one.identity)
        else:
            self._point_or_type(one, one.identity)
        self._dialog = next((page.dialog for page in one.readings if page.dialog is not None), self._dialog)

    def _drop(self, one: RecordedAction) -> None:
        """It is no step, but what it set off, such as a save on leaving a field, still belongs to the one before."""
        if self.drafts:
            self.drafts[-1].actions.append(one)

    def _leave_out(self, one: RecordedAction, why: str) -> None:
        self._problems.append(Problem(why, one))
        self._drop(one)

    def _hover(self, one: RecordedAction) -> None:
        if one.identity and (one.identity.name or one.identity.record) and one.identity.kind in ("press", "other"):
            self.drafts.append(Draft("hover", [one], one.identity))
        else:
            self._drop(one)

    def _upload(self, one: RecordedAction) -> None:
        if len(one.result.files) > 1:
            self._problems.append(Problem("It gave several files to one chooser, and an upload step gives one.", one))
        opener = one.identity or (self.drafts.pop().before if self.drafts else None)
        self.drafts.append(Draft("upload", [one], opener, text=one.result.files[0]))

    def _outside_the_page(self, one: RecordedAction) -> None:
        assert one.target
        if one.target.role in ("option", "listbox") and self._select:
            chosen = self._select.model_copy(update={"value": one.target.name}) if one.target.activates else None
            now = one.result.control
            is_command = bool(chosen and now and now.value != chosen.value)  # It goes back to a prompt, as "Add…" does.
            self._edit(one, self._select, chosen if is_command else now or chosen)
            self.drafts[-1].resets = is_command
        elif one.target.role == "button":
            self._panel_button(one, one.target.name)
        else:
            if isinstance(one.action, actions.Type):
                self._panel_text += one.action.text
            elif isinstance(one.action, actions.KeyPress) and _names(one.action)[-1] in ("a", "Backspace"):
                self._panel_text = self._panel_text[:-1] if _names(one.action) == ("Backspace",) else ""
            self._drop(one)

    def _panel_button(self, one: RecordedAction, button: str) -> None:
        text, self._panel_text = self._panel_text, ""
        if self._in_address_bar and button != "Cancel":
            self.drafts.append(Draft("open", [one], text=text if "://" in text else one.location_after))
        elif not self._in_address_bar:
            self.drafts.append(Draft("dialog", [one], text=self._dialog, reply=text, accepted=button != "Cancel"))
        self._in_address_bar = False

    def _key(self, one: RecordedAction, action: actions.KeyPress, identity: ElementInfo) -> None:
        *held, key = names = _names(action)
        is_shortcut = bool(set(held) - {"Shift"})
        self._select = identity if identity.kind == "select" else self._select
        if names in _ADDRESS_BAR:
            self._in_address_bar, self._panel_text = True, ""
        if self._in_address_bar or (key == "Tab" and not is_shortcut):
            self._drop(one)
        elif identity.kind == "press" and key in ("Enter", " ") and not held:
            self.drafts.append(Draft("click", [one], identity))
        elif _edits(one, identity, key, is_shortcut=is_shortcut):
            self._edit(one, identity, one.result.control)
            if self.drafts and self.drafts[-1].is_on(identity):
                self.drafts[-1].pasted |= is_shortcut and key == "v"
                self.drafts[-1].text = "" if is_shortcut and key == "a" else self.drafts[-1].text
        elif identity.kind == "other" and not (is_shortcut or _had_effect(one) or one.result.changed):
            self._drop(one)
        else:
            keys = "+".join("Space" if name == " " else name for name in names)
            self.drafts.append(Draft("press", [one], identity, one.result.control, text=keys))

    def _point_or_type(self, one: RecordedAction, identity: ElementInfo) -> None:
        action = one.action
        self._select = identity if identity.kind == "select" else self._select
        if isinstance(action, actions.Click) and action.button in _HISTORY_KEYS:
            self.drafts.append(Draft("press", [one], text=_HISTORY_KEYS[action.button]))
        elif identity.kind in FIELDS:
            is_toggle = identity.kind == "toggle"
            flipped = identity.model_copy(update={"checked": not identity.checked}) if is_toggle else None
            self._edit(one, identity, one.result.control or flipped)
        elif isinstance(action, actions.Type) and identity.kind == "choice":
            self.drafts.append(Draft("focus", [one], identity, one.result.control, text=action.text))
        elif isinstance(action, actions.Drag) and (one.effects.wrote or one.result.changed or identity.kind == "press"):
            self._leave_out(one, "It is a drag, which a browser script cannot repeat. Record it with clicks or keys.")
        elif isinstance(action, actions.Drag) or _is_miss(one, identity):
            self._drop(one)
        else:
            self.drafts.append(Draft("click", [one], identity))

    def _edit(self, one: RecordedAction, before: ElementInfo, after: ElementInfo | None) -> None:
        typed = one.action.text if isinstance(one.action, actions.Type) and before.kind == "text" else ""
        after = after or before.model_copy(update={"value": before.value + typed})
        is_other_radio = before.role == "radio" and after.name != before.name
        is_change = typed or is_other_radio or (after.value, after.checked) != (before.value, before.checked)
        last = self.drafts[-1] if self.drafts else None
        if last and last.verb in ("edit", "focus") and last.is_on(before) and not last.navigated:
            last.actions.append(one)
            last.after, last.text = after, last.text + typed
            picked_option = before.kind == "select" and one.target and one.target.activates
            last.verb = "edit" if is_change or picked_option else last.verb
        elif is_change or before.role == "radio":
            self.drafts.append(Draft("edit", [one], before, after, text=typed))
        else:
            self.drafts.append(Draft("focus", [one], before, after))


def _had_effect(one: RecordedAction) -> bool:
    return one.effects.wrote or one.effects.interruption is not None


def _is_miss(one: RecordedAction, identity: ElementInfo) -> bool:
    """For a click or typed text outside any field."""
    is_stray_text = isinstance(one.action, actions.Type) and one.action.text != " "
    if is_stray_text or not identity.enabled:
        return True
    if identity.kind != "other" or one.effects.interruption:
        return False
    is_cell = identity.in_row and (one.result.changed or one.effects.wrote)
    if identity.clickable or is_cell:
        return not (identity.tried or identity.tried_in_record)
    return not (identity.name and (one.result.changed or one.effects.wrote))


def _names(action: actions.KeyPress) -> tuple[str, ...]:
    return tuple(key.name for key in parse_keys(action.keys))


def _edits(one: RecordedAction, identity: ElementInfo, key: str, *, is_shortcut: bool) -> bool:
    """Return whether a key only changes the focused field's value."""
    if identity.kind not in FIELDS or key == "Escape" or (is_shortcut and key not in _EDITING):
        return False
    if key == "Enter":
        is_line_break = identity.kind == "text" and not identity.input and identity.role != "combobox"
        has_grown = one.result.control is None or one.result.control.value != identity.value
        return identity.kind == "select" or (is_line_break and has_grown and not _had_effect(one))
    picks_from_list = key in ("ArrowDown", "ArrowUp") and identity.input in ("text", "search")
    is_function_key = len(key) > 1 and key[0] == "F"
    return not (picks_from_list or is_function_key or one.effects.interruption)
