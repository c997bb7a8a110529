"""The peer's half of desktop_step.py. It runs in the peer's own environment, with its default settings."""

import asyncio
import json
import os
import statistics
import sys
import time

from modal_computer_use.daemon.desktop.x11 import X11DesktopBackend
from modal_computer_use.models import ScreenshotOptions


async def main(points, text, repeats, thinking):
    backend = X11DesktopBackend(1280, 800, os.environ["DISPLAY"])

    async def click(number):
        await backend.mouse_click(*points[number % len(points)])
        await backend.screenshot_bytes(ScreenshotOptions(format="png", show_cursor=False))

    times = {}
    for name, step in {"click, unsettled frame": click, "60 characters": lambda _: backend.keyboard_type(text)}.items():
        for number in range(repeats):
            await asyncio.sleep(thinking)
            began = time.perf_counter()
            await step(number)
            times.setdefault(name, []).append((time.perf_counter() - began) * 1000)
    print(json.dumps({name: statistics.median(values) for name, values in times.items()}))


asyncio.run(main(**json.loads(sys.argv[1])))
