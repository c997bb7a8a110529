"""Finds which field of a recorded request carries which variable."""

import re
from dataclasses import dataclass

from handrail.rpa.compiler.binding import Binder, is_everyday, is_slight
from handrail.rpa.compiler.drafts import Draft
from handrail.rpa.compiler.value_formats import spellings_of
from handrail.rpa.script import steps
from handrail.rpa.script.matching import carries, is_same
from handrail.rpa.script.parsing import letters, read_boolean, read_number
from handrail.rpa.script.templates import Placeholder, items_of, placeholders
from handrail.safety.request_filter import HIDDEN
from handrail_drivers.elements import ElementInfo
from handrail_drivers.requests import Request

_ECHO = re.compile(r"^[qs]$|search|filter|return|redirect|referr?er|back_?url|^next$", re.IGNORECASE)
"""A field that repeats a search, to lead back to it. It says nothing of which record is saved."""


@dataclass(frozen=True)
class _Source:
    """A variable, and the step and the control that it went into, if any."""

    name: str
    step: steps.Acting | None = None
    control: ElementInfo | None = None

    def is_called(self, field: str) -> bool:
        """Return whether a field's name is that of the control or of the variable."""
        last = letters(re.split(r"[.\[]", field.removesuffix("[]"))[-1]).casefold()
        names = [self.name, *((self.control.id, self.control.name) if self.control else ())]
        return any(
            name == field or (last and letters(name).casefold() in (last, last.removesuffix("id"))) for name in names
        )


class Payloads:
    def __init__(self, binder: Binder, drafts: list[Draft]) -> None:
        self._binder = binder
        self._sources = {name: _Source(name) for name in binder.kinds}
        for draft in drafts:
            for name in draft.step.variables & self._sources.keys() if isinstance(draft.step, steps.Setting) else ():
                self._sources[name] = _Source(name, draft.step, draft.after)

    def variables_in(self, request: Request) -> set[str]:
        """Return the variables that a request carries, in its fields or its address."""
        carried = {
            found.name
            for template in self.fields_of(request, with_echoes=True).values()
            for found in placeholders(template)
        }
        segments = filter(None, map(self._binder.name_of, request.url.split("/")[3:]))
        return carried | {name for name in segments if not is_everyday(self._binder.variables[name])}

    def fields_of(self, request: Request, *, with_echoes: bool = False) -> dict[str, str]:
        """Return a template for one field of each variable that the request carries."""
        sent: dict[str, list[str]] = {}
        for name, value in request.fields:
            if with_echoes or not _ECHO.search(name):
                sent.setdefault(name, []).append(value)
        fields: dict[str, str] = {}
        for source in self._sources.values():
            if (
                found := self._list_field(source, sent)
                or self._whole_field(source, sent)
                or self._part_of(source, sent)
            ):
                name, template = found
                if name not in fields:
                    fields[name] = template
                elif fields[name].startswith("*") and template.startswith("*"):
                    fields[name] += template[1:]
        return fields | self._numbers_beside(fields, sent)

    def _numbers_beside(self, fields: dict[str, str], sent: dict[str, list[str]]) -> dict[str, str]:
        """A number could be in a longer text by chance, but hardly in one that holds the row's other values."""
        bound = {found.name for template in fields.values() for found in placeholders(template)}
        longer = {name: template for name, template in fields.items() if template.startswith("*")}
        for source in self._sources.values():
            value = self._binder.variables[source.name]
            if isinstance(source.step, steps.Fill) and source.name not in bound and read_number(value):
                for name in [name for name in longer if _has_part(sent[name], value)][:1]:
                    longer[name] += f"{Placeholder(source.name)}*"
        return longer

    def _whole_field(self, source: _Source, sent: dict[str, list[str]]) -> tuple[str, str] | None:
        """A short value, a flag or an option's code may be in any field by chance, so there the name must agree."""
        value, kind, plain = (
            self._binder.variables[source.name],
            self._binder.kinds[source.name],
            Placeholder(source.name),
        )
        named = [field for field in sent if source.is_called(field)]
        if kind == "boolean":
            is_set = bool(read_boolean(value))
            flags = [field for field in named if any(read_boolean(one) is not False for one in sent[field]) == is_set]
            return (flags[0], str(plain)) if flags else None
        control = source.control
        if control and (control.kind == "select" or control.role == "radio") and control.code:
            coded = [field for field in named if control.code.split("\n")[0] in sent[field]]
            if coded:
                return coded[0], str(plain)
        found = [
            (field, template) for field in sent for one in sent[field] if (template := self._template(source, one))
        ]
        by_name = [pair for pair in found if pair[0] in named]
        is_chancy = is_slight(value) or is_everyday(value)
        return next(iter(by_name or ([] if is_chancy and (len(found) > 1 or value in ("0", "1")) else found)), None)

    def _template(self, source: _Source, sent: str) -> str:
        value, kind = self._binder.variables[source.name], self._binder.kinds[source.name]
        if isinstance(source.step, steps.Select):  # A code that differs from its label only in case may differ more.
            return str(Placeholder(source.name)) if sent == value else ""
        if kind.startswith("date"):
            forms = [form for form in spellings_of(source.name, value) if form.text == sent and form.kind != "text"]
            return str(forms[0].placeholder) if forms and len({form.meaning for form in forms}) == 1 else ""
        if sent != HIDDEN and kind != "file" and sent and is_same(value, sent, kind):
            return str(Placeholder(source.name))
        typed = getattr(source.step, "text", "") or ""
        is_typed_so = typed and carries([sent], typed, self._binder.variables, kind) and not typed.startswith("*")
        return typed if is_typed_so and len(placeholders(typed)) == 1 else ""

    def _list_field(self, source: _Source, sent: dict[str, list[str]]) -> tuple[str, str] | None:
        if not (separator := getattr(source.step, "each", "")):
            return None
        template, items = (
            str(Placeholder(source.name, "list", separator)),
            items_of(self._binder.variables[source.name], separator),
        )
        merged: dict[str, list[str]] = {}
        for field, values in sent.items():
            merged.setdefault(re.sub(r"(?<=[.\[])\d+", "*", field), []).extend(values)
        fitting = (
            field for field, values in merged.items() if carries(values, template, self._binder.variables, "text")
        )
        return next(((field, template) for field in fitting if items), None)

    def _part_of(self, source: _Source, sent: dict[str, list[str]]) -> tuple[str, str] | None:
        """A typed value within a longer text, as in a query or in XML."""
        value = self._binder.variables[source.name]
        if not isinstance(source.step, steps.Fill) or self._binder.kinds[source.name] != "text":
            return None
        is_chancy = value.isdecimal() and len(value) < 6
        holding = (field for field, values in sent.items() if _has_part(values, value))
        return next(((field, f"*{Placeholder(source.name)}*") for field in holding if not is_chancy), None)


def _has_part(sent: list[str], value: str) -> bool:
    return any(f"{HIDDEN}{value}{HIDDEN}" in one for one in sent)
