"""Answering a run that waits for approval, from any task or process that can read its folder."""

import asyncio
from pathlib import Path

from handrail import events
from handrail.options import StoreOptions
from handrail.runs.journal import JOURNAL, is_live
from handrail.runs.store import find_run
from handrail.safety.answers import POLL_SECONDS, Answer, answer_run, current_user, open_question

Where = str | Path


async def next_question(run: Where, *, runs_dir: Where | None = None) -> events.ApprovalAsked | None:
    """Wait until the run asks for approval. None once it has ended."""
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
    run: Where, *, question: str | None = None, by: str | None = None, runs_dir: Where | None = None
) -> events.ApprovalAsked:
    """Approve the run's open question and return it. With `question`, only the one of that id."""
    return answer_run(_find(run, runs_dir), Answer(approved=True, by=by or current_user()), question)


async def decline(
    run: Where, note: str = "", *, question: str | None = None, by: str | None = None, runs_dir: Where | None = None
) -> events.ApprovalAsked:
    """As `approve`. Without a note the run ends; with one, the model reads it and goes on."""
    return answer_run(_find(run, runs_dir), Answer(approved=False, note=note, by=by or current_user()), question)


def _find(run: Where, runs_dir: Where | None) -> Path:
    return find_run(run, StoreOptions.read(**({"runs_dir": runs_dir} if runs_dir else {})).runs_dir)
