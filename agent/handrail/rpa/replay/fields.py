"""The steps that set a control: fill, select and check. An empty cell leaves its control empty."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import date
from functools import partial

from handrail.rpa.replay.form import Entry, Form
from handrail.rpa.replay.hands import PageHands
from handrail.rpa.replay.player import ReplayContext, typed_parts
from handrail.rpa.replay.targets import Targets, kinds_for, with_wildcards
from handrail.rpa.replay.watch import Watch
from handrail.rpa.replay.widgets import Widgets
from handrail.rpa.rows.outcomes import Attempt, StepFailed
from handrail.rpa.script import steps
from handrail.rpa.script.parsing import read_boolean
from handrail.rpa.script.templates import escape, is_lone_placeholder, items_of, placeholders, render
from handrail.safety.secrets import Secret
from handrail_drivers import actions
from handrail_drivers.elements import ElementInfo
from handrail_drivers.targets import Target

_ENTER = actions.KeyPress(keys=("Enter",))


class Fields:
    def __init__(
        self,
        context: ReplayContext,
        attempt: Attempt,
        form: Form,
        watch: Watch,
        hands: PageHands,
        targets: Targets,
        allow: Callable[..., Awaitable[None]],
    ) -> None:
        """`allow` is the player's last check before a step's input."""
        self._context = context
        self._values = attempt.values
        self._form = form
        self._watch = watch
        self._hands = hands
        self._targets = targets
        self._allow = allow
        self._widgets = Widgets(hands, form.finder, form)

    async def set(self, step: steps.Fill | steps.Select | steps.Check) -> None:
        if isinstance(step, steps.Check):
            await self._check(step)
        elif not await self._is_needless(step):
            await (self._fill(step) if isinstance(step, steps.Fill) else self._select(step))

    async def _is_needless(self, step: steps.Fill | steps.Select) -> bool:
        """An empty cell needs no control, and the page may show none for this row."""
        names = step.variables & self._values.keys()
        if not names or any(self._values[name] for name in names) or step.commit or not step.place:
            return False
        found = await self._targets.matches(self._targets.locator(step.place), kinds_for(step))
        return not found or not (found[0].identity.enabled or found[0].identity.shown)

    @contextlib.asynccontextmanager
    async def _setting(self, step: steps.Fill | steps.Select | steps.Check, entry: Entry) -> AsyncIterator[None]:
        entry.variables = step.variables & self._values.keys()
        async with self._watch.doing(step):
            with self._form.setting(entry):
                yield
            if step.commit and not self._watch.has_sent:  # Many fields save only when they are left.
                await self._hands.leave_field()
            if any(not save.late for save in step.save) and not self._watch.has_sent:
                await self._hands.click_away()

    async def _fill(self, step: steps.Fill) -> None:
        parts = typed_parts(step.text, self._context, self._values)
        text = "".join(part.text for part in parts if isinstance(part, actions.Type))
        locator, control = await self._targets.find(step.fill, kinds_for(step))
        if "\n" in text.strip() and control.identity.input:
            raise StepFailed(f"{locator} takes one line, and the value has several.")
        kind, day = self._kind_and_day(step)
        entry = Entry(locator, control, control.identity.value * step.append + text, kind)
        async with self._setting(step, entry):
            await self._allow(step, None)
            if any(isinstance(part, Secret) for part in parts):
                await self._hands.reach(control, control.fill("", append=step.append))
                await self._hands.send(*parts)
            elif day:
                setting = self._widgets.set_date(entry, text, day, by_calendar=step.calendar)
                entry.state = await self._hands.reach(control, setting)
                if entry.state and (step.calendar or step.masked):
                    entry.value = entry.state.shown
            else:
                entry.state = await self._hands.reach(control, self._widgets.set_text(entry, text, append=step.append))
            self._hands.is_in_field = not day

    def _kind_and_day(self, step: steps.Fill) -> tuple[str, date | None]:
        """Return how the field may rewrite the value, and the date if it takes all of one and not only a part."""
        found = placeholders(step.text)[0] if is_lone_placeholder(step.text) and placeholders(step.text) else None
        kind = self._context.script.variables.get(found.name if found else "", "text").partition("-")[0]
        is_whole = found and kind == "date" and (not found.argument or found.argument.count("%") >= 3)
        day = date.fromisoformat(self._values[found.name]) if found and is_whole and self._values[found.name] else None
        return "masked" if step.masked and kind != "number" else kind, day

    async def _select(self, step: steps.Select) -> None:
        locator, control = await self._targets.find(step.select, kinds_for(step))
        wanted, entry = self._options(step, control.identity), Entry(locator, control, "")
        async with self._setting(step, entry):
            names = tuple(wanted) or ("",)
            await self._allow(step, _ENTER, Target(role="option", name=names[0], activates=names))
            self._hands.is_in_field = False
            if control.identity.kind != "select":
                entry.state = await self._widgets.choose(entry, step, wanted)
                return
            kept = items_of(control.identity.value, "\n") if step.append else []
            await self._widgets.choose_natively(entry, [*kept, *wanted.values()], by_code=step.option is None)
            await self._hands.settle()
            entry.state = None if step.masked else await self._form.read(entry)

    def _options(self, step: steps.Select, control: ElementInfo) -> dict[str, str]:
        """Return, for each choice, the text to search for and the whole text of its option. An empty cell has none."""
        template, separator = step.code or step.option or "", step.each or "\n" * (control.kind == "select")
        if not (sought := placeholders(step.search or template)):
            options = [with_wildcards(item, {}) for item in items_of(template, separator)]
            return {step.search or option: option for option in options}
        rows = self._each(sought[0].name, separator)
        return {render(step.search or str(sought[0]), row): with_wildcards(template, row) for row in rows}

    def _each(self, name: str, separator: str) -> list[dict[str, str]]:
        """Return the row once for each item of a list variable, with that item as its value."""
        return [self._values | {name: item} for item in items_of(self._values[name], separator)]

    async def _check(self, step: steps.Check) -> None:
        if (wanted := read_boolean(value := render(str(step.to), self._values))) is None:
            raise StepFailed(f"{value!r} is not yes or no.")
        place, names = step.check, placeholders(step.check.name)
        if step.each and names:
            named = [escape(render(place.name, row)) for row in self._each(names[0].name, step.each)]
            places = [place.model_copy(update={"name": name}) for name in named]
        else:  # An empty cell chooses none of the buttons.
            places = [] if self._targets.is_unnamed(place) and not place.within else [place]
        for one in places:
            await self._toggle(step, one, wanted)

    async def _toggle(self, step: steps.Check, place: steps.Selector, wanted: bool) -> None:
        locator, control = await self._targets.find(place, kinds_for(step))
        entry = Entry(locator, control, wanted)
        async with self._setting(step, entry):
            if control.identity.role == "radio":
                self._form.codes |= {name: [control.identity.code] for name in entry.variables}
            if control.identity.checked != wanted:
                await self._hands.click(control, allow=partial(self._allow, step))
            entry.state = await self._form.read(entry)
