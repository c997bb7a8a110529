"""Finds controls by what they are, and reads what the page and its server say. Recording and replay rest on this."""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import playwright.async_api as pw

from handrail_drivers.actions import KeyPress
from handrail_drivers.browser.replay.control import PageControl
from handrail_drivers.browser.session.isolated import World, worlds
from handrail_drivers.browser.session.tab import Json, PageUnavailableError, Tab
from handrail_drivers.browser.settle.settler import PageSettler
from handrail_drivers.browser.tabs.files import FileTransfers
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.browser.ui.panel import Panel
from handrail_drivers.elements import ActionResult, ElementInfo, Kind, Locator, PageSnapshot
from handrail_drivers.finding import Control
from handrail_drivers.targets import Target
from handrail_sandbox.proxy import VERDICT_HEADER

MAX_DIALOGS = 5
_LISTS = ("messages", "errors", "successes", "red", "gone", "fields", "filled")
_HOUSEKEEPING = re.compile(
    r"/(analytics|telemetry|metrics|collect|beacon|rum|heartbeat|keepalive|ping|token|refresh|csrf)/?$|^/cdn-cgi/"
)


class PageFinder:
    def __init__(
        self, tabs: Tabs, settler: PageSettler, files: FileTransfers, load: Callable[[str], Awaitable[None]]
    ) -> None:
        self._tabs = tabs
        self._settler = settler
        self._files = files
        self._load = load
        self._context = tabs.shown.page.context
        self._first_pages = list(self._context.pages)
        self._writes: dict[pw.Request, int | None] | None = None

    async def aftermath(self, target: Target) -> ActionResult | None:
        files, self._files.given = tuple(map(str, self._files.given)), ()
        if files:
            return ActionResult(files=files)
        tab = await self._tabs.current()
        # With no identity it is an option of the list that we draw, and the last control described was its select.
        if (target.identity.kind == "press" if target.identity else target.role != "option") or tab.navigating:
            return None
        with contextlib.suppress(PageUnavailableError):
            if hits := [hit for world in await worlds(tab) if (hit := await world.call("readHit"))]:
                return ActionResult(**max(hits, key=lambda hit: float(hit["at"])))
        return None

    async def read(self) -> PageSnapshot:
        tab = await self._tabs.current()
        if tab.is_blocked and isinstance(tab.overlay, Panel):
            return PageSnapshot(location=tab.url, dialog=tab.overlay.message)
        try:
            frames = [] if tab.navigating else [await world.call("readPage") for world in await worlds(tab)]
        except PageUnavailableError:
            frames = []
        lines = [line for frame in frames for line in frame["text"].split("\n") if line.strip()]
        rows = [line[1:] for line in lines if line[0] == "\t"]
        return PageSnapshot(
            location=tab.url,
            lines=tuple(line.removeprefix("\t") for line in lines),
            records=(*rows, *(item for frame in frames for item in frame["items"])),
            document=sum(frame["document"] for frame in frames),
            asks_password=any(frame["asksPassword"] for frame in frames),
            is_posted=tab.loaded_by_post,
            **{name: [line for frame in frames for line in frame[name]] for name in _LISTS},
        )

    async def find(self, locator: Locator, kinds: tuple[Kind, ...] = ()) -> list[Control]:
        tab = await self._tabs.current()
        if tab.is_blocked or tab.navigating:
            return []
        try:
            everywhere = await worlds(tab)
            found = await self._search(everywhere, locator, kinds)
            if not found and await _reveal_closed_roots(everywhere):
                found = await self._search(everywhere, locator, kinds)
        except PageUnavailableError:
            return []
        return found

    async def _search(self, everywhere: list[World], locator: Locator, kinds: tuple[Kind, ...]) -> list[Control]:
        async def search(world: World) -> list[Control]:
            states, first = await asyncio.gather(
                world.call("findControls", locator.model_dump(), kinds), world.find("foundAt", 0)
            )
            nodes = [first, *[await world.find("foundAt", index) for index in range(1, len(states))]]
            pairs = zip(nodes, states, strict=False)
            return [PageControl(node, ElementInfo(**state), self._settler.begin) for node, state in pairs if node]

        return [control for controls in await asyncio.gather(*map(search, everywhere)) for control in controls]

    async def open(self, url: str) -> None:
        for page in self._context.pages:
            if page not in self._first_pages and len(self._context.pages) > 1:
                with contextlib.suppress(pw.Error):
                    await page.close()
        await _answer_dialogs(await self._tabs.current(), "Escape")
        tab = await self._tabs.current()
        if urlsplit(url).fragment and tab.url.partition("#")[0] == url.partition("#")[0]:
            await self._load("about:blank")  # or the page would keep its state, and only its fragment change
        await self._load(url)
        if tab.is_blocked and isinstance(tab.overlay, Panel) and "Leave" in tab.overlay.buttons:
            await _answer_dialogs(tab, "Enter")
            await self._settler.settle(None)

    async def leave_field(self) -> None:
        self._settler.begin()
        with contextlib.suppress(PageUnavailableError):
            for world in await worlds(await self._tabs.current()):
                await world.call("leaveField")

    def answer_chooser(self, file: Path | None) -> bool:
        taken = bool(self._files.given)
        self._files.answer, self._files.given = (file,) if file else None, ()
        return taken

    def watch_writes(self) -> None:
        if self._writes is None:
            self._context.on("request", self._on_request)
            self._context.on("response", self._on_response)
            self._context.on("requestfailed", self._on_failure)
        self._writes = {}

    def write_statuses(self) -> list[int | None]:
        """Analytics write too. A form's own request counts before the site's scripts, and those before other hosts."""
        writes, host = self._writes or {}, urlsplit(self._tabs.shown.url).hostname
        forms = [request for request in writes if request.is_navigation_request()]
        own = [request for request in writes if urlsplit(request.url).hostname == host]
        meant = [request for request in own or writes if not _HOUSEKEEPING.search(urlsplit(request.url).path)]
        chosen = forms or meant or own or list(writes)
        # A write that was turned away for its token, and sent again with a new one, counts once.
        latest = {(request.method, request.url): request for request in chosen}
        return [writes[sent] for sent in chosen if writes[sent] != 401 or latest[sent.method, sent.url] is sent]

    def _on_request(self, request: pw.Request) -> None:
        is_write = request.method not in ("GET", "HEAD", "OPTIONS") and request.resource_type != "ping"
        if self._writes is not None and is_write and self._tabs.activity.acting:
            self._writes[request] = None

    def _on_response(self, response: pw.Response) -> None:
        if self._writes and response.request in self._writes:
            # Our proxy's own answer says nothing of what the server did.
            self._writes[response.request] = 0 if VERDICT_HEADER in response.headers else response.status

    def _on_failure(self, request: pw.Request) -> None:
        if self._writes and request in self._writes:
            self._writes[request] = self._writes[request] or 0


async def _answer_dialogs(tab: Tab, key: str) -> None:
    for _ in range(MAX_DIALOGS):
        if tab.overlay:
            await tab.overlay.perform(KeyPress(keys=(key,)))


async def _reveal_closed_roots(everywhere: list[World]) -> bool:
    """Only Chromium sees into closed shadow roots. Show our worlds each one; says whether there were any."""
    reveals = []
    for session in {world.session for world in everywhere}:
        neighbours = [world for world in everywhere if world.session is session]
        tree = await neighbours[0].send("DOM.getDocument", depth=-1, pierce=True)
        await neighbours[0].send("DOM.disable")
        reveals += [world.reveal(backendNodeId=root) for root in _closed_roots(tree["root"]) for world in neighbours]
    await asyncio.gather(*reveals, return_exceptions=True)  # a root resolves only in its own frame
    return bool(reveals)


def _closed_roots(tree: Json) -> Iterator[int]:
    nodes = [tree]
    while nodes:
        node = nodes.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        nodes += [*node.get("children", ()), *node.get("shadowRoots", ()), *filter(None, [node.get("contentDocument")])]
