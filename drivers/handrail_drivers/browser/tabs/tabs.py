"""The tabs of one run, and which of them is shown."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any

import playwright.async_api as pw

from handrail_drivers.browser.options import BLANK
from handrail_drivers.browser.session.activity import Activity
from handrail_drivers.browser.session.scripts import TRACKER
from handrail_drivers.browser.session.tab import Tab, TabSettings
from handrail_drivers.browser.tabs.files import FileTransfers
from handrail_drivers.browser.tabs.traffic import Traffic
from handrail_drivers.browser.ui.dialogs import show_dialog
from handrail_sandbox.errors import DriverError

OPEN_SECONDS = 20
BROWSER_CLOSED = "The browser has closed or crashed. Start the run again, or resume it."


class Tabs:
    """Follows the pages of one browser context as they open and close."""

    def __init__(self, activity: Activity, traffic: Traffic, files: FileTransfers) -> None:
        self.activity = activity
        self._traffic = traffic
        self._files = files
        self._tabs: dict[pw.Page, Tab] = {}
        self._connecting: dict[Tab, asyncio.Future[Any]] = {}
        self._recent: list[Tab] = []
        """The tab shown last is at the end."""
        self._listeners = contextlib.ExitStack()
        self._closed = False
        self.context_id = ""
        self.on_connect: Callable[[Tab], None] = lambda tab: None
        """Called for each tab, once it has its session."""

    async def start(self, page: pw.Page, settings: TabSettings, *, borrowed: bool) -> None:
        self._context, self._settings, self._borrowed = page.context, settings, borrowed
        self._listen(self._context, page=self._on_page, dialog=self._on_dialog, close=lambda _: self.close())
        self._listen(
            self._context,
            request=lambda request: self._traffic.on_request(request, self._tab_of(request)),
            response=lambda response: self._traffic.on_response(response, self._tab_of(response.request)),
            requestfinished=lambda request: self._traffic.on_end(request, self._tab_of(request)),
            requestfailed=lambda request: self._traffic.on_end(request, self._tab_of(request)),
        )
        self._adopt(page)
        await self._context.add_init_script(TRACKER)
        tab = await self.current()
        await asyncio.gather(
            *(tab.wait_for(frame.evaluate(TRACKER)) for frame in (page.main_frame, *tab.frames)), return_exceptions=True
        )

    def close(self) -> None:
        self._closed = True
        self._listeners.close()
        for tab in self._tabs.values():
            tab.block()

    @property
    def shown(self) -> Tab:
        if self._closed or not self._recent:
            raise DriverError(BROWSER_CLOSED)
        return self._recent[-1]

    @property
    def connected(self) -> list[Tab]:
        return [tab for tab in self._tabs.values() if tab not in self._connecting]

    @property
    def previous(self) -> Tab | None:
        """The tab that was shown before this one."""
        return self._recent[-2] if len(self._recent) > 1 else None

    async def current(self) -> Tab:
        """The shown tab, ready for use. A blank one takes the place of the last to close."""
        try:
            async with asyncio.timeout(OPEN_SECONDS):
                while not self._closed and (not self._recent or self._recent[-1] in self._connecting):
                    if self._recent:
                        await asyncio.wait([self._connecting[self._recent[-1]]])
                    else:
                        self._adopt(await self._context.new_page())
        except (pw.Error, TimeoutError):
            raise DriverError(BROWSER_CLOSED) from None
        return self.shown

    async def check_alive(self) -> None:
        """Raise `DriverError` if Playwright's own process has ended, which no event announces."""
        try:
            await asyncio.wait_for(self._context.cookies("http://localhost"), OPEN_SECONDS)
        except (pw.Error, TimeoutError):
            self.close()
            raise DriverError(BROWSER_CLOSED) from None

    async def open(self) -> Tab:
        self._adopt(await asyncio.wait_for(self._context.new_page(), OPEN_SECONDS))
        return await self.current()

    def switch(self, step: int = 0, *, to: int | None = None) -> None:
        tabs = list(self._tabs.values())
        tab = tabs[(tabs.index(self.shown) + step) % len(tabs) if to is None else min(to, len(tabs) - 1)]
        self._recent.remove(tab)
        self._recent.append(tab)
        self._announce("Switched tabs")

    async def close_shown(self) -> None:
        """Close the shown tab as a person would, so that its page may ask for confirmation first."""
        tab = self.shown
        if len(self._tabs) == 1 and not tab.is_blocked:  # A browser with a window would quit with its last tab.
            tab.navigate("Page.navigate", url=BLANK)
            self.activity.note("tab", "That was the last tab, so it is left blank. Ctrl+L opens an address.")
            return
        if not tab.is_blocked:
            self.activity.spawn(tab.page.close(run_before_unload=True))
            if await tab.until_blocked():
                return
        self._on_close(tab.page)
        self.activity.spawn(self._replace(tab.page))

    def discard(self, tab: Tab, why: str) -> None:
        """Close a tab that is beyond use. A blank one follows if it was the last."""
        if tab.page in self._tabs:
            self.activity.note(
                "tab", f"The page at {{}} {why}, so its tab was closed. Ctrl+L opens an address.", tab.url
            )
            self._on_close(tab.page)
            self.activity.spawn(self._replace(tab.page))

    async def _replace(self, page: pw.Page) -> None:
        await self.current()  # A browser with a window quits when its last tab closes.
        await page.close()

    def _listen(self, source: Any, **listeners: Callable[..., Any]) -> None:
        for event, listener in listeners.items():
            source.on(event, listener)
            if self._borrowed:
                self._listeners.callback(source.remove_listener, event, listener)

    def _tab_of(self, request: pw.Request) -> Tab | None:
        try:
            return self._tabs.get(request.frame.page)
        except pw.Error:  # It comes from a service worker, or from a popup that has no page yet.
            return None

    def _on_page(self, page: pw.Page) -> None:
        if page in self._tabs or (self._borrowed and not self.activity.acting):
            return
        if self._recent and not page.url:  # Its address turned out to be a download, so there is nothing to show.
            self._listen(page, download=self._files.on_download)
            self.activity.spawn(self._close_after_downloads(page))
        else:
            is_extra = bool(self._recent)
            self._adopt(page)
            if is_extra:
                self._announce("A new tab opened")
        self.activity.finish("popup")

    def _adopt(self, page: pw.Page) -> None:
        if page in self._tabs:
            return
        tab = self._tabs[page] = Tab(page, self.activity, self._settings)
        self._recent.append(tab)
        self._listen(
            page,
            close=self._on_close,
            crash=lambda _: self.discard(tab, "crashed"),
            download=self._on_download,
            filechooser=lambda chooser: self._files.on_chooser(chooser, tab),
            websocket=self._traffic.on_socket,
            framedetached=lambda frame: self._traffic.forget(frame),
        )
        self._connecting[tab] = self.activity.spawn(self._connect(tab))

    async def _connect(self, tab: Tab) -> None:
        try:
            await tab.connect()
            self.context_id = tab.context_id
            self.on_connect(tab)
            if tab.page.viewport_size != tab.viewport._asdict():
                size = pw.ViewportSize(width=tab.viewport.width, height=tab.viewport.height)
                self.activity.spawn(tab.page.set_viewport_size(size), awaited=tab.timeout)
        except pw.Error:
            self._on_close(tab.page)
        finally:
            del self._connecting[tab]

    def _on_close(self, page: pw.Page) -> None:
        if tab := self._tabs.pop(page, None):
            was_shown = tab is self._recent[-1]
            self._recent.remove(tab)
            tab.block()
            for frame in page.frames:
                self._traffic.forget(frame)
            if was_shown and not self._closed:
                self._announce("The tab closed")

    def _on_download(self, download: pw.Download) -> None:
        self._files.on_download(download)
        if (tab := self._tabs.get(download.page)) and tab.url == BLANK and len(self._tabs) > 1:
            self._on_close(tab.page)
            self.activity.spawn(self._close_after_downloads(tab.page))

    async def _close_after_downloads(self, page: pw.Page) -> None:
        await self._files.finish()
        await page.close()

    def _on_dialog(self, dialog: pw.Dialog) -> None:
        if dialog.page and not self._borrowed:
            self._on_page(dialog.page)
        if dialog.page and (tab := self._tabs.get(dialog.page)):
            show_dialog(dialog, tab)
            if tab is not self.shown:  # It may block the shown tab too, if the two share a process.
                self.switch(to=list(self._tabs).index(dialog.page))

    def _announce(self, what: str) -> None:
        self.activity.interrupt("tab", unseen_change=what)
        self.activity.wake()
        if not self._recent:
            self.activity.note("tab", f"{what}. It was the last, so a blank page is shown. Ctrl+L opens an address.")
            return
        self.activity.spawn(self.shown.page.bring_to_front())
        place = f"Tab {list(self._tabs).index(self.shown.page) + 1} of {len(self._tabs)} is shown"
        keys = " Ctrl+Tab switches tabs and Ctrl+W closes one." if len(self._tabs) > 1 else ""
        self.activity.note("tab", f"{what}. {place}.{keys}")
