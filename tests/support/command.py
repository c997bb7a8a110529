"""Runs the real `handrail` command."""

import json
import os
import subprocess
import sys
import time

from handrail.runs.journal import read_journal
from handrail.testing import Emulator


class Handrail:
    def __init__(self, runs_dir):
        self.runs_dir = runs_dir
        self.environment = {**os.environ, "MODEL_API_KEY": Emulator.key}
        self.started = []

    def start(self, *words, env=None, **popen):
        command = [sys.executable, "-m", "handrail", *map(str, words), "--runs-dir", str(self.runs_dir)]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **popen}
        environment = {**self.environment, **(env or {})}
        self.started.append(subprocess.Popen(command, env=environment, text=True, start_new_session=True, **pipes))
        return self.started[-1]

    def __call__(self, *words, **options):
        return finish(self.start(*words, **options))

    def wait_for(self, kind, count=1):
        """The only run's folder, once its journal holds that many events of a kind."""

        def reached():
            journals = list(self.runs_dir.glob("*/journal.jsonl"))
            seen = journals and journals[0].read_text().count(f'"event":"{kind}"') >= count
            return seen and journals[0].parent

        return until(reached)

    def events(self, kind):
        (run_dir,) = [path for path in self.runs_dir.iterdir() if path.is_dir()]
        return [event for event in read_journal(run_dir) if event.event == kind]

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()


def finish(process):
    process.out, process.err = process.communicate(timeout=150)
    assert "Traceback" not in (process.err or ""), process.err
    process.json = json.loads(process.out) if "--json" in process.args and process.out else None
    return process


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result
