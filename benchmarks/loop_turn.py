"""The time from a model's reply to the next request, measured at the emulator, with each client in its own process.

- runtime alone: Handrail on a driver that hands out real screenshots at no cost.
- Handrail: the whole step in a real browser, with the default guards, and again with --confirm and a secret.
- plain Playwright: click, `page.screenshot()`, send. It never waits, journals or checks.
"""

import asyncio
import base64
import itertools
import multiprocessing
import os
import random
import shutil
import statistics
import tempfile
import time

import httpx
from playwright.async_api import async_playwright

from handrail import Agent, Browser
from handrail.testing import Act, Emulator, Say
from handrail.testing.loopback import Loopback
from handrail_drivers.actions import Click
from handrail_drivers.protocol import Effects, Observation
from handrail_drivers.values import Size

TURNS, WARM_UP, ROUNDS = 45, 14, 3
BUTTON = Click(x=70, y=30)
PAGE = """<!doctype html><body style="margin: 0; font: 13px sans-serif">
<button style="width: 140px; height: 60px" onclick="fill()">Next page</button>
<table id="grid" border="1" width="100%"></table><script>
let page = 0;
function fill() {
  const cell = (row, column) => `<td>Order ${(++page * 7919 + row * column) % 100003} for depot ${row + column}`;
  grid.innerHTML = Array.from({length: 36}, (_, row) => '<tr>' + [1, 2, 3, 4].map(n => cell(row, n)).join('')).join('');
}
fill()</script>"""


class TimedEmulator(Emulator):
    def __init__(self):
        super().__init__([*[Act(BUTTON, say="Turning the page.")] * TURNS, Say("Done.")])
        self.gaps, self.replied = [], None

    def _answer(self, http):
        if self.replied:
            self.gaps.append((time.perf_counter() - self.replied) * 1000)
        # Instant replies would lock a client onto the browser's frame clock, at a phase that favours or harms it.
        time.sleep(random.uniform(0.050, 0.067))
        super()._answer(http)
        self.replied = time.perf_counter()


class Album:
    """A driver that costs nothing."""

    size = Size(1280, 800)

    def __init__(self, frames):
        self.frames = itertools.cycle(frames)

    async def describe(self, action):
        return None

    async def perform(self, action):
        pass

    async def settle(self, before=None):
        return Effects()

    async def observe(self):
        return Observation(next(self.frames))


async def with_agent(driver, api, **options):
    with tempfile.TemporaryDirectory() as runs_dir:
        result = await Agent(driver, approve="routine", runs_dir=runs_dir, **api, **options).run("Page through")
    assert result.status == "completed", result


async def runtime_alone(url, api):
    async with Browser(url) as browser:
        frames = [await browser.act(BUTTON) and (await browser.observe()).frame for _ in range(TURNS + 1)]
    await with_agent(Album(frames), api)


async def handrail(url, api, **options):
    async with Browser(url) as browser:
        await with_agent(browser, api, **options)


async def handrail_guarded(url, api):
    os.environ["BENCH_PASSWORD"] = "correct horse battery"
    await handrail(url, api, confirm="pay|delete", secret="BENCH_PASSWORD")


async def plain_playwright(url, api):
    async with async_playwright() as playwright, httpx.AsyncClient(headers={"api-key": api["api_key"]}) as http:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        page = await browser.new_page(viewport={"width": 1280, "height": 800})
        await page.goto(url)

        async def screenshot(kind):
            encoded = base64.b64encode(await page.screenshot()).decode()
            return {"type": kind, "image_url": f"data:image/png;base64,{encoded}"}

        opening, turns = {"role": "user", "content": [await screenshot("input_image")]}, []
        while True:
            body = {"model": "muse-spark-1.3", "tools": [{"type": "computer"}], "store": False}
            body["input"] = [opening, *itertools.chain(*turns)]
            call = (await http.post(f"{api['base_url']}/responses", json=body)).json()["output"][-1]
            if call["type"] != "computer_call":
                return
            await page.mouse.click(call["actions"][0]["x"], call["actions"][0]["y"])
            output = {"type": "computer_call_output", "call_id": call["call_id"]}
            output["acknowledged_safety_checks"] = call["pending_safety_checks"]
            turns.append([call, {**output, "output": await screenshot("computer_screenshot")}])
            turns = turns[-6:] if len(turns) > 12 else turns


def client(contender, url, api):
    asyncio.run(contender(url, api))


def main():
    contenders = [runtime_alone, plain_playwright, handrail, handrail_guarded]
    gaps = {contender: [] for contender in contenders}
    with Loopback(lambda http: http.reply(200, PAGE.encode(), content_type="text/html")) as site:
        for contender in contenders * ROUNDS:
            with TimedEmulator() as api:
                arguments = (contender, site.url, api.options)
                process = multiprocessing.get_context("spawn").Process(target=client, args=arguments)
                process.start()
                process.join()
            assert process.exitcode == 0
            assert not api.refusals
            gaps[contender] += api.gaps[WARM_UP:]
    floor = statistics.median(gaps[plain_playwright])
    print(f"{'Reply to next request, ms':28}{'median':>8}{'mean':>8}{'vs plain':>10}")
    for contender, times in gaps.items():
        median = statistics.median(times)
        print(
            f"{contender.__name__.replace('_', ' '):28}{median:8.1f}{statistics.mean(times):8.1f}{median / floor:9.2f}x"
        )


if __name__ == "__main__":
    main()
