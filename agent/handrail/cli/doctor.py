"""`handrail doctor`: tries each prerequisite, and gives the command that fixes it."""

import ctypes.util
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from handrail_sandbox.environment import KEY_VARIABLES
from handrail_sandbox.errors import HandrailError

X11_LIBRARIES = {
    "xcb": "libxcb1",
    "xcb-randr": "libxcb-randr0",
    "xcb-render": "libxcb-render0",
    "xcb-shm": "libxcb-shm0",
    "xcb-xfixes": "libxcb-xfixes0",
}
FONTS = {
    ":lang=en": "fonts-dejavu-core",
    ":lang=ja": "fonts-noto-cjk",
    ":charset=1f642:color=true": "fonts-noto-color-emoji",
}


@dataclass(frozen=True, slots=True)
class Prerequisite:
    name: str
    problem: Callable[[], str | None]
    """What is wrong and how to fix it, if anything is."""
    required: bool = True


def doctor() -> int:
    """Print each check. The result is 1 if one that is not optional failed."""
    failed = False
    for check in _checks():
        try:
            problem = check.problem()
        except HandrailError as error:
            problem = str(error)
        verdict = "ok" if not problem else "FAILED" if check.required else "optional"
        print(f"{verdict:<9}{check.name}", *(problem or "").strip().splitlines(), sep="\n" + " " * 11, flush=True)
        failed |= verdict == "FAILED"
    return int(failed)


def _checks() -> Iterator[Prerequisite]:
    yield Prerequisite("API key, for all but demo and replay", _key, required=False)
    yield Prerequisite("Chromium starts, for --url", _browser)
    if sys.platform == "linux":
        yield Prerequisite("Xvfb starts, for --app", _display)
        yield Prerequisite("Openbox, for --app", lambda: _tools("openbox"))
        yield Prerequisite("X11 libraries, for --app and --display", _libraries)
        yield _confinement_check()
        yield Prerequisite("Tk, for demo --desktop", _tk, required=False)
        yield Prerequisite("x11vnc and noVNC, for --live-view", lambda: _tools("x11vnc", "websockify"), required=False)
        yield Prerequisite("Fonts for Latin, CJK and emoji", _fonts, required=False)
    yield Prerequisite("pyautogui, for --host", _host, required=False)


def _install(packages: list[str]) -> str | None:
    from handrail_sandbox.tools import install_command

    return f"Install it with: {install_command(*packages)}" if packages else None


def _key() -> None:
    from handrail.options import ModelOptions

    options = ModelOptions.read()
    if options.model_fields_set or not any(map(os.environ.get, KEY_VARIABLES)):  # or else flags will choose a key
        options.endpoint()


def _browser() -> None:
    import asyncio

    from handrail_drivers.browser.driver import Browser

    async def start() -> None:
        async with Browser() as browser:
            await browser.screenshot()

    asyncio.run(start())


def _display() -> None:
    from handrail_sandbox.display import private_display
    from handrail_sandbox.session import throwaway_folder

    with throwaway_folder() as folder, private_display(folder, (200, 200)):
        pass


def _tools(*names: str) -> str | None:
    from handrail_sandbox.tools import PACKAGES

    return _install([PACKAGES[name] for name in names if not shutil.which(name)])


def _libraries() -> str | None:
    return _install([package for name, package in X11_LIBRARIES.items() if not ctypes.util.find_library(name)])


def _confinement_check() -> Prerequisite:
    from handrail_drivers.desktop.options import DesktopOptions
    from handrail_sandbox.confinement import check_confinement

    try:
        wanted = DesktopOptions.read(app="any", display=None).confine
    except HandrailError as error:
        return Prerequisite("Desktop settings", error.__str__)
    if wanted:
        return Prerequisite("bubblewrap confines, for --app", check_confinement)
    return Prerequisite("Confinement", lambda: "It is off, since HANDRAIL_CONFINE is false.", required=False)


def _tk() -> str | None:
    python = shutil.which("/usr/bin/python3")
    works = python and not subprocess.run([python, "-c", "import tkinter"], capture_output=True, env={}).returncode
    return _install([] if works else ["python3-tk"])


def _fonts() -> str | None:
    if not (lister := shutil.which("fc-list")):
        return _install(["fontconfig", *FONTS.values()])
    home = {"HOME": os.environ.get("HOME", "/")}
    found = {query: subprocess.run([lister, query], capture_output=True, env=home).stdout for query in FONTS}
    return _install([package for query, package in FONTS.items() if not found[query]])


def _host() -> str | None:
    return None if importlib.util.find_spec("pyautogui") else 'In the clone, install it with: pip install ".[host]"'
