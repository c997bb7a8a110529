"""One desktop step: Handrail beside modal-computer-use, on the same display and the same programs.

The peer needs Python 3.12: name one in PEER_PYTHON, or have `python3.12` on PATH.
"""

import asyncio
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import peer_environment, peer_python
from PIL import Image

from handrail_drivers.actions import Click, Type
from handrail_drivers.desktop.driver import Desktop

PEER = "modal-computer-use==2.0.2"
HERE = Path(__file__).resolve().parent
REPEATS = 9
THINKING = 0.15
TEXT = "The quick brown fox, 12 jumps & <b>over</b> the lazy dog: 9%"
ACCENTED = "Zoë paid €12 for crème brûlée in Tromsø, 東京 and Москва: <ok>"
TOGGLE, COMPUTE, LAMP = (100, 50), (100, 150), (300, 50)
SCREENS = {"Tk form": [TOGGLE], "LibreOffice Calc": [(200, 300), (500, 450)]}


async def timed(desktop, step, typing=False):
    times = []
    for number in range(REPEATS):
        await asyncio.sleep(THINKING)
        began = time.perf_counter()
        await step(number)
        times.append((time.perf_counter() - began) * 1000)
        await desktop.settle()
        if typing:
            await desktop.keypress("Escape")  # in Calc, so that the next text starts in an empty cell
    return statistics.median(times)


async def measure(desktop, points):
    def click(number):
        x, y = points[number % len(points)]
        return Click(x=x, y=y)

    async def unsettled(number):
        await desktop.perform(click(number))
        await desktop.observe()

    async def settled(action):
        await desktop.act(action)
        await desktop.observe()

    figures = {"click, unsettled frame": await timed(desktop, unsettled)}
    figures["click, settled frame"] = await timed(desktop, lambda number: settled(click(number)))
    figures["60 characters"] = await timed(desktop, lambda _: desktop.perform(Type(text=TEXT)), typing=True)
    figures["60 characters, settled frame"] = await timed(desktop, lambda _: settled(Type(text=TEXT)), typing=True)
    figures["60 with accents and CJK, settled frame"] = await timed(
        desktop, lambda _: settled(Type(text=ACCENTED)), typing=True
    )
    return figures


async def stale_frames(desktop):
    async def lamp():
        return Image.open(io.BytesIO(await desktop.screenshot())).getpixel(LAMP)

    stale = 0
    for _ in range(5):
        before = await lamp()
        await desktop.click(*COMPUTE)
        stale += await lamp() == before
    return stale


async def measure_peer(python, desktop, points):
    job = json.dumps({"points": points, "text": TEXT, "repeats": REPEATS, "thinking": THINKING})
    environment = peer_environment() | desktop.environment
    command = [python, HERE / "desktop_peer.py", job]
    return json.loads(await asyncio.to_thread(subprocess.check_output, command, env=environment))


async def main():
    python = os.environ.get("PEER_PYTHON") or shutil.which("python3.12") or sys.executable
    peer = peer_python(PEER, python=python)
    print(f"Milliseconds, median of {REPEATS}, 1280x800, confined. The peer is {PEER}.\n")
    print(f"| {'':<58} | Handrail | Peer | Peer / Handrail |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        form = ["/usr/bin/python3", shutil.copy(HERE / "desktop_form.py", folder)]
        for (name, points), app in zip(SCREENS.items(), (form, "soffice --calc"), strict=True):
            async with Desktop(app, share=folder) as desktop:
                ours = await measure(desktop, points)
            async with Desktop(app, share=folder, confine=False) as desktop:  # the peer's best: shared memory is on
                theirs = await measure_peer(peer, desktop, points)
            for row, figure in ours.items():
                beside = f"{theirs[row]:4.0f} | {theirs[row] / figure:14.1f}x" if row in theirs else f"{'':4} | {'':15}"
                print(f"| {f'{name}: {row}':<58} | {figure:8.1f} | {beside} |", flush=True)
        async with Desktop(form, share=folder) as desktop:
            print(f"\nStale frames after a click that computes for a second: {await stale_frames(desktop)} of 5")


if __name__ == "__main__":
    asyncio.run(main())
