"""One browser step, from the action to the encoded frame, less the page's own delay: Handrail beside its peers.

Each step starts on a page that has been idle for a moment, as it is after a model's turn.
"""

import asyncio
import json
import random
import statistics
import subprocess
import time
from pathlib import Path

from browser_pages import BUTTON, DELAYS, FIELD, TEXT, judge, serve
from peers import peer_environment, peer_python

from handrail_drivers.actions import Click, Type
from handrail_drivers.browser.driver import Browser

ROUNDS, REPEATS = 2, 3
PEERS = {"plain": "Playwright, no wait", "standard": "openadapt-flow standard", "fast": "openadapt-flow fast"}
OURS = {"handrail": "Handrail", "guarded": "Handrail with a secret"}


async def step(browser, batch):
    """What the executor does with a batch."""
    for action, following in zip(batch, [*batch[1:], None], strict=True):
        await browser.describe(action)
        await browser.perform(action)
        await browser.settle(following)
    return (await browser.observe()).frame.data


async def handrail(url, *, guarded):
    times = {name: [] for name in DELAYS}
    async with Browser(url) as browser:
        if guarded:  # every frame is then searched for it
            browser.guard_secret("correct horse")
        for name in DELAYS:
            x, y = FIELD if name == "type" else BUTTON
            batch = [Click(x=x, y=y), *([Type(text=TEXT)] if name == "type" else [])]
            for _ in range(REPEATS):
                await browser.page.goto(url + name)
                await browser.observe()
                await asyncio.sleep(random.uniform(0.15, 0.17))
                began = time.perf_counter()
                times[name].append(judge(name, began, await step(browser, batch)))
    return times


def peer(python, contender, url):
    command = [python, Path(__file__).with_name("browser_step_peer.py"), contender, url, str(REPEATS)]
    return json.loads(subprocess.run(command, env=peer_environment(), stdout=subprocess.PIPE, check=True).stdout)


def median(rounds, name):
    """None if any frame was stale."""
    times = [milliseconds for times in rounds for milliseconds in times[name]]
    return None if None in times else statistics.median(times)


def row(label, cells):
    print(f"{label:28}" + "".join(f"{cell:>12}" for cell in cells))


def main():
    python, url = peer_python("openadapt-flow[browser]==2.4.0"), serve()
    rounds = {contender: [] for contender in (*PEERS, *OURS)}
    for _ in range(ROUNDS):
        for contender, results in rounds.items():
            if contender in PEERS:
                results.append(peer(python, contender, url))
            else:
                results.append(asyncio.run(handrail(url, guarded=contender == "guarded")))
    medians = {contender: [median(results, name) for name in DELAYS] for contender, results in rounds.items()}
    row("Overhead of a step, ms", DELAYS)
    for contender, cells in medians.items():
        row((PEERS | OURS)[contender], ["stale" if cell is None else f"{cell:.0f}" for cell in cells])
    for mine, contender in (("handrail", "standard"), ("handrail", "fast"), ("guarded", "fast")):
        pairs = zip(medians[mine], medians[contender], strict=True)
        row(f"{mine} / {contender}", [f"{ours / theirs:.2f}" if ours and theirs else "-" for ours, theirs in pairs])


if __name__ == "__main__":
    main()
