"""The page of the input suite. It is read through its server, so that it serves every driver alike."""

import asyncio
import contextlib
import itertools
import json
import queue
import shlex
import time
from pathlib import Path

import pytest

from handrail_drivers.browser.driver import Browser
from handrail_drivers.desktop.driver import Desktop
from handrail_drivers.host.driver import Host
from support.site import Reply, Site

SOURCES = Path(__file__).parent / "input_scenes"
PATIENCE = 10


class InputPage:
    def __init__(self, site):
        self.url = site.page((SOURCES / "index.html").read_text())
        site.page(Reply((SOURCES / "page.js").read_text(), headers={"content-type": "text/javascript"}), "/page.js")
        site.page(self._next_command, "/command")
        self._commands = queue.Queue()
        self._answers = queue.Queue()
        self._ids = itertools.count(1)

    def _next_command(self, request):
        if answer := json.loads(request.body):
            self._answers.put(answer)
        with contextlib.suppress(queue.Empty):
            return json.dumps(self._commands.get(timeout=30))
        return "{}"

    async def read(self, scene=None):
        """The page's state now, after a change of scene if one is given."""
        number = next(self._ids)
        self._commands.put({"id": number, "scene": scene})
        while (answer := await asyncio.to_thread(self._answers.get, timeout=60))["id"] != number:
            pass
        self.state = answer["state"]
        return self

    async def show(self, scene, driver):
        """Start a scene, once the page fills the driver's screen."""
        self._size = driver.size
        await self.expect(lambda: abs(self.state["window"][1] * self.zoom - driver.size.height) < 2, True)
        await self.read(scene)

    async def expect(self, reading, right):
        """Wait until `reading()` is right. This suite judges input; whether frames come late is judged elsewhere."""
        deadline = time.monotonic() + PATIENCE
        while await self.read() and reading() != right and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        assert reading() == right, f"{reading()!r} is not {right!r}"

    @property
    def zoom(self):
        """Pixels of the frame for each CSS pixel."""
        return self._size.width / self.state["window"][0]

    def at(self, name, across=0.5, down=0.5):
        x, y, width, height = self.state["elements"][name]["box"]
        return round((x + width * across) * self.zoom), round((y + height * down) * self.zoom)

    def value(self, name):
        return self.state["elements"][name]["value"]

    def scrolled(self, name):
        return tuple(self.state["elements"][name]["scroll"])

    def events(self, kind, *fields):
        found = [tuple(event[field] for field in fields) for event in self.state["events"] if event["type"] == kind]
        return [each[0] for each in found] if len(fields) == 1 else found


def chromium(url):
    """In app mode Chromium keeps no key for itself, not even F11."""
    flags = "--kiosk --no-first-run --disable-gpu --disable-background-networking --disable-component-update"
    flags += " --disable-sync --disable-quic --test-type --password-store=basic --disable-features=Translate"
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return shlex.join(["chromium", *flags.split(), only_loopback, f"--app={url}"])


@contextlib.asynccontextmanager
async def started(kind, **options):
    """A driver of the given kind, and the page that fills its screen."""
    async with contextlib.AsyncExitStack() as stack:
        page = InputPage(stack.enter_context(Site()))
        if kind == "browser":
            driver = await stack.enter_async_context(Browser(url=page.url, **options))
        else:
            driver = await stack.enter_async_context(Desktop(app=chromium(page.url), network=True, **options))
        if kind == "host":  # The private desktop stands in for the user's own screen.
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            for name in ("DISPLAY", "XAUTHORITY"):
                patch.setenv(name, driver.environment[name])
            driver = await stack.enter_async_context(Host(size=driver.size))
        yield driver, page
