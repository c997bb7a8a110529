"""Starting Playwright and Chromium."""

import asyncio
import contextlib
import contextvars
import importlib.metadata
import json
import logging
import os
import shutil
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any, Self, TypeVar

import playwright.async_api as pw

from handrail_drivers.browser.options import BrowserOptions
from handrail_sandbox.environment import child_environment
from handrail_sandbox.errors import DriverError, UsageError

T = TypeVar("T")

CLOSE_SECONDS = 10
SUPPORTED_PLAYWRIGHT = "playwright>=1.55,<1.67"
"""The requirement in pyproject.toml. It has an upper bound because this module patches Playwright's internals."""

_TRANSPORT_MODULES = ("playwright._impl.transport", "playwright._impl._transport")
"""Where Playwright starts its Node process. The name depends on its version."""
_filter_used: contextvars.ContextVar[asyncio.Event | None] = contextvars.ContextVar("filter_used", default=None)
"""In the task that starts our Playwright, the event that `_node_environment` sets. Elsewhere None."""
_FLAGS = [
    "--disable-smooth-scrolling",
    "--disable-quic",
    # Names are looked up by the proxy alone, so that no lookup carries data out and Chromium never calls home.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--autofill-server-url=data:,",
    # WebRTC's UDP would pass by the proxy. The headless shell reads the first flag and full Chromium the second.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]
_NODE_HEAP = "--max-semi-space-size=4"  # Screenshots make Node grow its young heap tenfold, and it gains no time by it.
_INSTALL = "Install Chromium (`apt install chromium-headless-shell` or `playwright install chromium`)"


def cause_of(error: pw.Error) -> str:
    """Playwright's message without the name of its method and its call log."""
    return error.message.partition("\n")[0].split(": ", 1)[-1].rstrip(". ")


async def close_quietly(close: Callable[[], Awaitable[object]]) -> None:
    """Call `close` with a time limit and ignore its errors, since the browser may be dead or hung already."""
    with contextlib.suppress(pw.Error, OSError):
        await asyncio.wait_for(close(), CLOSE_SECONDS)


def _filter_node_environment() -> None:
    """Make Playwright start Node with `_node_environment`. It would pass on the API key, and has no setting for it."""
    transports = [sys.modules.get(name) for name in _TRANSPORT_MODULES]
    if not (patchable := [module for module in transports if hasattr(module, "get_driver_env")]):
        raise _unsupported_playwright()
    for module in patchable:
        vars(module)["get_driver_env"] = _node_environment


def _node_environment() -> dict[str, str]:
    """Playwright's environment for Node, without the API key and the user's secrets."""
    from playwright._impl._driver import get_driver_env

    withheld = os.environ.keys() - child_environment().keys()
    environment = {name: value for name, value in get_driver_env().items() if name not in withheld}
    if used := _filter_used.get():
        used.set()
        preload = json.dumps(str(Path(__file__).parents[1] / "js" / "forget_requests.js"), ensure_ascii=False)
        environment["NODE_OPTIONS"] = f"{_NODE_HEAP} {environment.get('NODE_OPTIONS', '')} --require {preload}"
    return environment


def _unsupported_playwright() -> DriverError:
    return DriverError(
        f"With Playwright {importlib.metadata.version('playwright')}, Handrail cannot keep the API key and your "
        "secrets from Playwright's Node process, so no browser was started. "
        f"Install a supported version: pip install --force-reinstall '{SUPPORTED_PLAYWRIGHT}'"
    )


async def _start(filter_used: asyncio.Event) -> pw.Playwright:
    _filter_used.set(filter_used)  # only in this task, so a Playwright that the user starts keeps its Node options
    return await pw.async_playwright().start()


@contextlib.asynccontextmanager
async def start_playwright() -> AsyncIterator[pw.Playwright]:
    """Run Playwright for the length of the block, with the API key and secrets kept from its Node process.

    Raises:
        DriverError: Node did not start, or this version of Playwright would give it the key.
    """
    _filter_node_environment()
    filter_used = asyncio.Event()
    starting = asyncio.ensure_future(_start(filter_used))
    try:
        await asyncio.wait([starting])
        if error := starting.exception():  # Playwright raises a bare Exception when Node dies as it starts.
            advice = "Reinstall the playwright package; on a minimal Debian, run `sudo apt-get install libatomic1`"
            raise DriverError(f"Playwright's Node process did not start: {str(error).rstrip('.')}. {advice}.")
        if not filter_used.is_set():
            raise _unsupported_playwright()
        yield starting.result()
    finally:
        await asyncio.wait([starting], timeout=CLOSE_SECONDS)  # If we were cancelled, Node is still to be stopped.
        if starting.done() and not starting.cancelled() and not starting.exception():
            await close_quietly(starting.result().stop)


def _find_program(playwright: pw.Playwright, options: BrowserOptions) -> str:
    if options.chromium:
        if program := shutil.which(options.chromium.expanduser()):
            return program
        raise DriverError(f"There is no browser at {options.chromium}. Correct the chromium option, or leave it out.")
    names = [] if options.headed else ["chromium-headless-shell"]
    names += ["chromium", "chromium-browser", playwright.chromium.executable_path, "google-chrome"]
    if program := next(filter(None, map(shutil.which, names)), None):
        return program
    raise DriverError(f"No browser was found. {_INSTALL}, or name one with --chromium.")


async def launch(playwright: pw.Playwright, options: BrowserOptions, launcher: Callable[..., Awaitable[T]]) -> T:
    """Start Chromium, with its sandbox on wherever that can run, and return what `launcher` does.

    Args:
        playwright: Used to find Playwright's own Chromium if the system has none.
        options: The browser's options.
        launcher: Playwright's `launch` or `launch_persistent_context`.

    Raises:
        DriverError: There is no browser, or it did not start.
    """
    program = _find_program(playwright, options)
    if options.headed and sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise DriverError("A headed browser needs a display. Set DISPLAY, or leave out --headed.")
    settings: dict[str, Any] = {
        "executable_path": program,
        "headless": not options.headed,
        "args": _FLAGS,
        "ignore_default_args": ["--hide-scrollbars"],  # A scroll bar is how a model knows that there is more.
        "env": child_environment(),
        "handle_sigint": False,  # Ctrl+C reaches Node too, and we close in our own order.
        "timeout": 60_000,
    }
    try:
        if os.geteuid() != 0:
            try:
                return await launcher(**settings, chromium_sandbox=True)
            except pw.Error as error:
                if "sandbox" not in error.message.lower():
                    raise
                logging.getLogger(__name__).warning("Chromium's sandbox cannot run on this system, so it is off")
        return await launcher(**settings, chromium_sandbox=False)
    except pw.Error as error:
        advice = "Close any other browser that uses the profile" if options.profile else _INSTALL
        raise DriverError(f"{Path(program).name} did not start: {cause_of(error)}. {advice}.") from None


class Chromium:
    """One browser process that many isolated runs share: `Browser(url, process=chromium)`.

    Args:
        **options: `headed` and `chromium`, as for `Browser`.

    Raises:
        UsageError: An option is wrong, or belongs to each `Browser`.
        DriverError: On entering, the browser did not start.
    """

    OPTIONS = ("headed", "chromium")

    def __init__(self, **options: Any) -> None:
        if other := options.keys() - set(self.OPTIONS):
            raise UsageError(f"Option {min(other)} belongs to each Browser, not to the process that they share.")
        self.options = BrowserOptions.read(**options)
        self._stack = contextlib.AsyncExitStack()
        self._browser: pw.Browser | None = None

    @property
    def browser(self) -> pw.Browser:
        """Playwright's `Browser`. Raises `DriverError` if it is not running."""
        if not (self._browser and self._browser.is_connected()):
            raise DriverError("The shared browser is not running. Use it inside `async with Chromium()`.")
        return self._browser

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            playwright = await stack.enter_async_context(start_playwright())
            self._browser = await launch(playwright, self.options, playwright.chromium.launch)
            stack.push_async_callback(close_quietly, self._browser.close)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._stack.aclose()
