"""Each feature at a usual size and at ten times that, beside a floor where there is one.

`python benchmarks/scale.py [NAME ...]` runs some of: start steps typing pages desktop report compile rows runs.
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

import mcp
import openpyxl
import psutil
from playwright.async_api import async_playwright

from handrail import Agent, Browser, Chromium, Desktop, compile_run, events, sync
from handrail.rpa.batch.batch import Batch
from handrail.rpa.batch.ledger import Keying, Ledger
from handrail.rpa.rows.outcomes import Outcome
from handrail.runs.journal import Journal
from handrail.testing import Act, Emulator, Say
from handrail.testing.loopback import Loopback
from handrail.viewer.report import write_report
from handrail_drivers.actions import Click, Type
from handrail_drivers.protocol import Frame

HANDRAIL = [sys.executable, "-m", "handrail"]
BUTTON, FIELD = Click(x=60, y=30), Click(x=300, y=30)
PAGE = """<!doctype html><meta charset="utf-8"><body style="margin: 0">
<button style="width: 120px; height: 60px; vertical-align: top"
  onclick="said.textContent = 'Entry ' + ++said.value + ' was saved.'; fetch('/', {method: 'POST'})">Save</button>
<textarea aria-label="Notes" style="width: 400px; height: 60px"></textarea><data id="said" value="0"></data><table>"""
ROW = "<tr><td>Order {0}<td>Depot {0}<td>{0}.50<td><a href='/edit/{0}'>Edit</a>"
SCRIPT = """{format: 1, id: scale, browser: {url: 'http://127.0.0.1:1'},
variables: {name: text, amount: number, due: date},
steps: [{click: Save}, {expect: saved}]}"""


def show(what, *cells):
    print(f"{what:72}" + "".join(f"{cell:>12.0f}" if cell is not None else f"{'':12}" for cell in cells), flush=True)


@contextlib.contextmanager
def stopwatch(times):
    began = time.perf_counter()
    yield
    times.append((time.perf_counter() - began) * 1000)


async def median(work, repeats=7):
    times = []
    for _ in range(repeats):
        with stopwatch(times):
            await work()
    return statistics.median(times)


@contextlib.asynccontextmanager
async def plain_page(url):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        page = await browser.new_page(viewport={"width": 1280, "height": 800})
        await page.goto(url)
        yield page


def command(*words):
    return asyncio.to_thread(subprocess.run, list(map(str, words)), capture_output=True, check=True)


def mcp_client(url, folder):
    words = [*HANDRAIL[1:], "mcp", "--url", url, "--runs-dir", str(folder)]
    return mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=words))


async def start(url, folder):
    floor = await median(lambda: command(sys.executable, "-c", "import typer, pydantic_settings, rich.console"))
    show("--help, ms (floor: importing its libraries)", await median(lambda: command(*HANDRAIL, "--help")), None, floor)

    async def plain():
        async with plain_page(url) as page:
            await page.screenshot()

    async def with_async():
        async with Browser(url) as browser:
            await browser.screenshot()

    def with_sync():
        with sync.Browser(url) as browser:
            browser.screenshot()

    async def with_cli():
        with Emulator([Say("Done.")]) as api:
            await command(*HANDRAIL, "run", "Look", "--url", url, "--base-url", api.base_url, "--runs-dir", folder)

    async def with_mcp():
        async with mcp_client(url, folder) as client:
            await client.call_tool("screenshot")

    floor = await median(plain, 3)
    ways = {"async": with_async, "sync": lambda: asyncio.to_thread(with_sync), "CLI": with_cli, "MCP": with_mcp}
    for name, way in ways.items():
        show(f"Start, first frame, stop: {name}, ms (floor: Playwright)", await median(way, 3), None, floor)


async def steps(url, folder):
    figures = []
    for count in (200, 2000):
        marks = []

        def script(request, count=count, marks=marks):
            api.requests.clear()
            if request.turn in (20, count):
                marks.append((time.perf_counter(), psutil.Process().children()[0].memory_info().rss / 2**20))
            return Act(BUTTON, say="Saving one more.") if request.turn < count else Say("Done.")

        with Emulator(script) as api:
            flags = ["--url", url, "--base-url", api.base_url, "--runs-dir", folder, "--approve", "routine"]
            await command(*HANDRAIL, "run", "Save", *flags, "--max-steps", 9999)
        figures.append(((marks[1][0] - marks[0][0]) * 1000 / (count - 20), marks[1][1]))
    show("A run of 200 and 2,000 steps, CLI: ms a step", *(time for time, _ in figures))
    show("  memory of the Python process at the end, MB", *(memory for _, memory in figures))


async def typing(url, folder):
    texts = [("Zoë ordered 12 <crates> of tea. " * 400)[:length] for length in (1000, 10_000)]
    async with plain_page(url) as page:
        await page.click("textarea")
        floor = await median(lambda: page.keyboard.type(texts[0]), 1)
    async with Browser(url) as browser:
        await browser.act(FIELD)
        times = [await median(lambda text=text: browser.type(text), 1) for text in texts]
    show("Type 1,000 and 10,000 characters, ms (floor: Playwright)", *times, floor)
    async with Desktop(["xterm", "-e", "sh", "-c", "stty -icanon; cat >/dev/null"]) as desktop:
        show("  on a desktop, ms", *[await median(lambda text=text: desktop.type(text), 1) for text in texts])


async def agent_step(address, folder, thinking):
    """From the model's reply to its next request."""
    asked, answered = [], []

    def script(request):
        asked.append(time.perf_counter() * 1000)
        time.sleep(thinking)
        answered.append(time.perf_counter() * 1000)
        return Act(BUTTON) if request.turn < 12 else Say("Done.")

    with Emulator(script) as api:
        async with Browser(address) as browser:
            await Agent(browser, approve="routine", runs_dir=folder, **api.options).run("Save")
    return statistics.median(map(float.__sub__, asked[1:], answered))


async def pages(url, folder):
    figures = {}
    for rows in (1000, 10_000):
        address = f"{url}/{rows}"
        async with plain_page(address) as page:

            async def plain(page=page):
                await page.mouse.click(BUTTON.x, BUTTON.y)
                await page.screenshot()

            figures.setdefault("plain Playwright", []).append(await median(plain))
        for name, thinking in {"async agent": 0, "the same, if the model takes 0.3 s": 0.3}.items():
            figures.setdefault(name, []).append(await agent_step(address, folder, thinking))
        with sync.Browser(address) as browser:
            step = lambda browser=browser: (browser.act(BUTTON), browser.screenshot())  # noqa: E731
            figures.setdefault("sync driver", []).append(await median(lambda step=step: asyncio.to_thread(step)))
        async with mcp_client(address, folder) as client:
            call = lambda client=client: client.call_tool("act", {"actions": [BUTTON.model_dump()]})  # noqa: E731
            figures.setdefault("MCP", []).append(await median(call))
    for name, times in figures.items():
        show(f"A step on 1,000 and 10,000 rows: {name}, ms", *times)


async def desktop(url, folder):
    times = []
    for screen in ("1280x800", "3840x2400"):
        async with Desktop("mousepad", screen=screen) as driver:

            async def step(driver=driver):
                await driver.type("a")
                await driver.screenshot()

            times.append(await median(step))
    show("A step on a 1280x800 and a 4K desktop, ms", *times)


async def report(url, folder):
    async with Browser(f"{url}/100") as browser:
        picture = await browser.screenshot()
    writing, opening = [], []
    for count in (500, 5000):
        with Journal.create(folder) as journal:
            journal.record(events.Started(run_id="long", task="Save", size=(1280, 800), driver="browser"))
            for journal.step in range(1, count + 1):
                journal.record(events.Decided(commentary="Saving one more."))
                journal.record(events.ActionStarted(action=BUTTON))
                journal.record(events.ActionFinished())
                journal.record(events.Observed(frame=journal.save_frame(Frame(picture + b"%d" % (journal.step % 99)))))
        with stopwatch(writing):
            path = write_report(journal.folder)
        async with plain_page("about:blank") as page:
            with stopwatch(opening):
                await page.goto(path.as_uri())
                await page.screenshot()
    show("The report of 500 and 5,000 steps: writing, ms", *writing)
    show("  opening and drawing, ms", *opening)


async def compile(url, folder):
    times = []
    for count in (20, 200):
        with Emulator([*(Act(FIELD, Type(text=f"note {n} "), BUTTON) for n in range(count)), Say("Done.")]) as api:
            async with Browser(url) as browser:
                result = await Agent(browser, approve="routine", runs_dir=folder, max_steps=999, **api.options).run(
                    "Save"
                )
        with stopwatch(times):
            compile_run(result.run_dir, folder / f"{count}.yaml")
    show("Compile 60 and 600 actions, ms", *times)


async def rows(url, folder):
    (folder / "rows.yaml").write_text(SCRIPT)
    figures = {}
    for count in (10_000, 100_000):
        lines = [["Name", "Amount", "Due"], *([f"Zoë {n}", f"{n},50", f"{n % 28 + 1}.3.2026"] for n in range(count))]
        with (folder / "rows.csv").open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows(lines)
        book = openpyxl.Workbook(write_only=True)
        list(map(book.create_sheet().append, lines))
        book.save(folder / "rows.xlsx")
        for kind in ("xlsx", "csv"):
            with stopwatch(figures.setdefault(f"read and check {kind.upper()}", [])):
                batch = Batch(
                    folder / "rows.yaml", folder / f"rows.{kind}", {}, {"runs_dir": folder, "batch": str(count)}
                )
        with Ledger(folder) as ledger:
            ledger.enrol(Keying("job", "scale"), batch.rows)
            ledger._db.execute("PRAGMA synchronous = OFF")
            for row in batch.rows:
                ledger.record(row.key, "", Outcome("done"))
        with stopwatch(figures.setdefault("look up and write results", [])):
            await batch.run()
    for name, times in figures.items():
        show(f"10,000 and 100,000 rows: {name}, ms", *times)


async def runs(url, folder):
    async def one(process):
        with Emulator([*[Act(BUTTON)] * 10, Say("Done.")]) as api:
            async with Browser(url, process=process) as browser:
                result = await Agent(browser, approve="routine", runs_dir=folder, **api.options).run("Save")
        assert result.status == "completed"

    async with Chromium() as process:
        await one(process)
        times = [await median(lambda n=n: asyncio.gather(*(one(process) for _ in range(n))), 1) / n for n in (1, 16)]
    show("1 and 16 runs of 10 steps at once, ms a run", *times)


def serve(http):
    count = int(http.path[1:]) if http.path[1:].isdecimal() else 0
    http.reply(200, (PAGE + "".join(map(ROW.format, range(count)))).encode(), content_type="text/html")


async def main(names):
    os.environ["MODEL_API_KEY"] = Emulator.key
    print(f"{'':72}{'usual':>12}{'large':>12}{'floor':>12}")
    for case in (start, steps, typing, pages, desktop, report, compile, rows, runs):
        if case.__name__ in names or not names:
            with Loopback(serve) as site, tempfile.TemporaryDirectory() as folder:
                await case(site.url, Path(folder))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
