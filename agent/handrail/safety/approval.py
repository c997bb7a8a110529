"""Gets approval before anything runs: from the `approve` mode, a person or the user's function."""

import asyncio
import secrets
from collections.abc import Awaitable, Sequence
from typing import Literal

from handrail import events
from handrail.options import ApprovalOptions
from handrail.runs.journal import Journal
from handrail.runs.result import Stop
from handrail.safety.answers import Answer, AnswerFile, Question
from handrail.safety.answers import Approver as Approver
from handrail.safety.callbacks import call_back
from handrail.safety.limits import Limits
from handrail.safety.prompt import ask_terminal, has_terminal
from handrail.safety.readable_screen import ReadableScreen
from handrail.safety.snapshot import ApprovalSnapshot
from handrail_drivers.actions import Action
from handrail_drivers.notes import QUOTE_LIMIT

ROUTINE = events.Check(code="computer_action_requires_confirmation", message="Review this before it runs.")
CONFIRM_CODE = "handrail_confirm"


class DeclinedWithNote(Exception):
    """A call was declined with a note, so the run goes on in a new conversation."""


class Approvals:
    """Asks for a run's approvals, and journals each question and answer."""

    def __init__(
        self,
        options: ApprovalOptions,
        approver: Approver | None,
        screen: ReadableScreen,
        journal: Journal,
        limits: Limits,
    ) -> None:
        self._mode = "ask" if approver else options.approve
        self._wait = options.wait_approval
        self._approver = approver
        self._screen = screen
        self._journal = journal
        self._limits = limits
        self.commentary = ""
        """What the model said with the calls now being judged."""

    async def require(self, checks: Sequence[events.Check], actions: Sequence[Action] = (), call: str = "") -> bool:
        """Get approval as `obtain` does, and return whether the screen is still as it was approved."""
        return await self.still_hold([await self.obtain(checks, actions, call)])

    async def still_hold(self, snapshots: Sequence[ApprovalSnapshot | None]) -> bool:
        return all([await seen.still_holds(self._screen) for seen in snapshots if seen and seen.actions])

    async def obtain(
        self, checks: Sequence[events.Check], actions: Sequence[Action] = (), call: str = ""
    ) -> ApprovalSnapshot | None:
        """Get approval for `actions`, or for the function `call`. Raises `Stop` or `DeclinedWithNote` without it.

        Returns what was shown to whoever approved, or None if the `approve` mode covered it.
        """
        codes = tuple(check.code for check in checks)
        if all(map(self._is_preapproved, codes)):
            self._journal.record(events.ApprovalAnswered(answer="approved", by=f"--approve {self._mode}", codes=codes))
            return None
        snapshot = await ApprovalSnapshot.take(self._screen, actions)
        shown = map(self._screen.secrets.redact_value, actions)
        words = (call,) if call else tuple(map(events.in_full, shown, snapshot.targets))
        frame = self._journal.save_frame(await asyncio.to_thread(snapshot.marked))
        asked = events.ApprovalAsked(
            id=secrets.token_hex(6), checks=tuple(checks), actions=words, commentary=self.commentary, frame=frame
        )
        self._journal.record(asked)
        question = Question(
            asked.checks, snapshot.actions, words, self.commentary, snapshot.location, self._journal.folder / frame
        )
        answer_file = AnswerFile(self._journal.folder, asked.id)
        self._apply_answer(asked, answer_file.post(await self._first_answer(question, answer_file)))
        return snapshot

    def _is_preapproved(self, code: str) -> bool:
        if code == CONFIRM_CODE:
            return False
        return self._mode == "all" or (self._mode == "routine" and code == ROUTINE.code)

    async def _first_answer(self, question: Question, answer_file: AnswerFile) -> Answer | None:
        askers: list[Awaitable[Answer | None]] = [answer_file.wait()] if self._wait else []
        if self._approver:
            askers.append(self._ask_approver(self._approver, question))
        elif has_terminal():
            askers.append(ask_terminal(question))
        if not askers:
            return None
        tasks = [asyncio.ensure_future(asker) for asker in askers]
        try:
            if self._approver and not self._wait:  # nothing else would end the wait for a function that hangs
                async with self._limits.in_time():
                    return await tasks[0]
            with self._limits.paused():
                done, _ = await asyncio.wait(tasks, timeout=self._wait or None, return_when=asyncio.FIRST_COMPLETED)
            return done.pop().result() if done else None
        finally:
            for task in tasks:
                task.cancel()

    async def _ask_approver(self, approver: Approver, question: Question) -> Answer:
        name = getattr(approver, "__name__", type(approver).__name__)
        try:
            answer = await call_back(approver, question)
        except Exception as error:
            return Answer(approved=False, by=f"{name}, which raised {error!r}")
        return answer if isinstance(answer, Answer) else Answer(approved=answer is True, by=name)

    def _apply_answer(self, asked: events.ApprovalAsked, answer: Answer | None) -> None:
        verdict: Literal["approved", "declined", "unanswered"]
        verdict = "unanswered" if answer is None else "approved" if answer.approved else "declined"
        by, note = map(self._screen.secrets.redact, (answer.by, answer.note) if answer else ("", ""))
        codes = tuple(check.code for check in asked.checks)
        self._journal.record(events.ApprovalAnswered(id=asked.id, answer=verdict, by=by, codes=codes, note=note))
        what = "; ".join(asked.actions)[:QUOTE_LIMIT]
        if answer is None:
            mode = ", or with --approve routine" if set(codes) == {ROUTINE.code} else ""
            raise Stop(
                "needs_approval",
                f"This needs approval ({', '.join(dict.fromkeys(codes))}) and did not run: {what}. "
                f"Resume the run on a terminal, or with --wait-approval SECONDS{mode}.",
            )
        if not answer.approved:
            raise DeclinedWithNote if note else Stop("declined", f"Declined by {by}, so this did not run: {what}.")
        if answer.routine_too and self._mode == "ask":
            self._mode = "routine"
