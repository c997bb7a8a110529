"""What a row has entered into a form, and whether the form still holds it."""

import asyncio
import re
from dataclasses import dataclass
from decimal import Decimal

from handrail.rpa.rows.outcomes import StepFailed
from handrail.rpa.script.parsing import letters, read_date, read_number
from handrail_drivers.elements import ElementInfo, Locator
from handrail_drivers.finding import Control, Finder

_WHOLE_NUMBER = re.compile(r"-?[1-9]\d*")


@dataclass
class Entry:
    locator: Locator
    control: Control
    value: str | bool
    kind: str = "text"
    """`number`, `date` or `masked` if the field may write the value its own way."""

    def holds(self, now: ElementInfo) -> bool:
        if isinstance(self.value, bool):
            return now.checked == self.value
        wanted, found = self.value.strip(), now.value.strip()
        if wanted == found:
            return True
        if self.kind == "number" or (self.kind == "text" and _WHOLE_NUMBER.fullmatch(wanted) and found[:1] != "0"):
            return _same_number(wanted, found)
        if self.kind == "date":
            return len(dates := {*read_date(wanted).values()}) == 1 and dates == {*read_date(found).values()}
        return self.kind == "masked" and letters(wanted) == letters(found)

    def check(self, now: ElementInfo | None) -> None:
        if now is None:
            raise StepFailed(f"{self.locator} has left the page since it was set.")
        if not self.holds(now):
            if isinstance(self.value, bool):
                raise StepFailed(
                    f"{self.locator} is {'checked' if now.checked else 'not checked'}, and should not be so."
                )
            if now.input == "password":
                raise StepFailed(f"{self.locator} does not hold what was typed.")
            raise StepFailed(f"{self.locator} holds {now.value[:200]!r} instead of {self.value[:200]!r}.")

    async def namesakes(self, finder: Finder) -> list[Control]:
        return await finder.find(self.locator, (self.control.identity.kind,))


class Form:
    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self.entries: list[Entry] = []

    def add(self, entry: Entry) -> None:
        self.entries = [*(other for other in self.entries if other.locator != entry.locator), entry]

    async def read(self, entry: Entry) -> ElementInfo | None:
        if now := await entry.control.read():
            return now
        found = await entry.namesakes(self._finder)  # a framework may have put a new element in its place
        if len(found) != 1:
            return None
        entry.control = found[0]
        return found[0].identity

    async def read_back(self) -> None:
        for entry, now in await self._states():
            entry.check(now or await self.read(entry))

    async def forget_taken(self) -> None:
        """What a step took out of the form, as an Add line button does, has gone where it was meant to."""
        self.entries = [entry for entry, now in await self._states() if now and (now.value or entry.holds(now))]

    async def _states(self) -> list[tuple[Entry, ElementInfo | None]]:
        states = await asyncio.gather(*(entry.control.read() for entry in self.entries))
        return list(zip(self.entries, states, strict=True))


def _same_number(wanted: str, found: str) -> bool:
    """Only under the decimal mark that we wrote: a field that turns 1.5 into 1,5 or 15 may mean another number."""
    ours, theirs = read_number(wanted), read_number(found)
    agree = [Decimal(ours[mark]) == Decimal(theirs[mark]) for mark in ours.keys() & theirs.keys()]
    return any(agree) if len(set(ours.values())) == 1 else bool(agree) and all(agree)
