"""Names a browser's targets and addresses so that they can be found again, for any row."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit, urlunsplit

from handrail.rpa.compiler.binding import Binder, is_everyday, is_proper_name, is_slight, without
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.script import steps, wording
from handrail.rpa.script.templates import escape, placeholders
from handrail_drivers.browser.session.addresses import origin_of
from handrail_drivers.elements import ElementInfo

_CHOICES = ("option", "radio", "menuitemradio")
_COUNT = re.compile(r"(?<=\w \()\d+(?=\)$)")
_DETAILS = re.compile(r"(\}\} ?(?:[(\[<·|,:–—]|- ))[^{}]*\w[^{}]*$")
_SEPARATOR = re.compile(r"[()\[\]<>·|–—]| - ")
_LEADING_DETAILS = re.compile(r"^[^{}]*?\w[^{}]*?( ?[(\[<·|–—] ?| - )(?=\{\{)")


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
        self._places = {id(draft): place for place, draft in enumerate(drafts)}
        self._entries = [entry for place, draft in enumerate(drafts) if (entry := _entry(binder, draft, place))]
        entered = {entry.variable for entry in self._entries}
        self.for_addresses = binder.ignoring([name for name in entered if is_everyday(binder.variables[name])])
        """A status of "new" is not why the form is at /orders/new."""

    def address(self, url: str, start_url: str) -> str:
        """Relative to the start URL where it can be, so that --url moves the whole script."""
        parts, binder = urlsplit(url), self.for_addresses
        if origin_of(url) == origin_of(start_url):
            base, path = "", _relative(parts.path, urlsplit(start_url).path)
        else:
            base, path = f"{parts.scheme}://{parts.netloc}", parts.path
        rest = urlunsplit(("", "", path, parts.query, parts.fragment))
        spelled = unquote(rest.replace("+", " "))
        return base + (binder.within(spelled, in_url=True) if binder.mentions(spelled) else escape(rest))

    def place(self, draft: Draft, identity: ElementInfo) -> steps.Selector:
        binder, is_field = self._binder_for(draft, identity), identity.kind in ("text", "select")
        if identity.card and self._follows_a_search(draft):
            lasting = tuple(text for text in identity.card if not wording.praises(text))  # as "Ada was added" is not
            identity = identity.model_copy(update={"row": lasting})
        record = _record(binder, identity)
        if record or (identity.role in ("link", "option") and binder.mentions(identity.name)):
            label = identity.name if identity.role == "button" else ""  # a dialog may well repeat it
            binder.details.update(text for text in self._details_of(identity) if text != label)
        if record and identity.role == "text" and not identity.clickable:  # any cell of a record's row opens it
            return steps.Selector(role="text", name=record)
        name = _name(binder, identity)
        role = identity.role if identity.kind in ("press", "other") or draft.verb == "click" else ""
        if record and (general := self._for_any_record(name, draft, identity)) != name:
            code = "" if general else _any_address_like(identity.href)
            return steps.Selector(role=identity.role, name=general, code=code, within=record)
        if record and not placeholders(name):
            return steps.Selector(role=role if name else identity.role, name=name, within=record)
        if name and not identity.twins:
            return steps.Selector(role=role, name=name)
        steady = next((text for text in identity.apart if not binder.mentions(text) and text != identity.name), "")
        id_is_surer = is_field and identity.id and re.search(r"\d", steady)
        if name and steady and not id_is_surer:
            return steps.Selector(role=role, name=name, within=escape(steady))
        if identity.id:
            return steps.Selector(role=role, name=name, id=binder.within(identity.id))
        why = f"it is one of {identity.twins + 1} alike named {identity.name!r}" if name else "it has no name or id"
        raise draft.deeds[0].refuse(f"its target cannot be found again, since {why}.")

    def _follows_a_search(self, draft: Draft) -> bool:
        """One value was typed and perhaps sent, and this click comes next. A lone result may be a near match."""
        here = self._places[id(draft)]
        typed = [entry.place for entry in self._entries if entry.place < here and not entry.is_choice]
        return draft.verb == "click" and len(typed) == 1 and here - typed[0] <= 2

    def _details_of(self, identity: ElementInfo) -> list[str]:
        """What a picked record shows beside the row's values."""
        beside = _SEPARATOR.split(identity.name) if self._binder.mentions(identity.name) else ()
        return [
            text
            for text in map(str.strip, (*identity.row, *beside))
            if not (is_slight(text) or is_everyday(text.split()[0]) or wording.praises(text))
            and not self._binder.mentions(text)
        ]

    def _for_any_record(self, name: str, draft: Draft, identity: ElementInfo) -> str:
        """A name such as "Edit Ada Lovelace", less the record's own data. Only a link may be left with none."""
        later = self._drafts[self._places[id(draft)] :]
        said = "\n".join(line for other in later for page in other.readings for line in page.lines)
        data = [text for text in self._details_of(identity) if _is_data(text, said) and not identity.twins]
        general = without(name, data, steps.WILDCARD)
        if general != steps.WILDCARD:
            return general
        return "" if identity.href and not draft.wrote else name

    def _binder_for(self, draft: Draft, identity: ElementInfo) -> Binder:
        """Leave out the variables that were entered elsewhere, and that the target can resemble only by chance."""
        here = self._places[id(draft)]
        chance = set()
        for entry in self._entries:
            value = self._binder.variables[entry.variable]
            was_searched_for = entry.place < here and not entry.is_choice
            is_in_label = identity.kind in ("text", "select") and (entry.is_choice or entry.place == here)
            if is_everyday(value) or is_in_label or (is_slight(value) and not was_searched_for):
                chance.add(entry.variable)
        if identity.role in (*_CHOICES, "checkbox"):
            chance -= {self._binder.name_of(identity.name)}
        return self._binder.ignoring(chance)


def _entry(binder: Binder, draft: Draft, place: int) -> _Entry | None:
    control = draft.after or draft.before
    if control and control.role in _CHOICES:
        text = control.name
    elif control and draft.verb == "edit":
        text = control.value
    else:
        return None
    variable = binder.name_of(text)
    return _Entry(variable, place, is_choice=control.kind != "text") if variable else None


def _name(binder: Binder, identity: ElementInfo) -> str:
    if identity.kind in ("text", "select") and binder.name_of(identity.name):
        return escape(identity.name)  # the label only happens to read like the value
    if identity.role == "radio" and binder.name_of(identity.name):
        return binder.entered(identity.name, loosely=True)
    name = binder.named(identity.name)
    if identity.role in ("option", "link", "text"):
        name = _without_details(name)
    return name if identity.twins or placeholders(name) else _COUNT.sub(steps.WILDCARD, name)


def _record(binder: Binder, identity: ElementInfo) -> str:
    """The text by which the target's row is this row's record. The longer a value, the less likely it is chance."""
    own = [text for text in identity.row if text in identity.apart] or identity.row
    for texts in (own, identity.row, identity.apart):
        if whole := [text for text in texts if binder.name_of(text)]:
            return binder.named(max(whole, key=len))
    is_of_a_form = identity.kind in ("text", "select") or (identity.submits and not identity.twins)
    mention = "" if is_of_a_form else next(filter(binder.mentions, own), "")
    return mention and re.sub(r"\d+(?![^{]*\}\})", steps.WILDCARD, _without_details(binder.named(mention)))


def _is_data(text: str, said_later: str) -> bool:
    """A code or an address, or a proper name that the record's own page repeats."""
    return (is_proper_name(text) and text in said_later) or bool(re.search(r"[\d@]", text))


def _any_address_like(href: str) -> str:
    """A link's path and query, for any record: `/customers/**/edit`."""
    parts = urlsplit(href)
    pieces = re.split(r"([/?&=])", urlunsplit(("", "", parts.path, parts.query, "")))
    varying = [place for place, piece in enumerate(pieces) if re.search(r"\d", piece)]
    general = "".join(steps.WILDCARD if place in varying else piece for place, piece in enumerate(pieces))
    return general if varying and parts.scheme in ("http", "https") else ""


def _without_details(name: str) -> str:
    """What stands beside a value, as in "Ada Lovelace (London)", differs for the next row."""
    return _LEADING_DETAILS.sub(rf"{steps.WILDCARD}\1", _DETAILS.sub(rf"\1{steps.WILDCARD}", name))


def _relative(path: str, start_path: str) -> str:
    relative = posixpath.relpath(path or "/", posixpath.dirname(start_path) or "/")
    relative += "/" if path.endswith("/") else ""
    looks_like_a_scheme = ":" in relative.partition("/")[0]
    return f"./{relative}" if looks_like_a_scheme else relative
