"""Plays steps in a browser: it acts on one sure match, and reads back what it entered before it activates anything."""

from collections.abc import Sequence
from pathlib import Path
from typing import assert_never
from urllib.parse import urljoin

from handrail.rpa.replay.fields import Fields
from handrail.rpa.replay.form import Form
from handrail.rpa.replay.guard import SaveGuard
from handrail.rpa.replay.hands import PageHands
from handrail.rpa.replay.player import Player, ReplayContext, tries
from handrail.rpa.replay.targets import Disabled, Targets, kinds_for
from handrail.rpa.replay.watch import Watch
from handrail.rpa.rows.outcomes import Attempt, DryRunEnded, NoMatch, Refused, StepFailed
from handrail.rpa.script import steps
from handrail.rpa.script.forms import starts_a_form
from handrail.rpa.script.model import Script
from handrail.rpa.script.templates import pattern, placeholders
from handrail_drivers import actions
from handrail_drivers.finding import Finder
from handrail_drivers.notes import quote
from handrail_drivers.protocol import Effects
from handrail_sandbox.errors import ActionError, DriverError

_CHOICE_ROLES = ("button", "option", "menuitem", "menuitemradio", "tab")
_ENTER, _ESCAPE = (actions.KeyPress(keys=(name,)) for name in ("Enter", "Escape"))


class PagePlayer(Player):
    def __init__(self, context: ReplayContext, attempt: Attempt, finder: Finder, start_url: str) -> None:
        super().__init__(context, attempt)
        self._finder = finder
        self._start_url = start_url
        self._form = Form(finder)
        self._guard = SaveGuard(context.script, attempt, self._form)
        self._watch = Watch(context, attempt, finder, self._guard)
        self._hands = PageHands(context.screen, finder, self._admit, self._send)
        self._targets = Targets(context, attempt.values, finder, self._watch, self._hands, self._guard)
        self._fields = Fields(context, attempt, self._form, self._watch, self._hands, self._targets, self._allow)
        self._is_after_setup = False
        """Then the page is not loaded again, since some logins last only as long as the page that they lead to."""

    async def begin(self, first: steps.Step, *, is_fresh: bool) -> None:
        self._is_after_setup = is_fresh and bool(self._context.script.setup) and isinstance(first, steps.Open)
        is_ready = is_fresh and (not self._context.script.setup or await self.shows(first))
        if not isinstance(first, steps.Open) and not is_ready:
            await self._load(self._start_url)

    async def shows(self, step: steps.Step) -> bool:
        return bool(step.place and await self._targets.matches(self._targets.locator(step.place), kinds_for(step)))

    async def play(self, step: steps.Step) -> None:
        if isinstance(step, steps.Acting) and not isinstance(step, steps.Dialog):
            await self._close_commit()
        if isinstance(step, steps.Acting) and not isinstance(step, steps.Open):
            self._finder.network.hold(self._guard.admit)
        try:
            await self._play(step)
        except (StepFailed, ActionError):
            self._guard.check()  # A request that was stopped is the cause of whatever followed.
            raise
        self._guard.check()

    async def _play(self, step: steps.Step) -> None:
        match step := steps.narrowed(step):
            case steps.Open():
                await self._open(step)
            case steps.Fill() | steps.Select() | steps.Check():
                await self._fields.set(step)
            case steps.Click():
                await self._click(step)
            case steps.Hover():
                await self._hover(step)
            case steps.Press():
                await self._press(step)
            case steps.Upload():
                await self._upload(step)
            case steps.Dialog():
                await self._dialog(step)
            case steps.Extract():
                await self._extract(step)
            case steps.Expect():
                await self._expect(step)
            case steps.Type() | steps.Scroll() | steps.Drag():
                raise StepFailed(f"A browser script has no {step.verb} step.")
            case _:
                assert_never(step)

    async def finish(self) -> None:
        await self._close_commit()
        if self._attempt.is_dry:
            raise DryRunEnded("It would send nothing.")

    def shut(self) -> None:
        self._guard.is_shut = True
        self._guard.count_unforeseen()

    async def _close_commit(self) -> None:
        """A held save that no expect step followed is good if the page does not object to it."""
        step = self._guard.current.step
        if self._watch.is_open and step and steps.judges_itself(step):
            await self._watch.expect(None)
            self._attempt.confirmed = self._attempt.commits
        elif step and step.commit:
            await self._watch.stop_if_refused(is_lost=False)  # The page after a refusal can look much like the next.

    async def before_commit(self, step: steps.Acting) -> None:
        await self._watch.start(step, self._form.entered)

    async def hand_over(self, step: steps.Acting) -> None:
        await self._form.read_back()
        rest = self._context.script.steps
        saving = next((one for one in rest[rest.index(step) :] if isinstance(one, steps.Acting) and one.save), None)
        self._guard.begin(saving or step.model_copy(update={"commit": None}))
        self._guard.is_healing = True
        self._finder.network.hold(self._guard.admit)
        await self._watch.start(saving or step, self._form.entered)
        if not saving:  # The save cannot be held, so whatever the model does may be it.
            await self._attempt.commit()

    async def take_back(self, script: Script, repair: Sequence[steps.Step]) -> None:
        await super().take_back(script, repair)
        self._guard.script, self._guard.is_healing = script, False
        if commit := next((step for step in repair if isinstance(step, steps.Acting) and step.commit), None):
            self._form.entries = []
            await self._watch.follow(commit)
        else:
            self._watch.cancel()
            self._guard.begin(None)

    async def _objection(self) -> str:
        page = await self._finder.read()
        return " ".join(filter(None, (page.dialog, *page.errors, *page.invalid)))[:400]

    async def _open(self, step: steps.Open) -> None:
        await self._allow(step, None)
        url = urljoin(self._start_url, self._render(step.open))
        if not (self._is_after_setup and (await self._finder.read()).location == url):
            await self._load(url)
        self._is_after_setup = False

    async def _load(self, url: str) -> None:
        """The last row's guard stays until its page is gone, since a page may save as it goes."""
        self._form.entries, self._form.entered, self._hands.is_in_field = [], [], False
        self._guard.begin(None)
        self._context.screen.forget_frame()
        try:
            await self._finder.open(url, then=self._guard.admit)
        except DriverError as error:
            raise StepFailed(str(error)) from None

    async def _click(self, step: steps.Click) -> None:
        is_choice = step.click.role in _CHOICE_ROLES and not (step.click.within or step.commit)
        if is_choice and self._targets.is_unnamed(step.click):
            return  # An empty cell chooses none of them.
        try:
            _, control = await self._targets.find(step.click)
        except Disabled as error:
            if await self._has_nothing_to_save(step, error):
                return
            raise Refused(str(error)) if step.commit and error.objection else error from None
        identity = control.identity
        if step.expand and identity.expanded:
            return
        if identity.submits and step.commit is None and not self._context.script.shows_saves:
            step = step.as_commit()
        picks = identity.role in ("option", "menuitem", "text", "link", "gridcell") and not step.commit
        if self._hands.is_in_field and picks:
            del self._form.entries[-1:]  # That text only searched for what is picked now.
        elif self._hands.is_in_field:  # What the page does then, such as show a hint, may move the target.
            await self._hands.leave_field()
            control = control if await control.read() else (await self._targets.find(step.click))[1]
        await self._form.read_back(self._checked_by_saves())
        async with self._watch.doing(step):
            effects = await self._hands.click(control, step, allow=lambda action: self._allow(step, action))
        await self._activated(step, effects)

    async def _has_nothing_to_save(self, step: steps.Click, error: Disabled) -> bool:
        """Many forms keep Save disabled until a value has changed."""
        if error.objection or not step.save or any(map(self._guard.is_needed, step.save)):
            return False
        async with self._watch.doing(step):
            await self._watch.start(step, self._form.entered)
        return True

    async def _hover(self, step: steps.Hover) -> None:
        locator, control = await self._targets.find(step.hover)
        async with self._watch.doing(step):
            if not await self._hands.hover(control) and not step.optional:
                raise NoMatch(f"{locator} is covered.")

    async def _upload(self, step: steps.Upload) -> None:
        if not (name := self._render(step.file)):
            return
        locator, control = await self._targets.find(step.upload, kinds_for(step))
        if not (file := Path(name)).is_file():
            raise StepFailed(f"{file} is not a file.")
        self._form.texts.append(file.name)
        async with self._watch.doing(step):
            self._finder.answer_chooser(file)
            try:
                await self._hands.click(control, allow=lambda action: self._allow(step, action))
            finally:
                taken = self._finder.answer_chooser(None)
            if not taken:
                raise StepFailed(f"{locator} did not take the file.")
            async for _ in tries(self._context.timeout * 6):  # A large file takes longer than a page gets to settle.
                if not (await self._finder.network.unfinished(self._guard.current.began)).loading:
                    break

    async def _press(self, step: steps.Press) -> None:
        if step.inside:
            locator, control = await self._targets.find(step.inside, kinds_for(step))
            if not await control.focus():
                raise await self._hands.obstacle(control) or NoMatch(f"{locator} does not take the focus.")
        action = actions.KeyPress(keys=(step.press,))
        target = await self._context.screen.describe(action)
        submits = target.activates[0] if target and target.activates else ""
        if step.submits is not None and submits != step.submits:
            if not step.submits:
                raise NoMatch(f'{step.press} would now activate "{submits}", which it did not when it was recorded.')
            marks = {name: getattr(step, name) for name in ("commit", "save", "form")}
            await self._click(steps.Click(click=steps.Selector(role="button", name=step.submits), **marks))
            return
        if submits and step.commit is None and steps.activates(step) and not self._context.script.shows_saves:
            step = step.as_commit()
        await self._form.read_back(self._checked_by_saves())
        async with self._watch.doing(step):
            await self._allow(step, action, target)
            effects = await self._send(action)
        await self._activated(step, effects)

    async def _dialog(self, step: steps.Dialog) -> None:
        async for is_last in tries(self._context.timeout):
            message = (await self._finder.read()).dialog
            if message is not None and pattern(step.dialog, self._attempt.values).search(" ".join(message.split())):
                break
            if step.optional:
                return
            await self._watch.stop_if_refused(is_lost=True, even_if_asking=message is not None)
            if message is not None or is_last:
                raise NoMatch("No dialog opened." if message is None else f"The dialog says: {quote(message, 400)}")
        assert message is not None
        if text := " ".join(self._render(step.text or "").split()):
            await self._send(actions.Type(text=text))
        answer = _ENTER if step.answer == "accept" else _ESCAPE
        if self._watch.is_open and not self._watch.is_asking and not step.save:  # It only reports on the save.
            self._watch.note_dialog(" ".join(message.split()))
            await self._admit(answer)
            await self._send(answer)
            return
        if self._watch.is_asking:
            step = step.as_commit()
            self._attempt.take_back_commit()
        async with self._watch.doing(step):
            await self._allow(step, answer)
            if self._watch.is_asking:  # With no request to go by, it may as well be a report.
                self._watch.note_dialog(" ".join(message.split()))
            effects = await self._send(answer)
        await self._activated(step, effects)

    async def _extract(self, step: steps.Extract) -> None:
        if step.inside:
            controls = await self._targets.matches(self._targets.locator(step.inside))
            found = {"\n".join(control.identity.shown) for control in controls}
        else:
            found = set(await self._watch.extract(step.line))
        if len(found) == 1:
            self._attempt.extracted[step.extract] = self._context.screen.secrets.redact(found.pop())
        else:
            self._attempt.warning = f"{step.extract} could not be extracted: it had {len(found)} matches."

    async def _expect(self, step: steps.Expect) -> None:
        if not self._watch.had_nothing_to_send:
            await self._watch.expect(step.expect)
        self._guard.count_unforeseen()
        await self._confirm(step.expect)

    async def _activated(self, step: steps.Acting, effects: Effects) -> None:
        self._form.is_left |= starts_a_form(step) or effects.interruption in ("navigation", "tab")
        self._hands.is_in_field = False
        if effects.interruption == "dialog":
            return
        if step.commit or effects.interruption:
            self._form.entries = []
        await self._form.forget_taken()

    def _checked_by_saves(self) -> set[str]:
        acting = [step for step in self._context.script.steps if isinstance(step, steps.Acting)]
        templates = [template for step in acting for save in step.save for template in save.fields.values()]
        return {found.name for template in templates for found in placeholders(template)}
