import csv
import os
import random
import sqlite3
import time
from collections import Counter

import pytest

from support.command import until
from support.django_admin import PASSWORD, DjangoAdmin
from support.django_admin.invoices import FIRST, invoice, record_invoice

ROWS, KILLS = int(os.environ.get("TEST_ROWS", "24")), int(os.environ.get("TEST_KILLS", "3"))
WORKERS = 2


@pytest.fixture
async def admin(tmp_path, monkeypatch):
    monkeypatch.setenv("ADMIN_PASSWORD", PASSWORD)
    with DjangoAdmin(tmp_path) as admin:
        admin.script = await record_invoice(admin, tmp_path)
        yield admin


@pytest.mark.timeout(120 + ROWS * 2 + KILLS * 10)
def test_rows_arrive_exactly_once_however_often_the_process_is_killed(admin, handrail, tmp_path):
    rows, chance = [invoice(n) for n in range(ROWS)], random.Random(6)
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([FIRST, *(row.values() for row in rows)])
    words = [
        "replay",
        admin.script,
        "--data",
        tmp_path / "rows.csv",
        "--out",
        tmp_path / "out.csv",
        "--workers",
        WORKERS,
    ]
    env = {"ADMIN_PASSWORD": PASSWORD, "MODEL_API_KEY": ""}
    for _ in range(KILLS):
        enough = len(admin.invoices()) + chance.randint(1, ROWS // KILLS // 2)
        running = handrail.start(*words, env=env)
        # It may have run out of rows, if this process was kept waiting.
        until(lambda n=enough, running=running: len(admin.invoices()) >= n or running.poll() is not None, seconds=120)
        time.sleep(chance.choice([0, chance.uniform(0, 0.5)]))
        running.kill()
        running.wait()
    last = handrail.start(*words, env=env)
    last.communicate()
    statuses = [line["status"] for line in csv.DictReader((tmp_path / "out.csv").open())]
    saved = admin.invoices()[1:]
    print(f"{ROWS} rows, {KILLS} kills, {WORKERS} workers: {Counter(statuses)}, {len(saved)} in the database")
    assert set(statuses) <= {"done", "unknown"}
    assert statuses.count("unknown") <= KILLS * WORKERS
    assert last.returncode == ("unknown" in statuses)
    assert all(row in rows for row in saved)
    assert all(
        saved.count(row) in ({1} if status == "done" else {0, 1}) for row, status in zip(rows, statuses, strict=True)
    )
    for number, (row, status) in enumerate(zip(rows, statuses, strict=True), 1):
        if status == "unknown":
            assert handrail("resolve", admin.script, number, "done" if row in saved else "retry").returncode == 0
    assert handrail(*words, env=env).returncode == 0
    assert sorted(admin.invoices()[1:], key=lambda row: row["number"]) == rows
    kept = b"".join(path.read_bytes() for path in handrail.runs_dir.rglob("*") if path.is_file())
    assert PASSWORD.encode() not in kept + admin.script.read_bytes()


async def test_an_expired_session_is_renewed_and_a_wrong_password_is_tried_once(admin, play, monkeypatch):
    def expire(event):
        if event.event == "row_ended" and event.row == 2:
            with sqlite3.connect(admin.database) as database:
                database.execute("DELETE FROM django_session")

    rows = [invoice(n) for n in range(4)]
    assert ((await play(admin.script, rows, on_event=expire)).status, admin.invoices()[1:]) == ("completed", rows)
    monkeypatch.setenv("ADMIN_PASSWORD", "wrong password")
    refused = await play(admin.script, [invoice(8), invoice(9)])
    assert (refused.status, [row.status for row in refused.rows]) == ("failed", ["pending"] * 2)
    assert "Please enter the correct username" in refused.text
