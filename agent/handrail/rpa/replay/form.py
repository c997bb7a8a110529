"""What a row has entered into a form, and whether the form still holds it."""

import asyncio
import contextlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from handrail.rpa.rows.outcomes import StepFailed
from handrail.rpa.script.matching import is_same_number
from handrail.rpa.script.parsing import letters, read_date
from handrail_drivers.elements import ElementInfo, Locator
from handrail_drivers.finding import Control, Finder
from handrail_drivers.notes import quote

CONSTANT = ""
"""Stands among the variables for any value that is the same in each row."""
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


@dataclass
class Entry:
    """One control, and what it must hold."""

    locator: Locator
    control: Control
    value: str | bool | tuple[str, ...]
    """A text, a toggle's state, or what a scripted list showed once its options were chosen."""
    kind: str = "text"
    """`number`, `date` or `masked` if the field may write the value its own way."""
    variables: Collection[str] = ()
    state: ElementInfo | None = None
    """The control just after it was set."""

    def holds(self, now: ElementInfo) -> bool:
        if isinstance(self.value, bool):
            return now.checked == self.value
        if isinstance(self.value, tuple):
            return set(self.value) <= set(now.shown)
        wanted, found = self.value.strip(), now.value.strip()
        if wanted == found or (not now.input and wanted.split() == found.split()):  # an editor spaces its paragraphs
            return True
        if now.segments and _digits(now.segments) in (_digits([wanted]), _digits(re.split(r"\W", wanted))):
            return True
        if not wanted:  # An empty mask or segment shows its pattern.
            return (self.kind in ("masked", "date") or bool(now.segments)) and not re.search(r"\d", found)
        is_number = self.kind == "number" or (_NUMBER.fullmatch(wanted) and not re.match(r"0\d", found))
        if is_number and is_same_number(wanted, re.sub(r"^[^\d(−.,-]+|[^\d).,-]+$", "", found)):
            return True
        if self.kind == "date" and len(dates := {*read_date(wanted).values()}) == 1 and read_date(found):
            return dates <= {*read_date(found).values()}
        return self.kind in ("masked", "date") and letters(wanted).casefold() == letters(found).casefold()

    def check(self, now: ElementInfo | None) -> None:
        if now is None:
            raise StepFailed(f"{self.locator} has left the page since it was set.")
        if self.holds(now):
            return
        if isinstance(self.value, bool):
            state, wanted = ("checked", "no") if now.checked else ("not checked", "yes")
            raise StepFailed(f"The checkbox {self.locator} is {state}, but the row says {wanted}.")
        if now.input == "password":
            raise StepFailed(f"{self.locator} does not hold what was typed.")
        is_list = isinstance(self.value, tuple)
        found, wanted = (", ".join(now.shown), ", ".join(self.value)) if is_list else (now.value, str(self.value))
        raise StepFailed(f"{self.locator} holds {quote(found, 200)} instead of {quote(wanted, 200)}.")


def _digits(parts: Collection[str]) -> str:
    return "".join(map(letters, parts))


@dataclass
class Form:
    """The entries that no save has taken yet, and what the whole row has set so far."""

    finder: Finder
    entries: list[Entry] = field(default_factory=list)
    entered: list[ElementInfo] = field(default_factory=list)
    """The fields of the form that was filled last, as each was left."""
    is_left: bool = False
    """Whether the next field is of another form."""
    variables: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    """The variables whose control held something else before."""
    codes: dict[str, list[str]] = field(default_factory=dict)
    """For each variable, the `value` attributes of the options that were chosen for it."""
    texts: list[str] = field(default_factory=list)
    """What the controls have shown."""

    @contextlib.contextmanager
    def setting(self, entry: Entry) -> Iterator[None]:
        """The block sets a control, and leaves in the entry what it then shows. That must be the entry's value."""
        before, names = entry.control.identity, {*entry.variables} or {CONSTANT}
        fresh = names - self.changed
        self.variables.update(entry.variables)
        self.changed |= names  # ahead of time, since the control may save at once
        if self.is_left:
            self.entered, self.is_left = [], False
        yield
        if not (now := entry.state):  # It has sent its form, or has closed with its popup.
            return
        entry.check(now)
        self.entries = [*(other for other in self.entries if other.locator != entry.locator), entry]
        self.entered.append(now)
        if (before.shown, before.checked) == (now.shown, now.checked):
            self.changed -= fresh
        if now.input != "password":
            self.texts += [*now.shown, *now.code.split("\n")]

    async def read(self, entry: Entry) -> ElementInfo | None:
        if now := await entry.control.read():
            return now
        # A framework may have put a new element in its place.
        found = await self.finder.find(entry.locator, (entry.control.identity.kind,))
        if len(found) != 1:
            return None
        entry.control = found[0]
        return found[0].identity

    async def read_back(self, checked_later: Collection[str] = ()) -> None:
        """Raise `StepFailed` unless each control still holds its value, or a held save will show that it does."""
        for entry, now in await self._states():
            state = now or await self.read(entry)
            is_covered = bool(entry.variables) and set(entry.variables) <= set(checked_later)
            if not (is_covered and (state is None or entry.kind != "text" or state.is_editor)):
                entry.check(state)

    async def forget_taken(self) -> None:
        """What a step took out of the form, as an Add line button does, has gone where it was meant to."""
        states = await self._states()
        self.entries = [entry for entry, now in states if now and (now.shown or entry.holds(now))]

    async def _states(self) -> list[tuple[Entry, ElementInfo | None]]:
        states = await asyncio.gather(*(entry.control.read() for entry in self.entries))
        return list(zip(self.entries, states, strict=True))
