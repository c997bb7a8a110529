"""Inspects a page from a CDP isolated world, where its scripts cannot interfere, through frames and shadow roots."""

import asyncio
import contextlib
import uuid
from dataclasses import dataclass
from typing import Any, Self

import playwright.async_api as pw

from handrail_drivers.browser.session.scripts import CALL, INSTALL
from handrail_drivers.browser.session.tab import Json, PageUnavailableError, Tab
from handrail_drivers.values import Box, Point

GROUP = "handrail"
_KEY = uuid.uuid4().hex
"""The random name of our functions. After a navigation, an old context id may mean the page's own world."""
MAX_DEPTH = 32
_OWNERS = ("IFRAME", "FRAME", "OBJECT", "EMBED")


@dataclass(frozen=True, slots=True)
class World:
    """Our isolated JavaScript world in one frame."""

    tab: Tab
    session: pw.CDPSession
    frame_id: str
    context_id: int
    placement: tuple[float, float, float] = (0, 0, 1)
    """The left, top and scale of the frame in the page."""

    @classmethod
    async def of(cls, tab: Tab) -> Self:
        return cls(tab, tab.cdp, tab.frame_id, await _context(tab, tab.cdp, tab.frame_id))

    async def send(self, method: str, **params: Any) -> Json:
        self.tab.holds_nodes |= "objectGroup" in params
        return await self.tab.wait_for(self.session.send(method, params))

    async def call(self, name: str, *arguments: object, on: str | None = None) -> Any:
        """Call a function of js/isolated, and give its result as data."""
        return (await self._call(name, arguments, on, returnByValue=True)).get("value")

    async def find(self, name: str, *arguments: object, on: str | None = None) -> "Node | None":
        """Call a function of js/isolated that gives a node."""
        found = await self._call(name, arguments, on, objectGroup=GROUP)
        return Node(self, found["objectId"]) if "objectId" in found else None

    async def _call(self, name: str, arguments: tuple[object, ...], on: str | None, **params: Any) -> Json:
        params |= {"objectId": on} if on else {"executionContextId": self.context_id}
        values = [{"value": value} for value in (_KEY + self.frame_id, name, *arguments)]
        answer = await self.send("Runtime.callFunctionOn", functionDeclaration=CALL, arguments=values, **params)
        if "exceptionDetails" in answer:
            raise PageUnavailableError(answer["exceptionDetails"])
        result: Json = answer["result"]
        return result

    async def node(self, **which: int) -> "Node":
        found = await self.send("DOM.resolveNode", executionContextId=self.context_id, objectGroup=GROUP, **which)
        return Node(self, found["object"]["objectId"])

    async def reveal(self, **which: int) -> None:
        """Let this world see into the closed shadow roots around a node that Chromium has named."""
        await (await self.node(**which)).call("revealRoot")

    def in_page(self, rect: list[float]) -> list[float]:
        left, top, scale = self.placement
        return [left + rect[0] * scale, top + rect[1] * scale, rect[2] * scale, rect[3] * scale]

    def box(self, rect: list[float]) -> Box:
        return self.tab.to_frame(self.in_page(rect))

    def locate(self, point: Point) -> tuple[float, float]:
        (x, y), (left, top, scale) = self.tab.to_page(point), self.placement
        return (x - left) / scale, (y - top) / scale


@dataclass(frozen=True, slots=True)
class Node:
    """A handle to a DOM node in one of our worlds."""

    world: World
    object_id: str

    async def call(self, name: str, *arguments: object) -> Any:
        return await self.world.call(name, *arguments, on=self.object_id)

    async def details(self) -> Json:
        details: Json = (await self.world.send("DOM.describeNode", objectId=self.object_id, depth=0))["node"]
        return details

    async def enter(self, frame_id: str, *, is_local: bool) -> World:
        """The world inside this frame element."""
        tab = self.world.tab
        session = self.world.session if is_local else await _session_of(tab, frame_id)
        context, (x, y, scale) = await asyncio.gather(_context(tab, session, frame_id), self.call("placement"))
        left, top, *_ = self.world.in_page([x, y, 0, 0])
        return World(tab, session, frame_id, context, (left, top, scale * self.world.placement[2]))


async def focused(tab: Tab) -> Node:
    return await element_at(tab, None)


async def element_at(tab: Tab, point: Point | None) -> Node:
    """The innermost element at a point or, with no point, the one that has the focus."""
    world, root, host = await World.of(tab), None, None
    for _ in range(MAX_DEPTH):
        node = await world.find("innermost", point and world.locate(point), on=root)
        if node is None:
            if host is None:
                break
            return host
        details = await node.details()
        closed = [shadow for shadow in details.get("shadowRoots", ()) if shadow["shadowRootType"] == "closed"]
        if closed:
            root, host = (await world.node(backendNodeId=closed[0]["backendNodeId"])).object_id, node
        elif details["nodeName"] in _OWNERS and "frameId" in details:
            world, root, host = await node.enter(details["frameId"], is_local="contentDocument" in details), None, None
        else:
            return node
    raise PageUnavailableError


async def worlds(tab: Tab) -> list[World]:
    """Our world in every frame that is displayed, the top one first."""
    top = await World.of(tab)
    return [top, *await _inside(top, tab.frame_id, await frame_parents(tab))] if tab.has_frames else [top]


async def frame_parents(tab: Tab) -> dict[str, tuple[str, bool]]:
    """The parent of each frame, and whether the two share a process."""
    sessions = [tab.cdp, *(await _sessions(tab)).values()]
    trees = await tab.wait_for(asyncio.gather(*(session.send("Page.getFrameTree") for session in sessions)))
    parents, todo = {}, [(tree["frameTree"], False) for tree in trees]
    while todo:
        tree, is_local = todo.pop()
        parents[tree["frame"]["id"]] = tree["frame"].get("parentId", ""), is_local
        todo += [(child, True) for child in tree.get("childFrames", ())]
    return parents


async def _inside(world: World, frame_id: str, parents: dict[str, tuple[str, bool]]) -> list[World]:
    async def descend(child: str, is_local: bool) -> list[World]:
        owner = await world.node(backendNodeId=(await world.send("DOM.getFrameOwner", frameId=child))["backendNodeId"])
        inner = await owner.enter(child, is_local=is_local)
        return [inner, *await _inside(inner, child, parents)] if inner.placement[2] else []

    children = [descend(child, is_local) for child, (parent, is_local) in parents.items() if parent == frame_id]
    return [inner for group in await asyncio.gather(*children) for inner in group]


def release(tab: Tab) -> None:
    """Let go of the nodes that were looked at, so that the page can free them."""
    holds_nodes, tab.holds_nodes = tab.holds_nodes, False
    if not holds_nodes:
        return
    for session in (tab.cdp, *(known[1] for known in tab.sessions.values() if known)):
        tab.activity.spawn(session.send("Runtime.releaseObjectGroup", {"objectGroup": GROUP}))


async def _context(tab: Tab, session: pw.CDPSession, frame_id: str) -> int:
    known = tab.contexts  # A navigation replaces this dictionary, so what we learn too late is dropped with it.
    if frame_id not in known:
        world = await tab.wait_for(session.send("Page.createIsolatedWorld", {"frameId": frame_id, "worldName": GROUP}))
        install = {"functionDeclaration": INSTALL, "arguments": [{"value": _KEY + frame_id}], **world}
        await tab.wait_for(session.send("Runtime.callFunctionOn", install))
        known[frame_id] = world["executionContextId"]
    return known[frame_id]


async def _session_of(tab: Tab, frame_id: str) -> pw.CDPSession:
    if session := (await _sessions(tab)).get(frame_id):
        return session
    raise PageUnavailableError


async def _sessions(tab: Tab) -> dict[str, pw.CDPSession]:
    """The session of each frame that has a process of its own."""

    async def connect(frame: pw.Frame) -> None:
        known = None
        with contextlib.suppress(pw.Error):  # It is in its parent's process.
            session = await tab.page.context.new_cdp_session(frame)
            known = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"], session
        tab.sessions[frame] = known

    if unknown := [frame for frame in tab.frames if frame not in tab.sessions]:
        await tab.wait_for(asyncio.gather(*map(connect, unknown)))
    return dict(known for known in tab.sessions.values() if known)
