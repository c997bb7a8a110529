"""Finds a step's one target on the page, or says why there is none."""

import difflib
import time
from collections.abc import Iterable, Mapping

from handrail.rpa.replay.guard import SaveGuard
from handrail.rpa.replay.hands import PageHands
from handrail.rpa.replay.player import ReplayContext, tries
from handrail.rpa.replay.watch import GRACE_SECONDS, Watch
from handrail.rpa.rows.outcomes import NoMatch, Obstructed, StepFailed
from handrail.rpa.script import steps, templates
from handrail_drivers.elements import ANY_NUMBER, ANY_TEXT, Kind, Locator, with_stars
from handrail_drivers.finding import Control, Finder
from handrail_drivers.notes import quote

MOST_SCROLLS = 500
MOST_PAGES = 50
_KINDS: dict[str, tuple[Kind, ...]] = {
    "fill": ("text",),
    "select": ("select", "choice", "text", "other"),
    "check": ("toggle",),
    "press": ("text", "select", "choice", "other"),
    "upload": ("file", "other"),
}
_TEXT_PARTS = ("role", "name", "id", "code", "column", "within", "key_column")


def kinds_for(step: steps.Step) -> tuple[Kind, ...]:
    """Return what a step's target may be, the likeliest first. None means anything."""
    if isinstance(step, steps.Fill) and step.calendar:
        return "text", "choice", "other"
    return _KINDS.get(step.verb, ())


def with_wildcards(template: str, values: Mapping[str, str]) -> str:
    """Return a template's text for a row, with the script's wildcards as a driver knows them."""
    return templates.render(
        template.replace(steps.WILDCARD, ANY_TEXT).replace(templates.ANY_NUMBER, ANY_NUMBER), values
    )


def nearest(wanted: str, known: Iterable[str]) -> str:
    """Return a sentence that names the texts most like the wanted one, or nothing if there are none."""
    sought = wanted.replace(ANY_TEXT, "").replace(ANY_NUMBER, "").casefold()

    def likeness(text: str) -> float:
        return (sought in text.casefold()) + difflib.SequenceMatcher(None, sought[:80], text[:80].casefold()).ratio()

    best = sorted(dict.fromkeys(filter(None, known)), key=likeness, reverse=True)[:3]
    return f" The nearest: {', '.join(quote(text, 80) for text in best)}." if best else ""


class Targets:
    def __init__(
        self,
        context: ReplayContext,
        values: Mapping[str, str],
        finder: Finder,
        watch: Watch,
        hands: PageHands,
        guard: SaveGuard,
    ) -> None:
        self._timeout = context.timeout
        self._values = values
        self._finder = finder
        self._watch = watch
        self._hands = hands
        self._guard = guard
        self._began = time.time()

    def locator(self, place: steps.Selector) -> Locator:
        parts = {name: with_wildcards(getattr(place, name), self._values) for name in _TEXT_PARTS}
        # A value stays text in a selector: each of its characters is written as an escape.
        escaped = {name: "".join(f"\\{ord(letter):06x}" for letter in value) for name, value in self._values.items()}
        is_record = bool(templates.placeholders(place.within))
        return Locator(**parts, css=templates.render(place.css, escaped), nth=place.nth, is_record=is_record)

    def is_unnamed(self, place: steps.Selector) -> bool:
        """Return whether the row's value that names this target is empty."""
        named = [templates.placeholders(text) for text in place.texts()]
        return any(some and not any(self._values.get(found.name, "x").strip() for found in some) for some in named)

    async def matches(self, locator: Locator, kinds: tuple[Kind, ...] = ()) -> list[Control]:
        """Return the matches of the first of the kinds that has any. `other` stands for anything, plain text too."""
        for kind in kinds or ("other",):
            if found := await self._finder.find(locator, () if kind == "other" else (kind,)):
                return found
        if "other" in (kinds or ("other",)) and locator.name and not locator.role:
            return await self._finder.find(locator.model_copy(update={"role": "text"}))
        return []

    async def find(self, place: steps.Selector, kinds: tuple[Kind, ...] = ()) -> tuple[Locator, Control]:
        """Return the one match. A record that a quiet page lacks is missing at once; anything else gets the timeout."""
        if self.is_unnamed(place):
            raise StepFailed("The value that names its target is empty.")
        locator, is_of_row = self.locator(place), any(map(templates.placeholders, place.texts()))
        quiet_since, has_searched = time.monotonic(), False
        async for is_last in tries(self._timeout):
            found = await self.matches(locator, kinds)
            if not found and not has_searched and not (await self._finder.network.unfinished(self._began)).loading:
                found, has_searched = await self._bring_out(locator, kinds, is_of_row=is_of_row), True
            if len(found) == 1 and found[0].identity.enabled:
                return locator, found[0]
            await self._watch.stop_if_refused(is_lost=True)
            await self._watch.stop_if_obstructed()
            unfinished = await self._finder.network.unfinished(self._began)
            quiet_since = time.monotonic() if unfinished.waiting else quiet_since
            is_settled = time.monotonic() - quiet_since > GRACE_SECONDS
            if is_last or len(found) > 1 or (is_settled and (is_of_row or bool(found))):
                break
        raise await self._why_not(locator, kinds, found)

    async def _bring_out(self, locator: Locator, kinds: tuple[Kind, ...], *, is_of_row: bool) -> list[Control]:
        """Some controls show only under the pointer, and a record may be out of view or on a later page."""
        hiding = await self._finder.find_hiding(locator, () if "other" in kinds else kinds)
        if hiding and await self._hands.hover(hiding) and (found := await self.matches(locator, kinds)):
            return found
        for _ in range(MOST_PAGES if is_of_row else 0):
            if found := await self._scroll_to(locator, kinds):
                return found
            if self._watch.is_open or not (pager := await self._finder.next_page()):
                break
            before = (await self._finder.read()).lines
            self._guard.begin(steps.Click(click=steps.Selector(name="next page"), commit=False))
            await self._hands.click(pager)
            if (found := await self.matches(locator, kinds)) or (await self._finder.read()).lines == before:
                return found
        return []

    async def _scroll_to(self, locator: Locator, kinds: tuple[Kind, ...]) -> list[Control]:
        """A long list may draw only the rows in view."""
        for scrolls in range(MOST_SCROLLS):
            if await self._finder.scroll_records(from_top=not scrolls):
                await self._hands.settle(for_pointer=True)
                if found := await self.matches(locator, kinds):
                    return found
            elif scrolls:
                break
        return []

    async def _why_not(self, locator: Locator, kinds: tuple[Kind, ...], found: list[Control]) -> StepFailed:
        if len(found) > 1:
            return NoMatch(f"{locator} matches more than one control. Add `within`, `nth` or `css` to the target.")
        page = await self._finder.read()
        if found:
            return Disabled(f"{locator} is disabled.", " ".join((*page.errors, *page.invalid))[:400])
        near = nearest(locator.within or locator.name or locator.id, await self._finder.names_like(locator, kinds))
        if page.modal:
            return Obstructed(f"{locator} is not on the page, where the dialog {quote(page.modal)} is open.{near}")
        return NoMatch(with_stars(f"{locator} is not on the page.{near}"))


class Disabled(StepFailed):
    """The target is there, and cannot be used. `objection` is what the page marks as wrong, if anything."""

    def __init__(self, message: str, objection: str) -> None:
        super().__init__(f"{message} The application said: {quote(objection, 400)}" if objection else message)
        self.objection = objection
