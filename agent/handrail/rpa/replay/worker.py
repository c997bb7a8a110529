"""One screen that plays row after row: it runs the set-up, renews a session, and starts afresh after trouble."""

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from handrail.core.drivers import UserDrivers
from handrail.core.screen import Screen
from handrail.rpa.job import Job
from handrail.rpa.replay.healing import Healer
from handrail.rpa.replay.page_player import PagePlayer
from handrail.rpa.replay.player import Player, ReplayContext
from handrail.rpa.rows.outcomes import (
    Attempt,
    DryRunEnded,
    Grant,
    Halted,
    NoMatch,
    Outcome,
    Refused,
    StepFailed,
    TurnedAway,
)
from handrail.rpa.script import steps
from handrail.rpa.script.model import Script, variables_in
from handrail.runs.journal import Journal
from handrail.runs.result import Stop
from handrail.safety.approval import Approvals
from handrail.safety.confirm import Gate
from handrail.safety.limits import Limits
from handrail.safety.secrets import Secrets
from handrail_drivers.protocol import Driver, SavesDownloads
from handrail_sandbox.errors import ActionError, DriverError


class _StartAfresh(Exception):
    """Nothing was written, and a new screen may do better."""


class Worker:
    def __init__(
        self,
        job: Job,
        open_driver: Callable[[contextlib.AsyncExitStack], Awaitable[Driver]],
        journal: Journal,
        secrets: Secrets,
        healer: Healer | None,
    ) -> None:
        self._job = job
        self._open_driver = open_driver
        self._journal = journal
        self._secrets = secrets
        self._healer = healer
        self._start_url = job.start_url
        self._stack = contextlib.AsyncExitStack()
        self._context: ReplayContext | None = None
        self._set_up_with: dict[str, str] = {}
        self._is_fresh = True

    async def close(self) -> None:
        self._context = None
        await self._stack.aclose()

    async def play(self, values: dict[str, str], grant: Grant) -> Outcome:
        """Raises `Halted`, `RowAlreadyClaimed`, or `DriverError` if no screen can be opened."""
        try:
            return await self._play(values, grant)
        except _StartAfresh:
            await self.close()
            return await self._play(values, grant)

    async def _play(self, values: dict[str, str], grant: Grant) -> Outcome:
        context, attempt = await self._ready(values), Attempt(values, grant, is_dry=self._job.replay.dry_run)
        was_fresh, self._is_fresh = self._is_fresh, False
        may_retry = not was_fresh
        player = self._player(context, attempt)
        try:
            try:
                await player.begin(self._script.steps[0], is_fresh=was_fresh)
                await self._play_steps(context, player, attempt, may_retry=may_retry)
            finally:
                player.shut()
            outcome = Outcome("done", attempt.warning, attempt.extracted)
        except DryRunEnded as ended:
            outcome = Outcome("pending", self._secrets.redact(str(ended)))
        except Stop as stop:
            outcome = Outcome("unknown" if attempt.commits else "pending", stop.text)
            raise Halted(stop, await self._with_evidence(context, outcome)) from None
        except (StepFailed, ActionError, DriverError) as error:
            message = " ".join([*getattr(error, "__notes__", ()), str(error)])
            if attempt.commits and isinstance(error, Refused | TurnedAway):
                message += " An earlier step may have stored a part of the row."
            outcome = attempt.outcome_after(error, self._secrets.redact(message))
            lost_session = isinstance(error, DriverError) or (isinstance(error, TurnedAway) and error.logged_out)
            if may_retry and outcome.status == "failed" and lost_session:
                raise _StartAfresh from None
        outcome = await self._with_evidence(context, outcome)
        # A page is loaded anew for each row, but a desktop would keep what a broken row left on it.
        is_reusable = self._job.source.finds_controls and outcome.evidence
        if outcome.status != "done" and not is_reusable:
            await self.close()
        return outcome

    async def _play_steps(self, context: ReplayContext, player: Player, attempt: Attempt, *, may_retry: bool) -> None:
        script = self._script
        index, commits = 0, script.commits()
        while index < len(script.steps):
            step = script.steps[index]
            try:
                if may_retry and not attempt.commits and await self._is_lost(player, script, index):
                    raise _StartAfresh
                marked = step.as_commit() if isinstance(step, steps.Acting) and index in commits else step
                await _play_step(player, marked)
                if index == len(script.steps) - 1:
                    await player.finish()
                index += 1
            except (StepFailed, ActionError) as error:
                error.add_note(f"Step {index + 1} ({steps.in_words(step)}):")
                may_start_over = may_retry and not attempt.commits
                if may_start_over and not isinstance(error, Refused) and await self._is_logged_out(player, script):
                    raise _StartAfresh from None
                if not (self._healer and isinstance(error, NoMatch)):
                    raise
                if may_start_over and script is not self._script:  # another worker has made a repair
                    raise _StartAfresh from None
                script, index = await self._healer.heal(context, player, attempt, script, index, error)
                commits = script.commits()
                if index == len(script.steps):
                    await player.finish()
        if self._healer:
            self._healer.keep(script)

    async def _is_lost(self, player: Player, script: Script, index: int) -> bool:
        """Asked at a row's first target, so that an expired session costs no timeout."""
        first_target = next((place for place, step in enumerate(script.steps) if step.place), None)
        if index != first_target:
            return False
        if self._job.source.finds_controls:
            return await self._is_logged_out(player, script)
        return self._job.owns_screen and not await player.shows(script.steps[index])

    async def _is_logged_out(self, player: Player, script: Script) -> bool:
        """The fields of the set-up's login are back."""
        fields = [step for step in script.setup if isinstance(step, steps.Fill)][:2]
        if not fields or not await player.shows(fields[0]):
            return False
        rows_have_that_field = any(step.place == fields[0].place for step in script.steps)  # such as "Email"
        return not rows_have_that_field or await player.shows(fields[-1])

    @property
    def _script(self) -> Script:
        return self._healer.script if self._healer else self._job.script

    async def _ready(self, values: dict[str, str]) -> ReplayContext:
        needed = {name: values[name] for name in variables_in(self._script.setup) & values.keys()}
        if self._context and needed == self._set_up_with and not self._script.restart:
            return self._context
        await self.close()
        job, driver = self._job, await self._open_driver(self._stack)
        if isinstance(driver, SavesDownloads):
            driver.save_downloads_in(self._journal.folder / "downloads")
        screen = Screen(driver, self._journal, self._secrets)
        if screen.finder and isinstance(job.source, UserDrivers):  # it may be on any page
            await screen.finder.open(self._start_url)
        approvals = Approvals(job.agent, job.approver, screen, self._journal, Limits(job.agent, None, runs_out=False))
        gate = Gate(job.agent.confirm, approvals.require, self._secrets.reveal) if job.agent.confirm else None
        context = ReplayContext(self._script, screen, approvals, gate, job.replay.ask_before_commit, job.replay.timeout)
        await self._set_up(context, values, self._script.setup)
        self._context, self._set_up_with, self._is_fresh = context, needed, True
        return context

    async def _set_up(self, context: ReplayContext, values: dict[str, str], setup: Sequence[steps.Step]) -> None:
        """A failure stops the batch: trying a wrong password for each row would lock the account."""
        player = self._player(context, Attempt(values, None))
        fields = [step for step in setup if isinstance(step, steps.Fill)]
        keeps_login = not self._job.owns_screen or "login" in self._job.source.options
        if fields and keeps_login and not await player.shows(next(step for step in setup if step.place)):
            return
        try:
            for step in setup:
                where = steps.in_words(step)
                await _play_step(player, step)
            if fields and not isinstance(setup[-1], steps.Expect):
                where = "the login"
                await player.await_absence(fields[-1])
        except (StepFailed, ActionError) as error:
            stop = Stop("failed", self._secrets.redact(f"The set-up failed at {where}: {error}"))
            raise Halted(stop, await self._with_evidence(context, Outcome("pending", stop.text))) from None
        except Stop as stop:
            raise Halted(stop, Outcome("pending", stop.text)) from None

    def _player(self, context: ReplayContext, attempt: Attempt) -> Player:
        context = replace(context, script=self._script)
        if context.screen.finder:
            return PagePlayer(context, attempt, context.screen.finder, self._start_url)
        from handrail.rpa.replay.desktop_player import DesktopPlayer

        return DesktopPlayer(context, attempt)

    async def _with_evidence(self, context: ReplayContext, outcome: Outcome) -> Outcome:
        with contextlib.suppress(DriverError):
            frame = self._journal.save_frame(await context.screen.capture())
            context.screen.take_notes()  # no model reads them
            return replace(outcome, evidence=str(self._journal.folder / frame))
        return outcome


async def _play_step(player: Player, step: steps.Step) -> None:
    is_optional = isinstance(step, steps.Acting) and step.optional and step.place
    if not is_optional or await player.shows(step):
        await player.play(step)
