"""Programs to drive on a desktop, and ways to see what happened to them."""

import asyncio
import contextlib
import io
import os
import shutil
import subprocess
import time
from pathlib import Path

import psutil
from PIL import Image

from handrail_drivers.desktop.driver import Desktop
from handrail_drivers.desktop.x11.connection import Connection
from handrail_drivers.desktop.x11.keyboard import KEY_PRESS, KEY_RELEASE

PYTHON = "/usr/bin/python3"
BUTTONS = [
    "instant",
    "compute",
    "block",
    "thread",
    "process",
    "animate",
    "soon",
    "timer",
    "later",
    "nap",
    "request",
    "download",
    "dialog",
    "relogin",
    "hang",
    "crash",
    "quit",
]
TEXT_BOX = (600, 400)
F3 = 69


def rounds(usual):
    """How often a repeated test repeats. `ROUNDS=10 pytest ...` runs the long form."""
    return int(os.environ.get("ROUNDS", usual))


def panel_command(folder, *habits):
    return [PYTHON, shutil.copy(Path(__file__).with_name("panel.py"), folder), folder, *habits]


def panel(folder, *habits, **options):
    return Desktop(panel_command(folder, *habits), share=folder, **options)


def button(name):
    return 100, BUTTONS.index(name) * 40 + 20


async def picture(driver):
    return Image.open(io.BytesIO(await driver.screenshot())).convert("RGB")


async def lamp(driver):
    """How often the frame shows the panel's lamp to have changed."""
    return (await picture(driver)).getpixel((400, 100))[0]


async def panel_text(driver, folder):
    await driver.keypress("F2")
    return (folder / "text").read_text()


def on(desktop, *command, **options):
    """Run an X program on a desktop, and give its output."""
    environment = os.environ | desktop.environment
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def connected(desktop):
    cookie = Path(desktop.environment["XAUTHORITY"]).read_bytes()[-16:]
    return contextlib.closing(Connection(desktop.environment["DISPLAY"], cookie))


def light_lamp(desktop):
    """Behind the driver's back."""
    with connected(desktop) as x:
        for kind in (KEY_PRESS, KEY_RELEASE):
            x.send_input(kind, F3)
        x.sync()


def held_down(desktop):
    """The keycodes and the buttons that the server has down."""
    with connected(desktop) as x:
        bits = int.from_bytes(bytes(x.core.QueryKeymap().reply().keys.list), "little")
        return [code for code in range(256) if bits >> code & 1], x.core.QueryPointer(x.root).reply().mask >> 8 & 31


def processes_of(desktop):
    """Every process of a desktop. Its supervisors carry the name of its folder."""
    folder = str(Path(desktop.environment["XAUTHORITY"]).parent)
    supervisors = [child for child in psutil.Process().children() if folder in command_line(child)]
    return [process for supervisor in supervisors for process in (supervisor, *supervisor.children(recursive=True))]


def command_line(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []


def alive(processes):
    return [process for process in processes if process.is_running() and command_line(process)]


async def eventually(condition, patience=20):
    deadline = time.monotonic() + patience
    while not (met := condition()) and time.monotonic() < deadline:
        await asyncio.sleep(0.02)
    return met


async def run_batch(driver, *batch):
    """As the executor does. Gives the number of actions that ran."""
    for count, (action, upcoming) in enumerate(zip(batch, [*batch[1:], None], strict=True), 1):
        await driver.perform(action)
        if (await driver.settle(before=upcoming)).interruption:
            return count
    return len(batch)


def chromium(url):
    flags = "--kiosk --no-first-run --disable-gpu --disable-background-networking --password-store=basic"
    return ["chromium", *flags.split(), "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", url]
