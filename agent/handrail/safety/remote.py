"""Answering a run that waits for approval, from any task or process that can read its folder."""

import asyncio
from pathlib import Path

from handrail import events
from handrail.options import StoreOptions
from handrail.runs.journal import JOURNAL, is_live
from handrail.runs.store import find_run
from handrail.safety.answers import POLL_SECONDS, Answer, answer_run, current_user, open_question


async def next_question(run: str | Path, *, runs_dir: str | Path | None = None) -> events.ApprovalAsked | None:
    """Wait until a run asks for approval, and return its question. Return None once the run has ended.

    Args:
        run: The run's id or its folder.
        runs_dir: str | Path to look for the id, if not in the usual folder.

    Raises:
        UsageError: There is no such run.
    """
    run_dir = _find(run, runs_dir)
    read_at_size = None
    while is_live(run_dir):
        size = (run_dir / JOURNAL).stat().st_size
        if size and size != read_at_size and (question := open_question(run_dir)):
            return question
        read_at_size = size
        await asyncio.sleep(POLL_SECONDS)
    return None


async def approve(
    run: str | Path, *, question: str | None = None, by: str | None = None, runs_dir: str | Path | None = None
) -> events.ApprovalAsked:
    """Approve the question that a run is waiting on, and return that question.

    Args:
        run: The run's id or its folder.
        question: A question's id. If the run is waiting on another, nothing is approved.
        by: Who approved, for the journal. By default, the current user.
        runs_dir: str | Path to look for the id, if not in the usual folder.

    Raises:
        UsageError: The run is missing or is not waiting for that answer.
    """
    return answer_run(_find(run, runs_dir), Answer(approved=True, by=by or current_user()), question)


async def decline(
    run: str | Path,
    note: str = "",
    *,
    question: str | None = None,
    by: str | None = None,
    runs_dir: str | Path | None = None,
) -> events.ApprovalAsked:
    """Decline the question that a run is waiting on, and return that question.

    Without a `note` the run ends as `declined`. With one, the model reads the note and goes on. The other arguments
    and the errors are those of `approve`.
    """
    return answer_run(_find(run, runs_dir), Answer(approved=False, note=note, by=by or current_user()), question)


def _find(run: str | Path, runs_dir: str | Path | None) -> Path:
    return find_run(run, StoreOptions.read(**({"runs_dir": runs_dir} if runs_dir else {})).runs_dir)
