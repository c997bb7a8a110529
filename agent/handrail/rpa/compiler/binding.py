"""Finds the variables' values in what was typed or chosen, however they were written there."""

import copy
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from itertools import combinations, product
from typing import Self

from handrail.rpa.compiler.recording import Problem, RecordedAction
from handrail.rpa.compiler.value_formats import Spelling, spellings_of
from handrail.rpa.compiler.wording import praises
from handrail.rpa.script.model import VariableKind
from handrail.rpa.script.parsing import read_boolean, read_date, read_number
from handrail.rpa.script.templates import LETTER, Placeholder, escape, items_of

SHORT = 3
"""A value shorter than this turns up in other text by chance."""
SEPARATORS = (",", ";", "|", "\n", " ")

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
        self.problems: list[Problem] = []
        self.current: list[RecordedAction | None] = [None]
        """The action that is being made into a step. A list, so that views share it."""
        self._uses = Counter[str]()
        self._constants = re.sub(r"\{\{.*?\}\}", "\0", template).casefold()
        self._secrets = ["{{" + name + "}}" for name in secrets]
        self._spellings = [
            spelling for name, value in variables.items() if value.strip() for spelling in spellings_of(name, value)
        ]

    def ignoring(self, names: Collection[str]) -> Self:
        """A view that does not see these variables. What it traces counts here too."""
        view = copy.copy(self)
        view._spellings = [spelling for spelling in self._spellings if spelling.placeholder.name not in names]
        return view

    def note(self, problem: str, action: RecordedAction | None = None) -> None:
        """Note a problem with the draft. By default it is about the action that is being made into a step."""
        if (noted := Problem(problem, action or self.current[0])) not in self.problems:
            self.problems.append(noted)

    def check_distinct(self) -> None:
        for (one, first), (other, second) in combinations(self.variables.items(), 2):
            if first.strip() and first.strip().casefold() == second.strip().casefold():
                self.note(
                    f"The variables {one} and {other} share the value {first!r}, so they cannot be told apart. "
                    "Check which step has which, or record again with different values."
                )

    def check_traced(self) -> None:
        self.current[0] = None
        for name, value in self.variables.items():
            if name not in self.kinds:
                why = f"the run never typed or chose {value!r}" if value.strip() else "it was empty"
                self.note(f"Cannot trace the variable {name}: {why}. Add a step that uses it, or record again.")
        for name, uses in self._uses.items():
            value = self.variables[name]
            may_be_constant = is_slight(value) or is_everyday(value) or holds(self._constants, value.casefold())
            if uses > 1 and may_be_constant:
                self.note(
                    f"The value of {name}, {value!r}, was entered {uses} times, and may be a constant in one of those "
                    "places. Check each, or record again with another value."
                )

    @property
    def dates(self) -> dict[str, date]:
        """The variables that can only be one date."""
        read = {name: {*read_date(value).values()} for name, value in self.variables.items() if not value.isdecimal()}
        return {name: days.pop() for name, days in read.items() if len(days) == 1}

    @property
    def data_texts(self) -> list[str]:
        """The values and the record's details that are too particular to be a page's own words."""
        return [
            text for text in (*self.variables.values(), *self.details) if len(text) > SHORT and not is_everyday(text)
        ]

    def date_in(self, text: str) -> str | None:
        """Return the name of the date variable that is all of the text."""
        return name if (name := self.name_of(text)) in self.dates else None

    def list_of(self, items: Collection[str]) -> tuple[str, str] | None:
        """Return the variable that lists several of these items and nothing else, and its separator."""
        folded = {item.casefold() for item in items}
        for (name, value), separator in product(self.variables.items(), SEPARATORS):
            if len(listed := items_of(value.casefold(), separator)) > 1 and folded.issuperset(listed):
                return name, separator
        return None

    def is_in_a_list(self, text: str) -> bool:
        """Return whether a text is one of several items that a variable holds."""
        return self.is_item(text) and not self.name_of(text) and not any(self.name_of(word) for word in text.split())

    def is_item(self, text: str) -> bool:
        """Return whether a text is a variable's whole value, or one item of a list that a variable holds."""
        lists = product(self.variables.values(), SEPARATORS[:-1])  # The words of a name are no items.
        return any(text.casefold() in items_of(value.casefold(), separator) for value, separator in lists)

    def whole(self, text: str, *, loosely: bool = False) -> Spelling | None:
        """The variable that is all of the text. `loosely` ignores case and spacing, as for an option."""
        fold = (lambda some: " ".join(some.casefold().split())) if loosely else str.strip
        found = [spelling for spelling in self._spellings if fold(spelling.text) == fold(text)]
        return found[0] if found and text.strip() else None

    def name_of(self, text: str) -> str | None:
        """The name of the variable that is all of the text, in any case and spacing."""
        spelling = self.whole(text, loosely=True)
        return spelling.placeholder.name if spelling else None

    def entered(self, text: str, *, loosely: bool = False, as_number: bool = False) -> str:
        """The template for a text that was typed or chosen."""
        if spelling := self.whole(text, loosely=loosely):
            self._uses[spelling.placeholder.name] += 1
            self._refuse_ambiguous_date(text, spelling)
            return self.use(spelling, as_number=as_number)
        if self.is_constant(text):
            return text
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
                spelling = by_text[piece][0]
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

    def use_list(self, name: str) -> str:
        self.kinds[name] = "text"
        return str(Placeholder(name))

    def is_constant(self, text: str) -> bool:
        """Return whether the task asks for these very words."""
        return bool(text.strip()) and holds(self._constants, text.strip().casefold()) and "{{" not in text

    def flag_for(self, label: str, checked: bool, other_labels: Collection[str]) -> str | None:
        """Return the yes-or-no variable that a checkbox stands for: by its name or else as the only one left."""

        def is_named(name: str, text: str) -> bool:
            return bool({*re.findall(r"[^\W_]{3,}", text.casefold())} & {*re.findall(r"[^\W_]+", name.casefold())})

        fitting = [name for name, value in self.variables.items() if value.strip() and read_boolean(value) is checked]
        left = [
            name for name in fitting if name not in self.kinds and not any(is_named(name, one) for one in other_labels)
        ]
        chosen = [name for name in fitting if is_named(name, label)] or left
        return chosen[0] if len(chosen) == 1 else None

    def mentions(self, text: str) -> bool:
        return any(len(s.text) >= SHORT and holds(text, s.text) for s in self._spellings) or bool(self.whole(text))

    def _refuse_ambiguous_date(self, text: str, first: Spelling) -> None:
        meanings = {other.meaning for other in self._spellings if other.text == first.text and other.meaning}
        if first.meaning and len(meanings) > 1:
            self.note(
                f"{text!r} does not show whether the day or the month of {first.placeholder.name} comes first. "
                "Check the format, or record again with a day after the 12th."
            )

    def _refuse_fragment(self, text: str, template: str) -> None:
        """A piece of a value, such as a first name, would be the first row's for ever."""
        rest = [piece.strip().casefold() for piece in re.split(r"\{\{.*?\}\}", template)]
        rest = [piece for piece in rest if len(piece) >= SHORT]
        for name, value in self.variables.items():
            folded = value.casefold()
            is_part_of_value = any(holds(folded, piece) for piece in rest)
            is_glued_to_text = len(folded) > SHORT and any(folded in piece for piece in rest)
            if is_part_of_value or is_glued_to_text:
                self.note(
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


def holds(text: str, part: str) -> bool:
    return bool(re.search(_bounded(part), text))
