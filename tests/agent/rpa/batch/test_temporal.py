import csv
import os
import signal
import socket
import threading
from collections import Counter

import pytest

from support.books import FIRST, invoices
from support.command import Handrail, finish, until
from support.recorder import At, enter, record
from support.temporal import Temporal

ROWS = int(os.environ.get("TEST_ROWS", "30"))
SECRET = {"PIN": "marker-pin-4711"}


@pytest.fixture
def temporal(tmp_path):
    with Temporal(tmp_path) as server:
        yield server


@pytest.fixture
def fleet(temporal, tmp_path):
    """Starts workers, which share no folder with the submitter."""
    machine = Handrail(tmp_path / "elsewhere")
    yield lambda: machine.start("worker", "--temporal", temporal.address, env=SECRET, stderr=None)
    machine.close()


@pytest.fixture
async def job(books, temporal, tmp_path, monkeypatch):
    """Gives the command that submits some rows. The script types a secret that only the workers have."""
    books.fields.append("<p><label>PIN <input name=pin></label>")
    with monkeypatch.context() as patch:
        patch.setenv("PIN", SECRET["PIN"])
        turns = [[*enter("[name=number]", "INV-001\tNorthw\t42.50\t{{PIN}}"), At("[value=Save]")], "Saved."]
        script = await record(books.url, turns, FIRST, tmp_path, secret="PIN")
    books.saved.clear()

    def job(rows):
        with (tmp_path / "rows.csv").open("w", newline="") as file:
            csv.writer(file).writerows([FIRST, *(row.values() for row in rows)])
        return ["replay", script, "--data", file.name, "--out", tmp_path / "out.csv", "--temporal", temporal.address]

    job.statuses = lambda: [line["status"] for line in csv.DictReader((tmp_path / "out.csv").open())]
    return job


@pytest.mark.timeout(240 + ROWS * 2)
def test_rows_arrive_once_though_a_worker_dies_and_the_server_restarts(books, job, fleet, temporal, handrail):
    rows = invoices(ROWS)
    submitter = handrail.start(*job(rows))
    assert "No worker is on the task queue" in submitter.stderr.readline() + submitter.stderr.readline()
    workers = [fleet() for _ in range(3)]
    until(lambda: len(books.saved) >= ROWS // 5, seconds=120)
    workers[0].kill()
    submitter.kill()
    submitter = handrail.start(*job(rows))
    until(lambda: len(books.saved) >= ROWS // 2, seconds=120 + ROWS)
    temporal.restart()
    submitter.communicate()
    statuses, saved = job.statuses(), Counter(row["number"] for row in books.saved)
    print(f"{ROWS} rows: {Counter(statuses)}, {len(books.saved)} saved")
    assert set(statuses) <= {"done", "unknown"}
    assert statuses.count("unknown") <= 3
    assert set(saved.values()) == {1}
    assert all(
        {**row, "pin": SECRET["PIN"]} in books.saved for row, s in zip(rows, statuses, strict=True) if s == "done"
    )
    stored = b"".join(path.read_bytes() for path in temporal.database.parent.glob("temporal.db*"))
    assert (b"Acme Ltd" in stored, SECRET["PIN"].encode() in stored, b"\x89PNG" in stored) == (True, False, False)
    handrail.runs_dir = handrail.runs_dir.with_name("another machine")
    handrail(*job(rows))
    assert (job.statuses(), len(books.saved)) == (statuses, sum(saved.values()))


def test_a_row_whose_worker_died_runs_again_before_its_commit_and_is_unknown_after(books, job, fleet, handrail):
    held, release = [], threading.Event()

    def hold_the_first_save(form):
        if not held:
            held.append(form["number"])
            release.wait(60)

    books.on_save = hold_the_first_save
    first = fleet()
    submitter = handrail.start(*job(invoices(2)))
    until(lambda: held)
    books.delay, seen = 3, len(books.site.requests)
    second = fleet()
    until(lambda: len(books.site.requests) > seen)
    first.kill()
    second.kill()
    books.delay = 0
    release.set()
    last = fleet()
    assert finish(submitter).returncode == 1
    assert dict(zip(("002", "003"), job.statuses(), strict=True)) == {"002": "done", "003": "done", held[0]: "unknown"}
    assert sorted(row["number"] for row in books.saved) == ["002", "003"]

    bad = [{**row, "amount": "-1"} for row in invoices(12, start=20)]
    assert handrail(*job(bad), "--stop-after", "2").returncode == 1
    assert set(job.statuses()) == {"refused", "pending"}
    last.send_signal(signal.SIGTERM)
    assert last.wait(60) == 130


def test_an_unreachable_server_is_named(script, handrail):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        for words in (["worker"], ["replay", script, *(f"--var={name}={value}" for name, value in FIRST.items())]):
            done = handrail(*words, "--temporal", address)
            assert (done.returncode, f"Cannot reach Temporal at {address}" in done.err) == (5, True)
