"""Finds the variables' values in what was typed or chosen, however they were written there."""

import copy
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import combinations
from typing import Self

from handrail.rpa.compiler.value_formats import Spelling, spellings_of
from handrail.rpa.script.model import VariableKind
from handrail.rpa.script.parsing import read_boolean, read_number
from handrail.rpa.script.templates import escape
from handrail.rpa.script.wording import LETTER, praises
from handrail_sandbox.errors import UsageError

SHORT = 3
"""A value shorter than this turns up in other text by chance."""

_EVERYDAY_WORDS = re.compile(
    r"yes|no|ok|on|off|new|open|closed?|add|edit|save|done|next|back|all|none|other|draft|active|order|home|view|send",
    re.IGNORECASE,
)


def is_everyday(value: str) -> bool:
    """Whether pages use the word for their own buttons, labels and addresses."""
    return bool(_EVERYDAY_WORDS.fullmatch(value.strip()))


def is_slight(value: str) -> bool:
    """Whether pages show the value by chance, as a count or a row's number."""
    return len(value.strip()) < SHORT


def is_proper_name(text: str) -> bool:
    words = text.split()
    return len(words) > 1 and all(word[0].isupper() for word in words) and not praises(text)


class Binder:
    def __init__(self, variables: Mapping[str, str], template: str = "", secrets: Collection[str] = ()) -> None:
        self.variables = dict(variables)
        self.kinds: dict[str, VariableKind] = {}
        """The variables that were traced."""
        self.details: set[str] = set()
        """What the page says of a record that was picked by a variable, such as its name. Other rows differ in it."""
        self._uses = Counter[str]()
        self._constants = re.sub(r"\{\{.*?\}\}", "\0", template).casefold()
        self._secrets = ["{{" + name + "}}" for name in secrets]
        self._spellings = [spelling for name, value in variables.items() for spelling in spellings_of(name, value)]

    def ignoring(self, names: Collection[str]) -> Self:
        """A view that does not see these variables. What it traces counts here too."""
        view = copy.copy(self)
        view._spellings = [spelling for spelling in self._spellings if spelling.placeholder.name not in names]
        return view

    def check_distinct(self) -> None:
        for name, value in self.variables.items():
            if not value.strip():
                raise UsageError(f"The variable {name} was empty, so it cannot be traced. Record again with a value.")
        for (one, first), (other, second) in combinations(self.variables.items(), 2):
            if first.strip().casefold() == second.strip().casefold():
                raise _shared(one, other, first)

    def check_traced(self) -> None:
        if lost := [name for name in self.variables if name not in self.kinds]:
            listed = ", ".join(f"{name} ({self.variables[name]!r})" for name in lost)
            raise UsageError(
                f"Cannot trace the variable {listed}: the run never typed or chose that value. Record again with "
                "a value that must be entered, and have the model type it rather than pick it from a calendar."
            )
        for name, uses in self._uses.items():
            value = self.variables[name]
            may_be_constant = is_slight(value) or is_everyday(value) or _holds(self._constants, value.casefold())
            if uses > 1 and may_be_constant:
                raise UsageError(
                    f"The value of {name}, {value!r}, was entered {uses} times, and may be a constant in one of those "
                    "places. Record again with another value."
                )

    def whole(self, text: str, *, loosely: bool = False) -> Spelling | None:
        """The variable that is all of the text. `loosely` ignores case and spacing, as for an option."""
        fold = (lambda some: " ".join(some.casefold().split())) if loosely else str.strip
        found = [spelling for spelling in self._spellings if fold(spelling.text) == fold(text)]
        return self._only(found) if found and text.strip() else None

    def name_of(self, text: str) -> str | None:
        """The name of the variable that is all of the text, in any case and spacing."""
        spelling = self.whole(text, loosely=True)
        return spelling.placeholder.name if spelling else None

    def entered(self, text: str, *, loosely: bool = False, as_number: bool = False) -> str:
        """The template for a text that was typed or chosen."""
        if spelling := self.whole(text, loosely=loosely):
            self._uses[spelling.placeholder.name] += 1
            return self.use(spelling, as_number=as_number)
        if text.strip() and _holds(self._constants, text.strip().casefold()) and "{{" not in text:
            return text  # the task asks for these very words
        template = self.within(text, shortest=1)
        self._refuse_fragment(text, template)
        return template

    def within(self, text: str, *, shortest: int = SHORT, in_url: bool = False) -> str:
        """The template for a text that may hold values among other words."""
        usable = [spelling for spelling in self._spellings if len(spelling.text) >= shortest]
        by_text: dict[str, list[Spelling]] = {}
        for spelling in usable:
            by_text.setdefault(spelling.text, []).append(spelling)
        choices = [*map(re.escape, self._secrets), *map(_bounded, sorted(by_text, key=len, reverse=True))]
        pieces = re.split(f"({'|'.join(choices)})", text) if choices else [text]
        for place, piece in enumerate(pieces):
            if place % 2 == 0:
                pieces[place] = escape(piece)
            elif piece not in self._secrets:
                spelling = self._only(by_text[piece])
                pieces[place] = self.use(spelling)
                if in_url and not spelling.placeholder.filter:
                    pieces[place] = str(spelling.placeholder._replace(filter="url"))
        return "".join(pieces)

    def named(self, text: str) -> str:
        """The template for the name of something that was clicked."""
        spelling = self.whole(text, loosely=True)
        return self.use(spelling) if spelling else self.within(text)

    def use(self, spelling: Spelling, *, as_number: bool = False) -> str:
        name, kind = spelling.placeholder.name, spelling.kind
        if as_number and kind == "text" and read_number(self.variables[name]):
            kind = "number"
        if self.kinds.get(name, "text") == "text":
            self.kinds[name] = kind
        return str(spelling.placeholder)

    def flag_for(self, label: str, checked: bool) -> str | None:
        """The yes-or-no variable that a checkbox stands for: by its name or, failing that, as the only candidate."""
        fitting = [name for name, value in self.variables.items() if read_boolean(value) is checked]
        words = set(re.findall(r"[^\W_]{3,}", label.casefold()))
        named = [name for name in fitting if words & set(re.findall(r"[^\W_]+", name.casefold()))]
        chosen = named or [name for name in fitting if name not in self.kinds]
        return chosen[0] if len(chosen) == 1 else None

    def mentions(self, text: str) -> bool:
        return any(len(s.text) >= SHORT and _holds(text, s.text) for s in self._spellings) or bool(self.whole(text))

    def _only(self, found: list[Spelling]) -> Spelling:
        first = found[0]
        for other in found:
            if other.placeholder.name != first.placeholder.name:
                raise _shared(first.placeholder.name, other.placeholder.name, first.text)
            if first.meaning and other.meaning and other.meaning != first.meaning:
                raise UsageError(
                    f"{first.text!r} does not show whether the day or the month of {first.placeholder.name} comes "
                    "first. Record again with a day after the 12th."
                )
        return first

    def _refuse_fragment(self, text: str, template: str) -> None:
        """A piece of a value, such as a first name, would be the first row's for ever."""
        rest = [piece.strip().casefold() for piece in re.split(r"\{\{.*?\}\}", template)]
        rest = [piece for piece in rest if len(piece) >= SHORT]
        for name, value in self.variables.items():
            folded = value.casefold()
            is_part_of_value = any(_holds(folded, piece) for piece in rest)
            is_glued_to_text = len(folded) > SHORT and any(folded in piece for piece in rest)
            if is_part_of_value or is_glued_to_text:
                raise UsageError(
                    f"The run entered {text!r}, which comes from the variable {name} in a way that cannot be repeated "
                    "for other rows. Record again with a variable for exactly that text."
                )


def without(text: str, parts: Iterable[str], wildcard: str) -> str:
    for part in sorted(parts, key=len, reverse=True):
        text = re.sub(_bounded(part), wildcard, text)
    return text


def _bounded(text: str) -> str:
    """Not as a part of a longer word or number."""
    return rf"(?<!{LETTER})(?<!\d[.,]){re.escape(text)}(?!{LETTER})(?![.,]\d)"


def _holds(text: str, part: str) -> bool:
    return bool(re.search(_bounded(part), text))


def _shared(one: str, other: str, value: str) -> UsageError:
    return UsageError(
        f"The variables {one} and {other} share the value {value!r}, so they cannot be told apart. "
        "Record again with different values."
    )
