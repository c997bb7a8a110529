"""Finding, listing and pruning the runs in a folder."""

import contextlib
import shlex
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from handrail.events import Event, Finished, Spent, Started
from handrail.options import StoreOptions
from handrail.runs.journal import JOURNAL, Journal, is_live, read_journal
from handrail_sandbox.errors import UsageError


@dataclass(frozen=True)
class Summary:
    run_id: str
    run_dir: Path
    status: str
    """How it ended, or `running`, `crashed` or `unreadable`."""
    task: str
    started: float
    steps: int = 0
    cost_usd: float | None = None
    text: str = ""


def find_run(run: str | Path, runs_dir: Path) -> Path:
    """Return the folder of a run, given its id or its folder. Raises `UsageError` if there is none."""
    for folder in (runs_dir / run, Path(run)):
        with contextlib.suppress(OSError):  # such as a name that is too long
            if (folder / JOURNAL).is_file():
                return folder.resolve()
    raise UsageError(f"There is no run {run} in {runs_dir}. `handrail runs` lists them; check --runs-dir too.")


def run_argument(run_dir: Path) -> str:
    """Return the argument that names a run in a command with no --runs-dir."""
    return run_dir.name if run_dir.parent == StoreOptions.read().runs_dir else shlex.quote(str(run_dir))


def summarize(folder: Path, events: Sequence[Event]) -> Summary:
    first, last = events[0], events[-1]
    assert isinstance(first, Started)
    costs = [event.cost_usd for event in events if isinstance(event, Spent)]
    cost = None if None in costs else round(sum(filter(None, costs)), 6)
    if isinstance(last, Finished):
        return Summary(folder.name, folder, last.status, first.task, first.at, last.step, cost, last.text)
    return Summary(
        folder.name, folder, "running" if is_live(folder) else "crashed", first.task, first.at, last.step, cost
    )


def list_runs(runs_dir: Path) -> list[Summary]:
    """Return the runs, newest first. An unreadable one is listed as such."""
    runs = []
    for journal in runs_dir.glob(f"*/{JOURNAL}"):
        folder = journal.parent
        try:
            runs.append(summarize(folder, read_journal(folder)))
        except UsageError as error:
            runs.append(Summary(folder.name, folder, "unreadable", "", journal.stat().st_mtime, text=str(error)))
    return sorted(runs, key=lambda run: run.started, reverse=True)


def prune_runs(runs_dir: Path, days: float) -> list[Summary]:
    """Delete the runs that have not changed for `days`, downloads included. Live and unreadable runs stay."""
    pruned = []
    for run in list_runs(runs_dir):
        old = (run.run_dir / JOURNAL).stat().st_mtime <= time.time() - days * 86400
        if old and run.status not in ("running", "unreadable"):
            with Journal(run.run_dir):
                shutil.rmtree(run.run_dir)
            pruned.append(run)
    return pruned
