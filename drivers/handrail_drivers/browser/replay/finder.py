"""Finds controls by what they are, and reads what the page says. Recording and replay rest on this."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

import playwright.async_api as pw

from handrail_drivers.actions import KeyPress
from handrail_drivers.browser.network.page_network import PageNetwork
from handrail_drivers.browser.replay.control import PageControl, found_controls
from handrail_drivers.browser.session.isolated import World, focused, worlds
from handrail_drivers.browser.session.tab import Json, PageUnavailableError, Tab
from handrail_drivers.browser.settle.settler import PageSettler
from handrail_drivers.browser.tabs.files import FileTransfers
from handrail_drivers.browser.tabs.tabs import Tabs
from handrail_drivers.browser.ui.panel import Panel
from handrail_drivers.elements import ActionResult, ElementInfo, Kind, Locator, PageSnapshot
from handrail_drivers.finding import Control
from handrail_drivers.notes import quote
from handrail_drivers.requests import RequestGate
from handrail_drivers.targets import Target
from handrail_drivers.values import Point
from handrail_sandbox.errors import ActionError

MAX_DIALOGS = 5
_LISTS = ("headings", "messages", "errors", "successes", "red", "gone", "fields", "filled", "invalid")


class PageFinder:
    def __init__(
        self,
        tabs: Tabs,
        settler: PageSettler,
        files: FileTransfers,
        network: PageNetwork,
        load: Callable[[str], Awaitable[None]],
    ) -> None:
        self.network = network
        self._tabs = tabs
        self._settler = settler
        self._files = files
        self._load = load
        self._context = tabs.shown.page.context
        self._first_pages = list(self._context.pages)

    async def result_of(self, target: Target) -> ActionResult | None:
        files, self._files.given = tuple(map(str, self._files.given)), ()
        if files:
            return ActionResult(files=files)
        # With no identity it is an option of the list that we draw, and the last control described was its select.
        if not target.identity and target.role != "option":
            return None
        hits = list(filter(None, await self._in_each_frame("readHit")))
        return ActionResult(**max(hits, key=lambda hit: float(hit["at"]))) if hits else None

    async def read(self) -> PageSnapshot:
        tab = await self._tabs.current()
        if tab.is_blocked and isinstance(tab.overlay, Panel):
            return PageSnapshot(location=tab.url, dialog=tab.overlay.message)
        frames = await self._in_each_frame("readPage")
        lines = [line for frame in frames for line in frame["text"].split("\n") if line.strip()]
        rows = [line[1:] for line in lines if line[0] == "\t"]
        return PageSnapshot(
            location=tab.url,
            lines=tuple(line.removeprefix("\t") for line in lines),
            records=(*rows, *(item for frame in frames for item in frame["items"])),
            document=sum(frame["document"] for frame in frames),
            asks_password=any(frame["asksPassword"] for frame in frames),
            modal=next((frame["modal"] for frame in frames if frame["modal"]), ""),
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

    async def _search(
        self, everywhere: list[World], locator: Locator, kinds: tuple[Kind, ...], how: str = "findControls"
    ) -> list[Control]:
        async def search(world: World) -> list[Control]:
            states, first = await asyncio.gather(world.call(how, locator.model_dump(), kinds), world.find("foundAt", 0))
            if states is None:
                raise ActionError(f"{quote(locator.css)} is not a valid CSS selector.")
            return await found_controls(world, states, self._settler.begin, first)

        return [control for controls in await asyncio.gather(*map(search, everywhere)) for control in controls]

    async def find_hiding(self, locator: Locator, kinds: tuple[Kind, ...] = ()) -> Control | None:
        with contextlib.suppress(PageUnavailableError):
            return next(iter(await self._search(await self._worlds(), locator, kinds, "findHiding")), None)
        return None

    async def names_like(self, locator: Locator, kinds: tuple[Kind, ...] = ()) -> list[str]:
        return [name for names in await self._in_each_frame("namesLike", locator.model_dump(), kinds) for name in names]

    async def scroll_records(self, *, from_top: bool = False) -> bool:
        self._settler.begin()
        return any(await self._in_each_frame("scrollRecords", from_top))

    async def next_page(self) -> Control | None:
        with contextlib.suppress(PageUnavailableError):
            return next(iter(await self._search(await self._worlds(), Locator(), (), "findNextPage")), None)
        return None

    async def blank_point(self) -> Point | None:
        with contextlib.suppress(PageUnavailableError):
            world = await World.of(await self._tabs.current())
            if spot := await world.call("blankPoint"):
                box = world.box([*spot, 0, 0])
                return Point(x=box.x, y=box.y)
        return None

    async def focused(self) -> Control | None:
        with contextlib.suppress(PageUnavailableError):
            node = await focused(await self._tabs.current())
            if (state := await node.call("readControl")) and state["kind"] == "text":
                return PageControl(node, ElementInfo(**state), self._settler.begin)
        return None

    async def _worlds(self) -> list[World]:
        tab = await self._tabs.current()
        return [] if tab.navigating else await worlds(tab)

    async def _in_each_frame(self, name: str, *arguments: object) -> list[Any]:
        try:
            return [await world.call(name, *arguments) for world in await self._worlds()]
        except PageUnavailableError:
            return []

    async def open(self, url: str, *, then: RequestGate | None = None) -> None:
        for page in self._context.pages:
            if page not in self._first_pages and len(self._context.pages) > 1:
                with contextlib.suppress(pw.Error):
                    await page.close()
        await _answer_dialogs(await self._tabs.current(), "Escape")
        tab = await self._tabs.current()
        if "#" in url and tab.url.partition("#")[0] == url.partition("#")[0]:
            await self._leave_for("about:blank", tab)  # or the page would keep its state, and only its fragment change
        self.network.hold_after_leaving(then)
        await self._leave_for(url, tab)

    async def _leave_for(self, url: str, tab: Tab) -> None:
        await self._load(url)
        if tab.is_blocked and isinstance(tab.overlay, Panel) and "Leave" in tab.overlay.buttons:
            await _answer_dialogs(tab, "Enter")
            await self._settler.settle(None)

    async def leave_field(self) -> None:
        self._settler.begin()
        await self._in_each_frame("leaveField")

    def answer_chooser(self, file: Path | None) -> bool:
        taken = bool(self._files.given)
        self._files.answer, self._files.given = (file,) if file else None, ()
        return taken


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
