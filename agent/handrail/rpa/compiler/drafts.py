"""From a browser's deeds to what they amounted to. A field's final value counts, not the keys that led to it."""

from dataclasses import dataclass
from typing import Literal

from handrail.rpa.compiler.recording import RecordedAction
from handrail_drivers import actions
from handrail_drivers.elements import ElementInfo, PageSnapshot
from handrail_drivers.keys import parse_keys

Verb = Literal["edit", "focus", "click", "hover", "press", "upload", "dialog", "open"]

FIELDS = ("text", "select", "toggle")
_EDITING = {"a", "c", "x", "v", "z", "y", "Backspace", "Delete", "Home", "End", "ArrowLeft", "ArrowRight", "Insert"}
_HISTORY_KEYS = {"back": "Alt+ArrowLeft", "forward": "Alt+ArrowRight"}
_ADDRESS_BAR = (("Control", "l"), ("Meta", "l"), ("Alt", "d"), ("Control", "t"))


@dataclass
class Draft:
    verb: Verb
    deeds: list[RecordedAction]
    before: ElementInfo | None = None
    after: ElementInfo | None = None
    text: str = ""
    """What was typed, or the keys, the file or the dialog's message."""
    reply: str = ""
    pasted: bool = False
    accepted: bool = True

    @property
    def wrote(self) -> bool:
        return any(deed.effects.wrote for deed in self.deeds)

    @property
    def navigated(self) -> bool:
        return any(deed.effects.interruption in ("navigation", "tab") for deed in self.deeds)

    @property
    def readings(self) -> list[PageSnapshot]:
        return [reading for deed in self.deeds for reading in deed.readings]

    @property
    def location_after(self) -> str:
        return next((deed.location_after for deed in reversed(self.deeds) if deed.location_after), "")

    @property
    def is_activation(self) -> bool:
        return self.verb in ("click", "press")

    @property
    def activated(self) -> tuple[str, ...]:
        """The names of what it activated: a button, or the option that Enter picked."""
        target = self.deeds[0].target
        return target.activates if target else ()

    def is_on(self, other: ElementInfo | None) -> bool:
        return self.before is not None and other is not None and _which(self.before) == _which(other)


def _which(identity: ElementInfo) -> object:
    return identity.kind, identity.name, identity.id, identity.apart[:1]


def draft(deeds: list[RecordedAction]) -> list[Draft]:
    drafter = _Drafter()
    for deed in deeds:
        drafter.take(deed)
    return drafter.drafts


class _Drafter:
    def __init__(self) -> None:
        self.drafts: list[Draft] = []
        self._panel_text = ""
        self._in_address_bar = False
        self._dialog = ""
        self._select: ElementInfo | None = None

    def take(self, deed: RecordedAction) -> None:
        if deed.target is None and not isinstance(deed.action, actions.Scroll | actions.Move):
            raise deed.refuse("its target, such as a canvas, could not be inspected.")
        if deed.aftermath.files:
            self._upload(deed)
        elif isinstance(deed.action, actions.Scroll):
            self._drop(deed)
        elif isinstance(deed.action, actions.Move):
            self._hover(deed)
        elif deed.identity is None:
            self._outside_the_page(deed)
        elif isinstance(deed.action, actions.KeyPress):
            self._key(deed, deed.action, deed.identity)
        else:
            self._point_or_type(deed, deed.identity)
        self._dialog = next((page.dialog for page in deed.readings if page.dialog is not None), self._dialog)

    def _drop(self, deed: RecordedAction) -> None:
        """It is no step, but what it set off, such as a save on leaving a field, still belongs to the one before."""
        if self.drafts:
            self.drafts[-1].deeds.append(deed)

    def _hover(self, deed: RecordedAction) -> None:
        if deed.identity and deed.identity.name and deed.identity.kind in ("press", "other"):
            self.drafts.append(Draft("hover", [deed], deed.identity))
        else:
            self._drop(deed)

    def _upload(self, deed: RecordedAction) -> None:
        if len(deed.aftermath.files) > 1:
            raise deed.refuse("it gave several files to one chooser, and an upload step gives one.")
        opener = deed.identity or (self.drafts.pop().before if self.drafts else None)
        self.drafts.append(Draft("upload", [deed], opener, text=deed.aftermath.files[0]))

    def _outside_the_page(self, deed: RecordedAction) -> None:
        assert deed.target
        if deed.target.role in ("option", "listbox") and self._select:
            chosen = self._select.model_copy(update={"value": deed.target.name}) if deed.target.activates else None
            self._edit(deed, self._select, deed.aftermath.control or chosen)
        elif deed.target.role == "button":
            self._panel_button(deed, deed.target.name)
        else:
            if isinstance(deed.action, actions.Type):
                self._panel_text += deed.action.text
            elif isinstance(deed.action, actions.KeyPress) and _names(deed.action)[-1] in ("a", "Backspace"):
                self._panel_text = self._panel_text[:-1] if _names(deed.action) == ("Backspace",) else ""
            self._drop(deed)

    def _panel_button(self, deed: RecordedAction, button: str) -> None:
        text, self._panel_text = self._panel_text, ""
        if self._in_address_bar and button != "Cancel":
            self.drafts.append(Draft("open", [deed], text=text if "://" in text else deed.location_after))
        elif not self._in_address_bar:
            self.drafts.append(Draft("dialog", [deed], text=self._dialog, reply=text, accepted=button != "Cancel"))
        self._in_address_bar = False

    def _key(self, deed: RecordedAction, action: actions.KeyPress, identity: ElementInfo) -> None:
        *held, key = names = _names(action)
        is_shortcut = bool(set(held) - {"Shift"})
        self._select = identity if identity.kind == "select" else self._select
        if names in _ADDRESS_BAR:
            self._in_address_bar, self._panel_text = True, ""
        if self._in_address_bar or (key == "Tab" and not is_shortcut):
            self._drop(deed)
        elif identity.kind == "press" and key in ("Enter", " ") and not held:
            self.drafts.append(Draft("click", [deed], identity))
        elif _edits(deed, identity, key, is_shortcut=is_shortcut):
            self._edit(deed, identity, deed.aftermath.control)
            if self.drafts and self.drafts[-1].is_on(identity):
                self.drafts[-1].pasted |= is_shortcut and key == "v"
                self.drafts[-1].text = "" if is_shortcut and key == "a" else self.drafts[-1].text
        elif identity.kind == "other" and not (is_shortcut or _had_effect(deed) or deed.aftermath.changed):
            self._drop(deed)
        else:
            keys = "+".join("Space" if name == " " else name for name in names)
            self.drafts.append(Draft("press", [deed], identity, deed.aftermath.control, text=keys))

    def _point_or_type(self, deed: RecordedAction, identity: ElementInfo) -> None:
        action = deed.action
        self._select = identity if identity.kind == "select" else self._select
        if isinstance(action, actions.Click) and action.button in _HISTORY_KEYS:
            self.drafts.append(Draft("press", [deed], text=_HISTORY_KEYS[action.button]))
        elif identity.kind in FIELDS:
            is_toggle = identity.kind == "toggle"
            flipped = identity.model_copy(update={"checked": not identity.checked}) if is_toggle else None
            self._edit(deed, identity, deed.aftermath.control or flipped)
        elif isinstance(action, actions.Drag):
            if deed.effects.wrote or deed.aftermath.changed or identity.kind == "press":
                raise deed.refuse("it is a drag, which a browser script cannot repeat. Record it with clicks or keys.")
            self._drop(deed)
        elif _is_miss(deed, identity):
            self._drop(deed)
        else:
            self.drafts.append(Draft("click", [deed], identity))

    def _edit(self, deed: RecordedAction, before: ElementInfo, after: ElementInfo | None) -> None:
        typed = deed.action.text if isinstance(deed.action, actions.Type) and before.kind == "text" else ""
        after = after or before.model_copy(update={"value": before.value + typed})
        is_change = typed or (after.value, after.checked, after.name) != (before.value, before.checked, before.name)
        last = self.drafts[-1] if self.drafts else None
        if last and last.verb in ("edit", "focus") and last.is_on(before) and not last.navigated:
            last.deeds.append(deed)
            last.after, last.text = after, last.text + typed
            picked_option = before.kind == "select" and deed.target and deed.target.activates
            last.verb = "edit" if is_change or picked_option else last.verb
        elif is_change or before.role == "radio":
            self.drafts.append(Draft("edit", [deed], after if before.role == "radio" else before, after, text=typed))
        elif deed.effects.wrote:
            self._drop(deed)
        else:
            self.drafts.append(Draft("focus", [deed], before, after))


def _had_effect(deed: RecordedAction) -> bool:
    return deed.effects.wrote or deed.effects.interruption is not None


def _is_miss(deed: RecordedAction, identity: ElementInfo) -> bool:
    """For a click or typed text outside any field."""
    is_stray_text = isinstance(deed.action, actions.Type) and deed.action.text != " "
    if is_stray_text or not identity.enabled:
        return True
    if identity.kind != "other" or _had_effect(deed):
        return False
    if identity.clickable:
        return not (identity.name or identity.id)
    return not (deed.aftermath.changed and identity.name)


def _names(action: actions.KeyPress) -> tuple[str, ...]:
    return tuple(key.name for key in parse_keys(action.keys))


def _edits(deed: RecordedAction, identity: ElementInfo, key: str, *, is_shortcut: bool) -> bool:
    """Whether a key only changes the focused field's value."""
    if identity.kind not in FIELDS or key == "Escape" or (is_shortcut and key not in _EDITING):
        return False
    if key == "Enter":
        takes_it = identity.kind == "select" or (identity.kind == "text" and not identity.input)
        return takes_it and not _had_effect(deed)
    picks_from_list = key in ("ArrowDown", "ArrowUp") and identity.input in ("text", "search")
    is_function_key = len(key) > 1 and key[0] == "F"
    return not (picks_from_list or is_function_key or deed.effects.interruption)
