"""1,000 steps and 100 starts and stops on each driver, watching memory, processes, descriptors and temporary folders.

`python benchmarks/soak.py [browser] [desktop] [host]` exits with 1 if anything is left behind or keeps growing.
"""

import asyncio
import contextlib
import gc
import os
import sys
import tempfile
from pathlib import Path

import psutil

from handrail import Browser, Desktop, Host
from handrail.testing.loopback import Loopback

STEPS, ROUNDS = 1000, 100
GROWTH_MB = 25
PAGE = b"""<!doctype html><body style="margin: 0"><input autofocus style="width: 400px; height: 60px"
oninput="fetch('/')"><a href="/" style="display: block; height: 200px">Again</a>"""
TERMINAL = ["xterm", "-fullscreen", "-e", "cat"]


def vitals():
    gc.collect()
    us = psutil.Process()
    children = us.children(recursive=True)
    memory = 0
    for child in children:
        with contextlib.suppress(psutil.Error):
            memory += child.memory_full_info().pss
    return {
        "Python MB": round(us.memory_info().rss / 2**20),
        "children MB": round(memory / 2**20),
        "processes": len(children),
        "descriptors": us.num_fds(),
        "folders": len(list(Path(tempfile.gettempdir()).iterdir())),
    }


def compare(what, early, late, counted):
    print(f"{what:34}" + ", ".join(f"{name} {early[name]} → {late[name]}" for name in early), flush=True)
    return late["Python MB"] - early["Python MB"] < GROWTH_MB and all(late[name] <= early[name] for name in counted)


async def soak(name, make):
    async with make() as driver:
        for step in range(STEPS):
            await (driver.click(100, 150 if step % 20 == 0 else 30) if step % 5 == 0 else driver.type(f"{step} "))
            await driver.observe()
            if step == STEPS // 5 - 1:
                early = vitals()
        is_flat = compare(f"{name}, step {STEPS // 5} to {STEPS}", early, vitals(), ["descriptors", "folders"])
    for number in range(ROUNDS):
        async with make() as driver:
            await driver.screenshot()
        if number == ROUNDS // 10 - 1:
            early = vitals()
    counted = ["processes", "descriptors", "folders"]
    return compare(f"{name}, start {ROUNDS // 10} to {ROUNDS}", early, vitals(), counted) and is_flat


async def main(names):
    passed = []
    if "browser" in names:
        with Loopback(lambda http: http.reply(200, PAGE, content_type="text/html")) as site:
            passed.append(await soak("browser", lambda: Browser(site.url)))
    if "desktop" in names:
        passed.append(await soak("desktop", lambda: Desktop(TERMINAL)))
    if "host" in names:
        async with Desktop(TERMINAL) as stand_in:  # so that nobody's own screen is typed into
            os.environ.update(stand_in.environment)
            passed.append(await soak("host", Host))
    return all(passed)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TMPDIR"] = tempfile.tempdir = scratch
        sys.exit(not asyncio.run(main(sys.argv[1:] or ["browser", "desktop", "host"])))
