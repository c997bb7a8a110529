"""Names a browser's targets and addresses. It takes the plainest tried locator that holds no data."""

import posixpath
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit, urlunsplit

from handrail.rpa.compiler import wording
from handrail.rpa.compiler.binding import Binder, holds, is_everyday, is_proper_name, is_slight
from handrail.rpa.compiler.drafts import Draft, last_state
from handrail.rpa.compiler.records import key_pattern
from handrail.rpa.script import steps
from handrail.rpa.script.templates import escape, placeholders
from handrail_drivers.browser.session.addresses import origin_of
from handrail_drivers.elements import ANY_NUMBER, FIELD_KINDS, ElementInfo, Locator, RecordText, with_stars

_CHOICES = ("option", "radio", "menuitemradio")
_GENERATED = re.compile(r"\d\d|^\W|^_|[:«]|[-_a-z]\d+($|[-_])|^[a-z]+_[0-9a-f]{6}")


@dataclass(frozen=True)
class _Entry:
    """A draft that typed or chose a variable's whole value."""

    variable: str
    place: int
    is_choice: bool


class Namer:
    def __init__(self, binder: Binder, drafts: list[Draft]) -> None:
        self._binder = binder
        self._drafts = drafts
        self._entries = [entry for place, draft in enumerate(drafts) if (entry := _entry(binder, draft, place))]
        entered = {entry.variable for entry in self._entries}
        self.for_addresses = binder.ignoring([name for name in entered if is_everyday(binder.variables[name])])
        """A status of "new" is not why the form is at /orders/new."""

    def address(self, url: str, start_url: str) -> str:
        """Return the address relative to the start URL where it can be, so that --url moves the whole script."""
        parts, binder = urlsplit(url), self.for_addresses
        if origin_of(url) == origin_of(start_url):
            base, path = "", _relative(parts.path, urlsplit(start_url).path)
        else:
            base, path = f"{parts.scheme}://{parts.netloc}", parts.path
        rest = urlunsplit(("", "", path, parts.query, parts.fragment))
        spelled = unquote(rest.replace("+", " "))
        return base + (binder.within(spelled, in_url=True) if binder.mentions(spelled) else escape(rest))

    def place(self, draft: Draft, identity: ElementInfo) -> steps.Selector:
        """Return the target for a draft's control. If nothing will find it again, that is noted as a problem."""
        binder = self._binder_for(draft, identity)
        found = self._by_own_value(binder, identity) or self._by_record(binder, draft, identity)
        if found := found or self._by_itself(binder, draft, identity):
            return found
        self._binder.note("Nothing that was tried finds its target again. Give the target a `css`, `within` or `nth`.")
        return steps.Selector(role=identity.role, name=escape(identity.name) or "?")

    def _by_own_value(self, binder: Binder, identity: ElementInfo) -> steps.Selector | None:
        """A link, an option or a radio button whose own text is the row's value."""
        if identity.kind in FIELD_KINDS or not binder.mentions(identity.name):
            return None
        if identity.kind == "toggle":
            name = binder.entered(identity.name, loosely=True) if binder.name_of(identity.name) else ""
            # Another row's choice may have a namesake in another group.
            group = identity.id if identity.input == "radio" and not _GENERATED.search(identity.id) else ""
            return steps.Selector(name=name or key_pattern(identity.name, binder), id=group)
        is_key = binder.name_of(identity.name)
        has_key_apart = any(binder.name_of(piece.text) for piece in identity.record)
        is_unique = any(
            way.name == identity.name and way == Locator(role=way.role, name=way.name) for way in identity.tried
        )
        is_in_column = any(piece.column and piece.text == identity.name for piece in identity.record)
        if identity.tried_in_record and ((has_key_apart and not is_key) or not is_unique or (is_key and is_in_column)):
            return None
        self._note_details(identity)
        piece = next((piece for piece in identity.pieces if binder.name_of(piece)), "")
        if piece and not is_key:
            return steps.Selector(role="text", name=binder.named(piece))
        return steps.Selector(role=identity.role, name=key_pattern(identity.name, binder))

    def _by_record(self, binder: Binder, draft: Draft, identity: ElementInfo) -> steps.Selector | None:
        """A control in the row, the item or the card that shows the row's key."""
        follows_search = self._follows_a_search(draft)
        is_picked = identity.in_row or identity.twins or follows_search
        is_labelled_field = (
            identity.kind in FIELD_KINDS and not identity.twins and any(way.name for way in identity.tried)
        )
        is_of_a_form = identity.submits and not identity.twins and not identity.in_row
        if not is_picked or is_labelled_field or is_of_a_form:
            return None
        key = self._key_of(binder, draft, identity)
        if not key and not (follows_search and identity.in_row and identity.kind != "other"):
            return None
        self._note_details(identity)
        within = key_pattern(key.text, binder) if key else ""
        if way := self._way_in_record(binder, identity):
            place = _selector(way, binder)
            is_named = place.name or place.code or place.css or place.id
            if not (within or is_named):
                return None
            return place.model_copy(update={"within": within, "key_column": escape(key.column) if key else ""})
        if within and identity.kind != "other":  # It must not be found without its key, however alone it was.
            return steps.Selector(role=identity.role, name=escape(identity.name), within=within)
        return steps.Selector(role="text", name=within) if within else None

    def _key_of(self, binder: Binder, draft: Draft, identity: ElementInfo) -> RecordText | None:
        """What was searched for is likelier the key than a value that is entered later."""
        here = self._drafts.index(draft)
        sought = {entry.variable for entry in self._entries if entry.place < here}
        set_later = {entry.variable for entry in self._entries if entry.place >= here} - sought
        texts = [piece for piece in identity.record if not wording.praises(piece.text, binder.variables.values())]
        whole = [(name, piece) for piece in texts if (name := binder.name_of(piece.text))]
        if whole := [(name, piece) for name, piece in whole if name not in set_later]:
            return max(whole, key=lambda pair: (pair[0] in sought, len(pair[1].text)))[1]
        keys = binder.ignoring(set_later)
        return min((piece for piece in texts if keys.mentions(piece.text)), key=lambda one: len(one.text), default=None)

    def _way_in_record(self, binder: Binder, identity: ElementInfo) -> Locator | None:
        """A button's name says what it does, and so does a link's address. A cell's or a link's text may be data."""

        def rank(way: Locator) -> int:
            if way.name:
                is_own = identity.twins or binder.mentions(way.name) or identity.role not in ("link", "text")
                is_data = is_proper_name(way.name) or bool(re.search(r"[\d@]", way.name)) or identity.role == "text"
                return (
                    0
                    if is_own and (binder.mentions(way.name) or not is_data or identity.kind != "other")
                    else 9
                    if is_data
                    else 3
                )
            if way.code:
                return 1
            return 2 if way.column else 4 if way.role else 7 if way.id and _GENERATED.search(way.id) else 5

        usable = [
            way
            for way in identity.tried_in_record
            if rank(way) < 9 and not (way.css and identity.role == "text" and not identity.clickable)
        ]
        return min(usable, key=rank, default=None)

    def _by_itself(self, binder: Binder, draft: Draft, identity: ElementInfo) -> steps.Selector | None:
        after = last_state(identity, [draft]) if draft.is_entry else None
        is_opener = draft.verb == "choose" and identity.kind in ("press", "other") and after is not None
        own_value = set(identity.shown) if draft.is_entry else set()

        def is_steady(way: Locator) -> bool:
            # It may be called by what it shows, and another record's may show something else.
            for text in filter(None, (way.name, way.within)):
                is_caption = after is not None and text in after.shown
                is_shown = any(holds(text, value) for value in own_value) or (is_opener and text in identity.names)
                if is_shown and not is_caption and not (after and text in after.names and identity.kind != "choice"):
                    return False
            is_of_record = any(
                holds(text, detail) for text in (way.name, way.within) for detail in self._binder.details
            )
            return not is_of_record and not (way.code and identity.href and re.search(r"\d", way.code))

        ways = sorted(
            filter(is_steady, identity.tried), key=lambda way: (way.name not in own_value, _rank(way, identity))
        )
        # What repeats a text of the picked record may still be the page's own word, and no better way is left.
        ways = ways or [way for way in identity.tried if way.name and not re.search(r"\d", way.name)]
        if not ways:
            return None
        is_label = identity.kind in FIELD_KINDS and ways[0].name and not ways[0].within  # It only reads like a value.
        place = _selector(ways[0], binder.ignoring(binder.variables) if is_label else binder)
        needs_role = draft.verb == "click" and not place.role and place.name
        return place.model_copy(update={"role": identity.role}) if needs_role else place

    def _follows_a_search(self, draft: Draft) -> bool:
        """One value was typed and perhaps sent, and this click comes next. A lone result may be a near match."""
        here = self._drafts.index(draft)
        typed = [entry.place for entry in self._entries if entry.place < here and not entry.is_choice]
        between = [other for other in self._drafts[typed[0] + 1 : here] if other.verb != "hover"] if typed else []
        return draft.verb in ("click", "hover") and len(typed) == 1 and len(between) <= 1

    def _note_details(self, identity: ElementInfo) -> None:
        """What a picked record shows beside the row's values differs for other rows."""
        beside = re.split(r"[()\[\]<>·|–—]| - ", identity.name) if self._binder.mentions(identity.name) else ()
        texts = map(str.strip, (*(piece.text for piece in identity.record), *beside))
        self._binder.details.update(
            text
            for text in texts
            if not (
                is_slight(text) or is_everyday(text.split()[0]) or wording.praises(text) or self._binder.mentions(text)
            )
            and (text != identity.name or identity.role != "button")  # A dialog may well repeat a button's name.
            and (is_proper_name(text) or re.search(r"[\d@]", text))
        )

    def _binder_for(self, draft: Draft, identity: ElementInfo) -> Binder:
        """Leave out the variables that were entered elsewhere, and that the target can resemble only by chance."""
        here, variables = self._drafts.index(draft), self._binder.variables
        own = self._binder.name_of(identity.name)
        is_last_click = not any(
            one.verb == "click" and one.before and one.before.name == identity.name for one in self._drafts[here + 1 :]
        )
        chance = {
            name for name, value in variables.items() if is_everyday(value) and not (name == own and is_last_click)
        }
        sought = {entry.variable for entry in self._entries if entry.place < here and not entry.is_choice}
        for entry in self._entries:
            value, is_in_label = (
                variables[entry.variable],
                identity.kind in FIELD_KINDS and entry.variable not in sought,
            )
            if is_everyday(value) or is_in_label or (is_slight(value) and entry.variable not in sought):
                chance.add(entry.variable)
        if identity.role in (*_CHOICES, "checkbox"):
            chance -= {self._binder.name_of(identity.name)}
        return self._binder.ignoring(chance)


def _rank(way: Locator, identity: ElementInfo) -> int:
    """The lower, the plainer. An id that looks generated comes after a count, since it may differ at each load."""
    if way.nth is not None:
        return 7 if way.name else 9
    if way.within:
        return 7 if not (way.name or identity.in_row) else 4 if re.search(r"\d", way.within) or not way.name else 2
    if way.name:
        is_number_data = re.search(r"\d", way.name) and identity.kind not in (*FIELD_KINDS, "toggle")
        return 1 if is_number_data or (way.name != identity.name and ANY_NUMBER not in way.name) else 0
    if way.id:
        return 8 if _GENERATED.search(way.id) else 3
    return 5 if way.code else 6


def _selector(way: Locator, binder: Binder) -> steps.Selector:
    parts: dict[str, Any] = {
        name: with_stars(binder.within(getattr(way, name))) for name in ("name", "id", "code", "within")
    }
    if binder.name_of(way.name):
        parts["name"] = binder.named(way.name)
    parts |= {"role": way.role, "css": escape(way.css), "column": escape(way.column), "nth": way.nth}
    return steps.Selector.model_construct(**parts)  # It may still lack its `within`.


def _entry(binder: Binder, draft: Draft, place: int) -> _Entry | None:
    control = draft.after or draft.before
    if draft.verb == "choose":
        texts = [*(pick.name for pick in draft.picks), *(draft.after.shown if draft.after else ())]
    elif control and control.role in _CHOICES:
        texts = [control.name]
    else:
        texts = [control.value] if control and draft.verb == "edit" else []
    variable = next(filter(None, map(binder.name_of, texts)), None)
    is_choice = draft.verb == "choose" or (control is not None and control.kind != "text")
    return _Entry(variable, place, is_choice) if variable else None


def names_a_variable(place: steps.Selector | None) -> set[str]:
    """Return the variables by which a target is chosen."""
    return {found.name for text in place.texts() for found in placeholders(text)} if place else set()


def _relative(path: str, start_path: str) -> str:
    relative = posixpath.relpath(path or "/", posixpath.dirname(start_path) or "/")
    relative += "/" if path.endswith("/") else ""
    looks_like_a_scheme = ":" in relative.partition("/")[0]
    return f"./{relative}" if looks_like_a_scheme else relative
