"""`Browser`: the Chromium driver. It puts together the parts in the folders beside it."""

import asyncio
import contextlib
import time
from pathlib import Path
from typing import Any, Self

import playwright.async_api as pw

from handrail_drivers import actions
from handrail_drivers.actions import Action
from handrail_drivers.browser.dom.describe import describe
from handrail_drivers.browser.dom.secrets import SecretGuard
from handrail_drivers.browser.input.router import route
from handrail_drivers.browser.network.page_network import PageNetwork
from handrail_drivers.browser.options import BLANK, BrowserOptions
from handrail_drivers.browser.replay.finder import PageFinder
from handrail_drivers.browser.session.activity import Activity
from handrail_drivers.browser.session.addresses import origin_of, without_userinfo
from handrail_drivers.browser.session.contexts import attached_page, context_settings, own_page
from handrail_drivers.browser.session.isolated import World, release, worlds
from handrail_drivers.browser.session.launch import Chromium, cause_of
from handrail_drivers.browser.session.login import StorageState
from handrail_drivers.browser.session.tab import PageUnavailableError, TabSettings
from handrail_drivers.browser.settle.capture import FrameCapturer
from handrail_drivers.browser.settle.settler import PageSettler
from handrail_drivers.browser.settle.wait import wait_for_change
from handrail_drivers.browser.tabs.files import FileTransfers
from handrail_drivers.browser.tabs.tabs import BROWSER_CLOSED, Tabs
from handrail_drivers.browser.tabs.traffic import Traffic
from handrail_drivers.controls import Controls
from handrail_drivers.finding import Finder
from handrail_drivers.notes import quote
from handrail_drivers.protocol import Effects, Frame, Observation
from handrail_drivers.targets import Target
from handrail_drivers.values import Size
from handrail_sandbox.errors import ActionError, DriverError, UsageError
from handrail_sandbox.hosts import Rules
from handrail_sandbox.proxy import EgressProxy

START_FACTOR = 6
"""The first page may take this many times `settle_seconds` to arrive."""


class Browser(Controls):
    """A Chromium tab to act on: `async with Browser(url="https://example.com") as browser`.

    `options` are the fields of `BrowserOptions`. `page` is a Playwright page to drive in place of a new browser, and
    `process` a `Chromium` to share with other runs.
    """

    def __init__(
        self, url: str | None = None, *, page: pw.Page | None = None, process: Chromium | None = None, **options: Any
    ) -> None:
        if page and page.viewport_size and "size" not in options:
            options["size"] = (page.viewport_size["width"], page.viewport_size["height"])
        self.options = BrowserOptions.read(**options, **({} if url is None else {"url": url}))
        if (page or process) and (self.options.attach or self.options.profile or (page and process)):
            raise UsageError("Give only one of page, process, attach and profile: each decides which browser is used.")
        if page:
            try:
                self.options.refuse_for_borrowed()
            except ValueError as error:
                raise UsageError(f"{error}.") from None
        self._settings = context_settings(self.options)
        self._given_page, self._process = page, process
        self._activity = Activity()
        self._secrets = SecretGuard()
        self._activity.redact = self._secrets.redact
        self._files = FileTransfers(self._activity, self.options)
        self._storage_state = StorageState()
        self._stack: contextlib.AsyncExitStack | None = None

    async def __aenter__(self) -> Self:
        if self._stack:
            raise UsageError("This Browser is already running. Make another one for a second run at the same time.")
        async with contextlib.AsyncExitStack() as stack:
            try:
                await self._start(stack)
            except pw.Error as error:
                raise DriverError(f"The browser failed as it started: {cause_of(error)}. Try again.") from None
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *error: object) -> None:
        stack, self._stack = self._stack, None
        if stack:
            async with stack:
                if error[0] is None:
                    await self._files.finish()

    async def _start(self, stack: contextlib.AsyncExitStack) -> None:
        options, timeout = self.options, self.options.settle_seconds
        self._traffic = Traffic(self._activity, timeout)
        self._tabs = Tabs(self._activity, self._traffic, self._files)
        self._capturer = FrameCapturer(self._tabs, self._secrets)
        network = PageNetwork(self._tabs)
        self._settler = PageSettler(self._tabs, self._capturer, network, timeout)
        self._seen: tuple[Frame | None, float] = None, time.time()
        self._location = ""
        stack.push_async_callback(self._activity.close)
        if page := self._given_page or (await attached_page(stack, options) if options.attach else None):
            self._activity.note("hint", "This browser was not started by Handrail, so no network rules apply to it.")
            network.clock_offset = await _clock_offset(page) if options.attach else 0
            await network.start(stack, None)
        else:
            proxy = EgressProxy(
                Rules(options.url, options.allow), self._traffic.on_blocked, self._traffic.on_unreachable
            )
            await stack.enter_async_context(proxy)
            network.resends = proxy.resends
            settings = self._settings | {"proxy": {"server": proxy.url, "bypass": "<-loopback>"}}
            # Requests are held until the context has closed, since a page may send one as it goes.
            holding = await stack.enter_async_context(contextlib.AsyncExitStack())
            page = await own_page(stack, options, settings, self._process)
            await network.start(holding, page.context.browser)
        stack.callback(self._tabs.close)
        tab_settings = TabSettings(options.size, options.viewport or options.size, timeout)
        await self._tabs.start(page, tab_settings, borrowed=bool(self._given_page or options.attach))
        self._origin = origin_of(options.url or page.url)
        self._finder = PageFinder(self._tabs, self._settler, self._files, network, self._open)
        await self._open(options.url)

    async def _open(self, url: str | None) -> None:
        tab = await self._tabs.current()
        self._settler.begin()
        failure = None
        if url:
            seconds = tab.timeout * START_FACTOR
            try:
                await tab.wait_for(tab.navigate("Page.navigate", url=without_userinfo(url)), seconds)
            except PageUnavailableError:
                failure = None if tab.is_blocked else f"it gave no answer in {seconds:g} s"
        if not failure:
            await self._settler.settle(None)
        if url and (failure := failure or self._traffic.failure):
            advice = "Check the address and that its server is running. Another local host needs --allow"
            raise DriverError(f"{quote(without_userinfo(url))} did not load: {failure}. {advice}.")

    @property
    def size(self) -> Size:
        return self.options.size

    @property
    def page(self) -> pw.Page:
        """The Playwright page of the shown tab, for your own checks."""
        return self._running().shown.page

    @property
    def finder(self) -> Finder:
        self._running()
        return self._finder

    def _running(self) -> Tabs:
        if not self._stack:
            raise DriverError("The browser is not running. Use it inside `async with Browser(...)`.")
        return self._tabs

    async def describe(self, action: Action) -> Target | None:
        return await describe(await self._running().current(), action)

    async def perform(self, action: Action) -> None:
        tab = await self._running().current()
        if isinstance(action, actions.Screenshot):
            return
        if isinstance(action, actions.Wait):
            frame, seen_at = self._seen
            # With work still pending, wait for what it will change and not for what it has changed already.
            if await self._settler.has_pending_work(tab, seen_at):
                frame, seen_at = None, time.time()
            self._settler.begin(changes_since=seen_at)
            await wait_for_change(self._tabs, self._capturer, frame)
            return
        self._begin()
        await self._secrets.check(tab, action)
        try:
            # The input was sent. Settling finds out what became of the page.
            with contextlib.suppress(PageUnavailableError):
                await route(action, tab, self._tabs, self._settler)
        except (pw.Error, TimeoutError):
            raise DriverError(BROWSER_CLOSED) from None

    def _begin(self) -> None:
        unseen_change, self._activity.unseen_change = self._activity.unseen_change, None
        if unseen_change:
            raise ActionError(f"{unseen_change} after the last screenshot, so this action was not run. Look again.")
        self._settler.begin()

    async def settle(self, before: Action | None = None) -> Effects:
        self._running()
        return await self._settler.settle(before)

    async def observe(self) -> Observation:
        tabs = self._running()
        if self._activity.acting:  # A batch was cut short.
            await self._settler.settle(None)
        self._activity.unseen_change, seen_at = None, time.time()
        frame = await self._capturer.capture()
        tab = await tabs.current()
        self._seen = frame, seen_at
        self._traffic.end_batch()
        if not tab.overlay:
            release(tab)
            self._activity.spawn(World.of(tab))  # while the model thinks, and not when `describe` needs it
        if tab.url != self._location:
            self._location = tab.url
            self._activity.note("location", "The address is now {}.", tab.url)
        notes = self._activity.take_notes()
        return Observation(frame, tab.url, (*notes, *self._files.progress()))

    async def text(self) -> str:
        tab = await self._running().current()
        for _ in range(3):
            with contextlib.suppress(PageUnavailableError):
                return "\n".join([await world.call("shownText") for world in await worlds(tab)])
        return ""

    def save_downloads_in(self, folder: Path) -> None:
        self._files.folder = folder

    @property
    def allowed_hosts(self) -> tuple[str, ...]:
        return self.options.allow

    def guard_secret(self, value: str) -> None:
        self._secrets.guard(value)
        if self._stack:
            self._capturer.cancel_prefetch()

    async def type_secret(self, value: str, origins: tuple[str, ...] = ()) -> None:
        tab = await self._running().current()
        self._begin()
        await self._secrets.type(tab, value, (self._origin, *origins))

    async def export_login(self) -> dict[str, Any]:
        try:
            return await self._storage_state.export(await self._running().current())
        except pw.Error:
            raise DriverError(BROWSER_CLOSED) from None

    async def restore_login(self, login: dict[str, Any] | None, location: str) -> None:
        tab = await self._running().current()
        try:
            if login:
                await self._storage_state.restore(tab, login)
        except (pw.Error, PageUnavailableError):
            raise DriverError("The saved login could not be restored. Start a new run.") from None
        await self._open(location if origin_of(location) else self.options.url or BLANK)


async def _clock_offset(page: pw.Page) -> float:
    """The seconds by which the browser's clock is ahead of ours.

    It errs low, so settling may wait for a little more work than it must, never for less.
    """
    with contextlib.suppress(TimeoutError):
        return float(await asyncio.wait_for(page.evaluate("Date.now()"), 5)) / 1000 - time.time()
    return 0
