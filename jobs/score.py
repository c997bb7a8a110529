"""Scores record-and-replay on real applications: `python jobs/score.py [JOB...]`. README.md has the method."""

import argparse
import contextlib
import csv
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from handrail.actions import Action
from handrail.testing import Act, Emulator, Say

JOBS = Path(__file__).parent
CACHE = Path(os.environ.get("JOBS_CACHE", JOBS.parent / ".cache" / "jobs"))
START_SECONDS = 120


class JobError(Exception):
    """A job ended before its rows could be judged."""


@dataclass
class Score:
    verdicts: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)

    @property
    def is_clean(self) -> bool:
        return set(self.verdicts) == {"right"}

    def add(self, verdict: str, remark: str) -> None:
        self.verdicts[verdict] += 1
        if verdict != "right":
            self.remarks.append(f"{verdict}: {remark}")


class Job:
    """One folder of `jobs/`, run with its scripts, runs and logs in `work`."""

    def __init__(self, name: str, work: Path) -> None:
        self.folder, self.work, self.data = JOBS / name, work, work / "data"
        self.spec = json.loads((self.folder / "job.json").read_text())
        self.environment = {**os.environ, "CACHE": str(CACHE), "LANG": "C.UTF-8", **self.spec["env"]}
        with (self.folder / "rows.csv").open(encoding="utf-8", newline="") as file:
            self.rows = list(csv.DictReader(file))

    def score(self) -> Score:
        """Install, record, compile with no edit, replay, and judge by the application's own data."""
        CACHE.mkdir(parents=True, exist_ok=True)
        self.data.mkdir(parents=True)
        self._run("install", "bash", self.folder / "install.sh")
        with self._serving() as port:
            self._handrail("compile", self._record(port), "-o", self.work / "script.yaml")
            before = self._records()
            results = self._replay()
            new = self._records()
        for record in before:
            if record in new:
                new.remove(record)
        return judge(self.rows, results, new)

    @contextlib.contextmanager
    def _serving(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = ["bash", self.folder / "serve.sh", str(port), self.data]
        with (self.work / "server.log").open("w") as log:
            server = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log, start_new_session=True)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise JobError(f"The application did not start. See {self.work / 'server.log'}.")
                time.sleep(0.1)
            yield port
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()

    def _record(self, port: int) -> str:
        """Run the recorded turns through the emulator, and return the run's folder."""
        actions = TypeAdapter(list[Action])
        turns = [
            Act(*actions.validate_python(turn["act"])) if "act" in turn else Say(turn["say"])
            for turn in json.loads((self.folder / "turns.json").read_text())
        ]
        flags = ["--url", f"http://127.0.0.1:{port}{self.spec['path']}", "--allow", f"127.0.0.1:{port}"]
        flags += [f"--var={name}={value}" for name, value in self.spec["vars"].items()]
        with Emulator(turns) as api:
            self.environment["MODEL_API_KEY"] = api.key
            flags += [*self.spec["flags"], "--approve", "routine", "--base-url", api.base_url, "--json"]
            return json.loads(self._handrail("run", self.spec["task"], *flags))["run_dir"]

    def _replay(self) -> list[dict[str, str]]:
        out = self.work / "results.csv"
        flags = ["--data", self.folder / "rows.csv", "--out", out, "--stop-after", len(self.rows)]
        try:
            self._handrail("replay", self.work / "script.yaml", *flags, *self.spec["replay_flags"])
        except JobError:  # Some rows are meant to be refused.
            if not out.exists():
                raise
        with out.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def _records(self) -> list[dict[str, str]]:
        return json.loads(self._run("judge", sys.executable, self.folder / "judge.py", self.data))

    def _handrail(self, command: str, *words: object) -> str:
        return self._run(command, sys.executable, "-m", "handrail", command, *words, "--runs-dir", self.work / "runs")

    def _run(self, name: str, *words: object) -> str:
        command = list(map(str, words))
        ended = subprocess.run(
            command, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        (self.work / f"{name}.log").write_text(ended.stdout + ended.stderr)
        if ended.returncode:
            raise JobError(f"{name} failed: {ended.stderr[-500:]}")
        return ended.stdout


def judge(rows: list[dict[str, str]], results: list[dict[str, str]], records: list[dict[str, str]]) -> Score:
    """Give a verdict on each row, and on each new record that is no row's."""
    score, unclaimed = Score(), list(records)
    for number, (row, result) in enumerate(zip(rows, results, strict=True), 1):
        own = [record for record in unclaimed if record.items() <= row.items()][:1]
        unclaimed = [record for record in unclaimed if not any(record is one for one in own)]
        is_done, is_good = result["status"] == "done", row["_expect"] == "done"
        if result["status"] == "unknown":
            verdict = "unknown"
        elif is_done != bool(own) or (is_done and not is_good):
            verdict = "WRONG"
        else:
            verdict = "right" if is_done == is_good else "missed"
        score.add(verdict, f"row {number} is {result['status']}{', and stored' * bool(own)}. {result['error']}")
    for record in unclaimed:
        score.add("WRONG", f"no row asked for {record}")
    return score


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=sorted(path.parent.name for path in JOBS.glob("*/job.json")))
    parser.add_argument("--keep", type=Path, help="a new folder for the scripts, runs and logs")
    options = parser.parse_args()
    clean = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name in (Path(job).name for job in options.jobs):
            try:
                score = Job(name, (options.keep or Path(scratch)).resolve() / name).score()
            except JobError as error:
                score = Score(remarks=[str(error)])
            clean += score.is_clean
            print(f"{name}: {'clean' if score.is_clean else 'not clean'} {dict(score.verdicts)}", flush=True)
            print(*(f"    {remark[:300]}\n" for remark in score.remarks), sep="", end="")
    print(f"{clean} of {len(options.jobs)} jobs are clean.")
    return clean < len(options.jobs)


if __name__ == "__main__":
    sys.exit(main())
