"""One way to set each kind of control, whatever drew it. Each is judged by what the control then shows."""

import contextlib
import re
from datetime import date

from handrail.rpa.replay.form import Entry, Form
from handrail.rpa.replay.hands import PageHands
from handrail.rpa.replay.player import tries
from handrail.rpa.replay.targets import nearest
from handrail.rpa.rows.outcomes import StepFailed
from handrail.rpa.script import steps
from handrail.rpa.script.templates import EDGE
from handrail_drivers.elements import ElementInfo, Locator, with_stars
from handrail_drivers.finding import Control, Finder, NoSuchOptionError, Options
from handrail_drivers.notes import quote
from handrail_sandbox.errors import ActionError

OPTION_SECONDS = 1
MOST_SCROLLS = 500
MOST_TURNS = 300
MOST_TAGS = 100
SHORT_SEARCH = 3


class Widgets:
    def __init__(self, hands: PageHands, finder: Finder, form: Form) -> None:
        self._hands = hands
        self._finder = finder
        self._form = form

    async def set_text(self, entry: Entry, text: str, *, append: bool) -> ElementInfo | None:
        """Type a text, and return the control as it is then."""
        control = entry.control
        if not text and (append or entry.holds(control.identity)):
            return control.identity
        # A mask may need every character as a key, and the boxes of a date pass the focus on as they fill.
        is_spread = bool(control.identity.segments) and entry.kind != "text"
        for key_by_key in (True,) if is_spread else (False, True):
            await control.fill(text, append=append, key_by_key=key_by_key)
            effects = await self._hands.settle()
            now = await self._form.read(entry)
            if not now or entry.holds(now) or append or effects.interruption:
                break
            control = entry.control
        return now

    async def set_date(self, entry: Entry, text: str, day: date, *, by_calendar: bool) -> ElementInfo | None:
        """Type a date and leave the field. If the field takes no typing, or lets go of it, pick it in its calendar."""
        identity = entry.control.identity
        if not (by_calendar or identity.readonly or identity.kind != "text"):
            now = await self.set_text(entry, text, append=False)
            if not now or identity.input in ("date", "datetime-local") or (identity.segments and entry.holds(now)):
                return now
            await self._hands.leave_field()
            now = await self._form.read(entry)
            if not now or entry.holds(now) or (entry.kind == "masked" and now.value not in ("", identity.value)):
                return now
        await self._pick_day(entry, day)
        return await self._form.read(entry)

    async def _pick_day(self, entry: Entry, day: date) -> None:
        """Each arrow is known by what it did to the month when it was tried."""
        control, steps_of, last = entry.control, dict[int, int](), None
        await control.watch_popups()
        await self._hands.click(control)
        if not await control.calendar(day.day) and (button := await control.opener()):
            await self._hands.click(button)
        for _ in range(MOST_TURNS):
            if not (calendar := await control.calendar(day.day)):
                break
            distance = (day.year - calendar.year) * 12 + day.month - calendar.month
            if last:
                steps_of[last[0]] = last[1] - distance
            if not distance:
                await self._hands.click(calendar.day)
                return
            helpful = [arrow for arrow, months in steps_of.items() if abs(distance - months) < abs(distance)]
            untried = [arrow for arrow in range(len(calendar.arrows)) if arrow not in steps_of]
            choices = sorted(helpful, key=lambda arrow: abs(distance - steps_of[arrow]))
            if not (choices := (untried if abs(distance) > 24 else []) or choices or untried):
                break
            last = choices[0], distance
            await self._hands.click(calendar.arrows[choices[0]])
        raise StepFailed(f"{entry.locator} takes no typed date, and no calendar of its own led to {day}.")

    async def choose_natively(self, entry: Entry, wanted: list[str], *, by_code: bool) -> None:
        async for is_last in tries(OPTION_SECONDS):  # Its options may still be on their way.
            try:
                # The codes come first, since choosing may send the form at once.
                self._form.codes |= dict.fromkeys(
                    entry.variables, await entry.control.codes_of(wanted or [""], by_code=by_code)
                )
                entry.value = await entry.control.choose(wanted or [""], by_code=by_code)
                return
            except NoSuchOptionError as error:
                if is_last or not await self._hands.is_busy():
                    raise _no_option(entry.locator, error.wanted, error.count, error.known) from None
                await self._hands.settle()
                await self._form.read(entry)

    async def choose(self, entry: Entry, step: steps.Select, wanted: dict[str, str]) -> ElementInfo | None:
        """Choose in a scripted list. `wanted` has the text to search for, and the whole option, for each choice."""
        before = entry.control.identity
        is_field = not step.masked or (not wanted and before.kind in ("text", "choice"))  # It shows what is chosen.
        stale = {*map(_fold, before.shown)} - {*map(_fold, wanted)} if is_field and not step.append else set()
        if stale and (step.each or step.create or not wanted):
            await self._clear(entry)
        picked = await self._pick_all(entry, step, wanted)
        now = await self._form.read(entry)
        if (
            now
            and picked
            and stale & {*map(_fold, now.items)} - {*map(_fold, picked)}
            and len(now.items) > len(before.items)
        ):
            await self._clear(entry)  # It takes several choices, and has kept the record's old ones.
            picked = await self._pick_all(entry, step, wanted)
            now = await self._form.read(entry)
        if now and is_field:
            _check_shown(entry.locator, now, [*wanted], picked, step)
        entry.value = now.shown if now and is_field and wanted else ()
        return now

    async def _pick_all(self, entry: Entry, step: steps.Select, wanted: dict[str, str]) -> list[str]:
        """Return the whole text of each option that had to be picked."""
        picked: list[str] = []
        for search, option in wanted.items():
            now = await self._form.read(entry)
            if step.masked or not (now and _fold(search) in _folded_items(now, step)):
                found = await self._open(entry.control, option, may_be_open=bool(picked or (now and now.expanded)))
                picked.append(await self._pick(entry, found, search, option, step))
        if picked and await entry.control.read():  # The choice may have sent the form.
            await self._close_list(entry.control)
        return picked

    async def _open(self, control: Control, option: str, *, may_be_open: bool) -> Options:
        """A click on a list that is open would close it."""
        if may_be_open and (found := await control.options(option)).is_open:
            return found
        await control.watch_popups()
        await self._hands.click(control)
        return await control.options(option)

    async def _pick(self, entry: Entry, found: Options, search: str, option: str, step: steps.Select) -> str:
        """Search the open list, scroll it, and click. Return the option's whole text."""
        control = entry.control
        box = None if found.matches and not step.search else await self._finder.focused()
        if box and not box.identity.readonly:
            # A search may know only the start of an option's text.
            texts = [search] if step.create or step.search else [search, search.split()[0][:SHORT_SEARCH]]
            for text in dict.fromkeys(texts):
                await box.fill(text)
                found = await self._look(control, option, waits=not step.create)
                if found.matches or found.is_open:
                    break
            if step.create and not found.matches:
                await self._hands.press("Enter")
                return search
        elif not found.known:
            found = await self._look(control, option, waits=True)
        found = found if found.matches else await self._scroll_to(control, option, found)
        if len(found.matches) == 1 and not found.is_in_view:
            await found.matches[0].aim(guarded=False)
            found = await self._look(control, option, waits=False)  # Scrolling may have drawn the list anew.
        if len(found.matches) != 1:
            raise _no_option(entry.locator, option, len(found.matches), found.known)
        await self._hands.click(found.matches[0])
        return found.matches[0].identity.name

    async def _look(self, control: Control, option: str, *, waits: bool) -> Options:
        await self._hands.settle(for_pointer=True)
        async for _ in tries(OPTION_SECONDS * 3):
            found = await control.options(option)
            if found.matches or not waits or not await self._hands.is_busy():
                break
        return found

    async def _scroll_to(self, control: Control, option: str, found: Options) -> Options:
        known = dict.fromkeys(found.known)
        for scrolls in range(MOST_SCROLLS):
            if await control.scroll_options(from_top=not scrolls):
                await self._hands.settle(for_pointer=True)
                found = await control.options(option)
                known |= dict.fromkeys(found.known)
            elif scrolls:
                break
            if found.matches:
                break
        return found._replace(known=[*known])

    async def _close_list(self, control: Control) -> None:
        """A list that takes several choices stays open."""
        for close in self._hands.ways_to_close:
            if not (await control.options("")).is_open:
                break
            await close()

    async def _clear(self, entry: Entry) -> None:
        now: ElementInfo | None = entry.control.identity
        for _ in range(MOST_TAGS):
            if not now or not now.shown:
                return None
            before, control = now.shown, entry.control
            if await self._hands.hover(control) and (cross := await control.remover()):
                await self._hands.click(cross)
            elif now.kind == "text" and not now.readonly:
                await control.fill("")
                await self._hands.settle()
            if (now := await self._form.read(entry)) and now.shown == before:
                return await self._choose_nothing(entry, before)
        return None

    async def _choose_nothing(self, entry: Entry, shown: tuple[str, ...]) -> None:
        """A text that is none of the list's options is a prompt, such as "Choose…", and so the field is empty."""
        control = entry.control
        await control.watch_popups()
        await self._hands.click(control)
        blank, current = await control.options(""), await control.options(shown[0])
        if blank.matches:
            await self._hands.click(blank.matches[0])
        else:
            with contextlib.suppress(ActionError):
                await self._hands.press("Escape")
        if current.matches and not blank.matches:
            raise StepFailed(f"{entry.locator} holds {quote(', '.join(shown))}, and offers no way to clear it.")


def _fold(text: str) -> str:
    return " ".join(text.casefold().split())


def _folded_items(control: ElementInfo, step: steps.Select) -> list[str]:
    """Return what a control shows. One that takes several choices may list them in one text."""
    listed = [item for text in control.shown for item in text.split(",")] if step.each else []
    return [_fold(text) for text in (*control.shown, *listed)]


def _check_shown(locator: Locator, now: ElementInfo, wanted: list[str], picked: list[str], step: steps.Select) -> None:
    """A field may show more than the value, as the option did, or only a part of the option, such as its number."""
    shown, is_exact = _folded_items(now, step), step.each or step.create
    for value in map(_fold, wanted):
        if value in shown or any(_fold(option) in shown and _has(_fold(option), value) for option in picked):
            continue
        is_part = any(_has(text, value) or any(_has(_fold(option), text) for option in picked) for text in shown)
        if is_exact or not is_part:
            raise StepFailed(f"{locator} holds {quote(', '.join(now.shown), 200)} instead of {quote(value, 200)}.")


def _has(text: str, part: str) -> bool:
    return bool(re.search(EDGE + re.escape(part) + EDGE, text))


def _no_option(locator: Locator, wanted: str, count: int, known: list[str]) -> StepFailed:
    if count:
        return StepFailed(f"{locator} has {count} options that read {quote(with_stars(wanted))}.")
    return StepFailed(f"{locator} has no option {quote(with_stars(wanted))}.{nearest(wanted, known)}")
