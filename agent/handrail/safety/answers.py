"""Questions for a person, their answers, and the files through which another process gives one."""

import asyncio
import os
import pwd
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from handrail import events
from handrail.runs.journal import is_live, read_journal, write_private
from handrail.runs.store import run_argument
from handrail_drivers.actions import Action
from handrail_drivers.values import Value
from handrail_sandbox.errors import UsageError

POLL_SECONDS = 0.05


def current_user() -> str:
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # a container can run as a user id that has no name
        return f"uid {os.getuid()}"


@dataclass(frozen=True)
class Question:
    """What an approver is asked."""

    checks: tuple[events.Check, ...]
    """The reasons for asking."""
    actions: tuple[Action, ...]
    """Empty when the call is to one of the user's functions."""
    words: tuple[str, ...]
    """Each action, or the function call, in words."""
    commentary: str
    """What the model said with the call."""
    location: str
    """The URL, or the title of the active window."""
    frame: Path
    """The screen with the targets marked."""


class Answer(Value):
    """The answer to a `Question`, in place of True or False. Declining with a note lets the run go on."""

    approved: bool = Field(strict=True)
    note: str = ""
    """With a decline, what the model should do instead."""
    by: str = Field(default_factory=current_user)
    """Who answered, for the journal."""
    routine_too: bool = False
    """Also approve routine checks for the rest of this run."""


Approver = Callable[[Question], bool | Answer | Awaitable[bool | Answer]]
"""A function, sync or async, that answers each `Question`."""


class AnswerFile:
    """The file that holds the answer to one question. The first writer wins."""

    def __init__(self, run_dir: Path, question_id: str) -> None:
        self._path = run_dir / "answers" / f"{question_id}.json"

    def post(self, answer: Answer | None) -> Answer | None:
        """Write an answer, or None to close the question, and return whichever answer was written first."""
        write_private(self._path, answer.model_dump_json().encode() if answer else b"", replace=False)
        return self._read()

    @property
    def is_closed(self) -> bool:
        return self._path.exists()

    async def wait(self) -> Answer | None:
        while not self.is_closed:
            await asyncio.sleep(POLL_SECONDS)
        return self._read()

    def _read(self) -> Answer | None:
        data = self._path.read_bytes()
        return Answer.model_validate_json(data) if data else None


def open_question(run_dir: Path) -> events.ApprovalAsked | None:
    """The oldest question that a live run is waiting on."""
    asked = None
    for event in read_journal(run_dir):
        if isinstance(event, events.Started | events.Finished):
            asked = None
        elif isinstance(event, events.ApprovalAsked) and not asked and not AnswerFile(run_dir, event.id).is_closed:
            asked = event
    return asked if is_live(run_dir) else None


def answer_run(run_dir: Path, answer: Answer, question_id: str | None = None) -> events.ApprovalAsked:
    """Answer a run's open question, and return that question."""
    question = open_question(run_dir)
    if not question and not is_live(run_dir):
        raise UsageError(
            f"Run {run_dir.name} is not running, so there is nothing to approve. "
            f"Start it again with `handrail resume {run_argument(run_dir)} --wait-approval 600`, then answer."
        )
    if not question or question_id not in (None, question.id):
        raise UsageError(f"Run {run_dir.name} is not waiting for that answer. `handrail show` tells what it is doing.")
    if AnswerFile(run_dir, question.id).post(answer) != answer:
        raise UsageError(f"The question of run {run_dir.name} was already answered, or its time ran out.")
    return question
