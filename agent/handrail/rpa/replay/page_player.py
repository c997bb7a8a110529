"""Plays steps in a browser: it acts on one sure match, and reads back what it entered before it activates anything."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urljoin

from handrail.rpa.replay.form import Entry, Form
from handrail.rpa.replay.player import Player, ReplayContext, click_action, tries
from handrail.rpa.replay.watch import Watch
from handrail.rpa.rows.outcomes import Attempt, NoMatch, StepFailed
from handrail.rpa.script import steps, wording
from handrail.rpa.script.model import Script
from handrail.rpa.script.parsing import read_boolean
from handrail.rpa.script.templates import is_lone_placeholder, pattern, placeholders
from handrail.safety.secrets import Secret
from handrail_drivers import actions
from handrail_drivers.elements import ANY_TEXT, ElementInfo, Kind, Locator
from handrail_drivers.finding import Control, Finder
from handrail_drivers.protocol import Effects
from handrail_drivers.targets import Target
from handrail_sandbox.errors import ActionError, DriverError

OPTION_SECONDS = 1
_KINDS: dict[str, tuple[Kind, ...]] = {"fill": ("text",), "select": ("select",), "check": ("toggle",)}
_ENTER, _SPACE, _TAB, _ESCAPE = (actions.KeyPress(keys=(name,)) for name in ("Enter", "Space", "Tab", "Escape"))


class PagePlayer(Player):
    def __init__(self, context: ReplayContext, attempt: Attempt, finder: Finder, start_url: str) -> None:
        super().__init__(context, attempt)
        self._finder = finder
        self._start_url = start_url
        self._form = Form(finder)
        self._watch = Watch(finder, attempt.values, context.timeout)
        self._in_field = False
        self._has_just_committed = False
        self._commit_is_held = False
        """The last step was a commit, and a dialog asks about it before anything has been sent."""

    async def begin(self, first: steps.Step, *, after_setup: bool) -> None:
        if isinstance(first, steps.Open):
            return
        # Some logins last only as long as the page that they lead to.
        if not (after_setup and await self.shows(first)):
            await self._load(self._start_url)

    async def shows(self, step: steps.Step) -> bool:
        return bool(step.place and await self._matches(self._locator(step.place), _KINDS.get(step.verb, ())))

    async def play(self, step: steps.Step) -> None:
        follows_commit, self._has_just_committed = self._has_just_committed, False
        if follows_commit and isinstance(step, steps.Acting) and not isinstance(step, steps.Dialog):
            await self._watch.stop_if_refused(is_lost=False)  # the page after a refusal can look much like the next
        await super().play(step)

    async def before_commit(self) -> None:
        self._has_just_committed = True
        await self._watch.start(self._form.entries)

    async def hand_over(self) -> None:
        await self._form.read_back()
        await self._watch.start(self._form.entries)

    async def take_back(self, script: Script, repair: Sequence[steps.Acting]) -> None:
        await super().take_back(script, repair)
        if any(step.commit for step in repair):
            self._form.entries, self._has_just_committed = [], True

    async def _objection(self) -> str:
        page = await self._finder.read()
        return " ".join(filter(None, (page.dialog, *page.errors)))[:400]

    async def _open(self, step: steps.Open) -> None:
        await self._allow(step, None)
        await self._load(urljoin(self._start_url, self._render(step.open)))

    async def _load(self, url: str) -> None:
        self._form.entries, self._in_field = [], False
        try:
            await self._finder.open(url)
        except DriverError as error:
            raise StepFailed(str(error)) from None

    async def _fill(self, step: steps.Fill) -> None:
        locator, control = await self._find(step)
        parts = self._typed(step.text)
        text = "".join(part.text for part in parts if isinstance(part, actions.Type))
        if "\n" in text.strip() and control.identity.input:
            raise StepFailed(f"{locator} takes one line, and the value has several.")
        await self._allow(step, None)
        self._in_field = True
        if any(isinstance(part, Secret) for part in parts):
            await control.fill("", append=step.append)
            await self._note_writes(step, await self._send(*parts))
            return
        entry = Entry(locator, control, control.identity.value * step.append + text, self._value_kind(step))
        for key_by_key in (False, True):  # an input mask may need every character as a key
            await control.fill(text, append=step.append, key_by_key=key_by_key)
            effects = await self._context.screen.driver.settle(before=_TAB)
            now = await self._form.read(entry)
            if not now or entry.holds(now) or step.append or effects.wrote:
                break
        await self._entered(step, entry, effects, now)

    async def _select(self, step: steps.Select) -> None:
        locator, control = await self._find(step)
        wanted = self._render(step.code or step.option or "")
        await self._allow(step, _ENTER, Target(role="option", name=wanted, activates=(wanted,)))
        async for is_last in tries(OPTION_SECONDS):  # its options may still be on their way
            try:
                entry = Entry(locator, control, await control.choose(wanted, by_code=step.option is None))
                break
            except ActionError as error:
                await self._context.screen.driver.settle(before=_TAB)
                if is_last:
                    raise StepFailed(f"{locator}: {error}") from None
        self._in_field = False
        await self._entered(step, entry, await self._context.screen.driver.settle(before=_TAB))

    async def _check(self, step: steps.Check) -> None:
        if (wanted := read_boolean(value := self._render(str(step.to)))) is None:
            raise StepFailed(f"{value!r} is not yes or no.")
        locator, control = await self._find(step)
        is_set = control.identity.checked == wanted
        effects = Effects() if is_set else await self._press_on(step, control, steps.Click(click=step.check))
        await self._entered(step, Entry(locator, control, wanted), effects)

    async def _click(self, step: steps.Click) -> None:
        _, control = await self._find(step)
        if control.identity.submits and step.commit is None:
            step = step.as_commit()
        picks = control.identity.role in ("option", "menuitem", "text", "link") and not step.commit
        if self._in_field and picks:
            del self._form.entries[-1:]  # that text only searched for what is picked now
        elif self._in_field:
            await self._note_writes(step, await self._leave_field(before=actions.Move(x=0, y=0)))
            _, control = await self._find(step)
        await self._form.read_back()
        await self._activated(step, await self._press_on(step, control, step))

    async def _hover(self, step: steps.Hover) -> None:
        locator, control = await self._find(step)
        if not (point := await control.aim(guarded=False)):
            raise NoMatch(f"{locator} is covered.")
        await self._send(actions.Move(x=point.x, y=point.y))

    async def _upload(self, step: steps.Upload) -> None:
        locator, control = await self._find(step)
        if not (file := Path(self._render(step.file))).is_file():
            raise StepFailed(f"{file} is not a file.")
        self._finder.answer_chooser(file)
        try:
            effects = await self._press_on(step, control, steps.Click(click=step.upload))
        finally:
            taken = self._finder.answer_chooser(None)
        await self._note_writes(step, effects)
        if not taken:
            raise StepFailed(f"{locator} did not take the file.")

    async def _press(self, step: steps.Press) -> None:
        if step.inside and not await (await self._find(step))[1].focus():
            raise NoMatch(f"{self._locator(step.inside)} does not take the focus.")
        action = actions.KeyPress(keys=(step.press,))
        target = await self._context.screen.describe(action)
        submits = target.activates[0] if target and target.activates else ""
        if step.submits is not None and submits != step.submits:
            if not step.submits:
                raise NoMatch(f'{step.press} would now activate "{submits}", which it did not when it was recorded.')
            await self._click(steps.Click(click=steps.Selector(role="button", name=step.submits), commit=step.commit))
            return
        if submits and step.commit is None and steps.activates(step):
            step = step.as_commit()
        await self._form.read_back()
        await self._allow(step, action, target)
        await self._activated(step, await self._send(action))

    async def _dialog(self, step: steps.Dialog) -> None:
        async for is_last in tries(self._context.timeout):
            message = (await self._finder.read()).dialog
            if message is not None and pattern(step.dialog, self._attempt.values).search(" ".join(message.split())):
                break
            if step.optional:
                return
            await self._watch.stop_if_refused(is_lost=True)
            if message is not None or is_last:
                raise NoMatch("No dialog opened." if message is None else f"The dialog says: {message[:400]}")
        assert message is not None
        if text := " ".join(self._render(step.text or "").split()):
            await self._send(actions.Type(text=text))
        answer = _ENTER if step.answer == "accept" else _ESCAPE
        is_report = self._watch.has_written or wording.praises(message)
        await self._allow(step, answer)
        if self._commit_is_held and step.commit and not is_report:
            self._attempt.merge_commits()
        if is_report:
            self._watch.note_dialog(" ".join(message.split()))
        await self._activated(step, await self._send(answer))

    async def _extract(self, step: steps.Extract) -> None:
        if step.inside:
            found = {control.identity.value for control in await self._matches(self._locator(step.inside), ())}
        else:
            found = set(await self._watch.extract(step.line))
        if len(found) == 1:
            self._attempt.extracted[step.extract] = self._context.screen.secrets.redact(found.pop())
        else:
            self._attempt.warning = f"{step.extract} could not be extracted: it had {len(found)} matches."

    async def _expect(self, step: steps.Expect) -> None:
        if self._in_field and self._form.entries and self._attempt.commits > self._attempt.confirmed:
            await self._leave_field()  # some pages save a field then
        await self._watch.expect(step.expect)
        await self._confirm(step.expect)

    async def _find(self, step: steps.Step) -> tuple[Locator, Control]:
        assert step.place
        locator = self._locator(step.place)
        if any(getattr(step.place, part) and not value.replace(ANY_TEXT, "").strip() for part, value in locator):
            raise StepFailed("The value that names its target is empty.")
        async for is_last in tries(self._context.timeout):
            found = await self._matches(locator, _KINDS.get(step.verb, ()))
            if len(found) == 1 and found[0].identity.enabled:
                return locator, found[0]
            await self._watch.stop_if_refused(is_lost=True)
            if (message := (await self._finder.read()).dialog) is not None:
                raise NoMatch(f"A dialog is in the way. It says: {message[:400]}")
            if is_last or len(found) > 1:
                break
        if len(found) == 1:
            raise StepFailed(f"{locator} is disabled. {await self._objection()}".strip())
        raise NoMatch(f"{locator} matches more than one control." if found else f"{locator} is not on the page.")

    async def _matches(self, locator: Locator, kinds: tuple[Kind, ...]) -> list[Control]:
        found = await self._finder.find(locator, kinds)
        if not found and not (kinds or locator.role):
            return await self._finder.find(locator.model_copy(update={"role": "text"}))
        return found

    def _locator(self, place: steps.Selector) -> Locator:
        parts = {name: getattr(place, name).replace(steps.WILDCARD, ANY_TEXT) for name in Locator.model_fields}
        return Locator(**{name: self._render(template) for name, template in parts.items()})

    async def _press_on(self, step: steps.Acting, control: Control, click: steps.Click) -> Effects:
        """Under a banner that cannot be scrolled away from, the keyboard still reaches the very same control."""
        is_plain = click.button == "left" and not (click.double or click.holding) and control.identity.kind != "other"
        if point := await control.aim():
            action = click_action(click, point)
        elif is_plain and await control.focus():
            action = _SPACE if control.identity.kind == "toggle" else _ENTER
        else:
            raise NoMatch("Its target is covered by something else.")
        await self._allow(step, action)
        self._in_field = False
        return await self._send(action)

    async def _leave_field(self, before: actions.Action | None = None) -> Effects:
        self._in_field = False
        await self._finder.leave_field()
        return await self._context.screen.driver.settle(before=before)

    async def _entered(
        self, step: steps.Acting, entry: Entry, effects: Effects, now: ElementInfo | None = None
    ) -> None:
        await self._note_writes(step, effects)
        now = now or await self._form.read(entry)
        if now or not effects.interruption:  # otherwise, setting it has sent the form
            entry.check(now)
            self._form.add(entry)

    async def _activated(self, step: steps.Acting, effects: Effects) -> None:
        await self._note_writes(step, effects)
        self._commit_is_held = bool(step.commit) and effects.interruption == "dialog" and not self._watch.has_written
        if effects.interruption == "dialog":
            return
        if step.commit or effects.interruption:
            self._form.entries = []
        await self._form.forget_taken()

    async def _note_writes(self, step: steps.Acting, effects: Effects) -> None:
        """A write that nobody marked is recorded as soon as it is seen."""
        if effects.wrote and step.commit is None:
            await self._attempt.commit()

    def _value_kind(self, step: steps.Fill) -> str:
        name = placeholders(step.text)[0].name if is_lone_placeholder(step.text) else ""
        kind = self._context.script.variables.get(name, "text").partition("-")[0]
        return "masked" if step.masked and kind != "number" else kind
