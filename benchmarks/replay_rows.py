"""Rows into a stock Django admin form of six fields: a hand-written Playwright script, a replay, and one over Temporal.

A row's time is from one saved row to the next, as the database sees it, so start-up and the login are left out.
Memory is the peak proportional set size of all the contender's processes. Temporal's server is not counted.
"""

import asyncio
import contextlib
import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.django_admin import PASSWORD, USER, DjangoAdmin
from support.django_admin.invoices import invoice, record_invoice
from support.temporal import Temporal

ROWS, WARM_UP, ROUNDS = 24, 3, 2
HANDRAIL = [sys.executable, "-m", "handrail"]


def by_hand(url, data):
    with sync_playwright() as playwright, Path(data).open() as file:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(url)
        page.fill("#id_username", USER)
        page.fill("#id_password", PASSWORD)
        page.click("[type=submit]")
        for row in csv.DictReader(file):
            page.goto(f"{url}books/invoice/add/")
            for name in ("number", "amount", "due", "notes"):
                page.fill(f"#id_{name}", row[name])
            page.select_option("#id_supplier", label=row["supplier"])
            page.set_checked("#id_paid", row["paid"] == "1")
            page.click("[name=_save]")
            page.wait_for_selector(".messagelist .success")


def megabytes(process):
    total = 0
    for member in (process, *process.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += member.memory_full_info().pss
    return total / 2**20


def measure(admin, command, rows, worker=None):
    """Seconds a row, and peak memory. Memory is read twice only, since reading it takes time."""
    before, times, peak = len(admin.invoices()), [], 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    changed = 0
    while process.poll() is None:
        if (now := admin.database.stat().st_mtime_ns) != changed and len(admin.invoices()) - before > len(times):
            changed = now
            times.append(time.perf_counter())
            if len(times) in (WARM_UP - 1, ROWS - 1):
                peak = max(peak, megabytes(worker or process))
        time.sleep(0.01)
    assert sorted(admin.invoices()[before:], key=lambda row: row["number"]) == rows
    return (times[ROWS - 2] - times[WARM_UP]) / (ROWS - 2 - WARM_UP), peak


def main():
    os.environ["ADMIN_PASSWORD"] = PASSWORD
    results, first = {}, 0
    for name in ["hand-written Playwright", "handrail replay", "replay over Temporal"] * ROUNDS:
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            admin = stack.enter_context(DjangoAdmin(folder))
            script, data = asyncio.run(record_invoice(admin, folder)), folder / "rows.csv"
            rows, first = [invoice(number) for number in range(first, first + ROWS)], first + ROWS
            with data.open("w", newline="") as file:
                csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
            command, worker = [*HANDRAIL, "replay", script, "--data", data, "--runs-dir", folder / "runs"], None
            if "Temporal" in name:
                flags = ["--temporal", stack.enter_context(Temporal(folder)).address]
                worker = psutil.Popen(
                    [*HANDRAIL, "worker", *flags, "--runs-dir", folder / "worker"], stderr=subprocess.DEVNULL
                )
                stack.callback(worker.wait)
                stack.callback(worker.terminate)
                command += flags
            elif "Playwright" in name:
                command = [sys.executable, __file__, admin.url, data]
            results.setdefault(name, []).append(measure(admin, command, rows, worker))
    medians = {
        name: [statistics.median(column) for column in zip(*pairs, strict=True)] for name, pairs in results.items()
    }
    floor = medians["hand-written Playwright"]
    print(f"{'Django admin, one worker':26}{'ms a row':>9}{'ratio':>7}{'MB':>7}{'ratio':>7}")
    for name, (seconds, memory) in medians.items():
        print(f"{name:26}{seconds * 1000:9.0f}{seconds / floor[0]:6.2f}x{memory:7.0f}{memory / floor[1]:6.2f}x")


if __name__ == "__main__":
    by_hand(*sys.argv[1:]) if sys.argv[1:] else main()
