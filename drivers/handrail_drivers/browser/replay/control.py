"""One control that was found by what it is, and the ways to operate it."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from handrail_drivers.browser.session import devices
from handrail_drivers.browser.session.isolated import Node, World, element_at, worlds
from handrail_drivers.browser.session.tab import Json, PageUnavailableError
from handrail_drivers.elements import ElementInfo
from handrail_drivers.finding import Calendar, Control, Cover, NoSuchOptionError, Options
from handrail_drivers.keys import keys_for, parse_keys
from handrail_drivers.values import Point
from handrail_sandbox.errors import ActionError


@dataclass(frozen=True)
class PageControl:
    node: Node
    identity: ElementInfo
    begin: Callable[[], None]
    """Tells settling that an action starts."""

    async def read(self) -> ElementInfo | None:
        try:
            state = await self.node.call("readControl")
        except PageUnavailableError:
            return None
        return state and ElementInfo(**state)

    async def aim(self, *, guarded: bool = True) -> Point | None:
        with _answering():
            for block in ("nearest", "center", "start", "end"):  # a sticky bar covers only one end of the screen
                if (spot := await self.node.call("aim", block, guarded)) and (point := await self._on_screen(spot)):
                    return point
            await self.node.call("disarm")
        return None

    async def _on_screen(self, spot: list[float]) -> Point | None:
        world, tab = self.node.world, self.node.world.tab
        same = (world.session, world.context_id)
        if tab.has_frames:  # scrolling has moved the frame
            world = next((now for now in await worlds(tab) if (now.session, now.context_id) == same), world)
        box = world.box([*spot, 0, 0])
        point = Point(x=box.x, y=box.y)
        if not (0 <= point.x < tab.size.width and 0 <= point.y < tab.size.height):
            return None
        top = (await element_at(tab, point)).world if tab.has_frames else world  # the page around a frame can cover it
        return point if (top.session, top.context_id) == same else None

    async def cover(self) -> Cover | None:
        with _answering():
            found = await self.node.call("coverOf")
        return found and Cover(**found)

    async def focus(self) -> bool:
        self.begin()
        with _answering():
            return bool(await self.node.call("focusControl"))

    async def fill(self, text: str, *, append: bool = False, key_by_key: bool = False) -> None:
        self.begin()
        tab, identity = self.node.world.tab, self.identity
        with _answering():
            if not await self.node.call("focusControl", "end" if append else "all"):
                raise ActionError("The field is read-only, or does not take the focus.")
            if identity.input not in ("", "text") and await self.node.call("setPickedValue", text):
                return
            is_emptied = not text or (key_by_key and not identity.segments)
            if identity.is_editor:  # It keeps a selection of its own, which follows only real keys.
                is_emptied = bool(not append and (now := await self.read()) and now.value)
                if is_emptied:
                    await self._press("Control", "a")
            if is_emptied and not append:
                await self._press("Backspace")
            for number, line in enumerate(text.split("\n") if identity.is_editor else [text]):
                if number:
                    await self._press("Enter")
                # Pages that listen for keys get the last character as one. Input masks may need them all that way.
                for piece in line if key_by_key else filter(None, (line[:-1], line[-1:])):
                    if len(piece) == 1 and piece.isprintable():
                        await devices.tap(tab, keys_for(piece))
                    else:
                        await tab.send("Input.insertText", text=piece)
                    if key_by_key or identity.is_editor:
                        await tab.call_tracker("drain")

    async def _press(self, *keys: str) -> None:
        await devices.press(self.node.world.tab, parse_keys(keys))
        if self.identity.is_editor:
            await self.node.world.tab.call_tracker("drain")

    async def codes_of(self, options: list[str], *, by_code: bool = False) -> list[str]:
        return list((await self._options("findChoices", options, by_code))["codes"])

    async def choose(self, options: list[str], *, by_code: bool = False) -> str:
        self.begin()
        return "\n".join((await self._options("chooseOptions", options, by_code))["labels"])

    async def _options(self, how: str, options: list[str], by_code: bool) -> Json:
        with _answering():
            outcome: Json = await self.node.call(how, options, by_code)
        if "labels" not in outcome:
            raise NoSuchOptionError(outcome["text"], outcome["count"], outcome["known"])
        return outcome

    async def watch_popups(self) -> None:
        with _answering():
            await self.node.call("watchPopups")

    async def options(self, wanted: str) -> Options:
        with _answering():
            found = await self.node.call("findOptions", wanted)
            matches = await found_controls(self.node.world, found["states"], self.begin)
        return Options(matches, found["known"], found["isOpen"], found["isInView"])

    async def scroll_options(self, *, from_top: bool = False) -> bool:
        self.begin()
        with _answering():
            return bool(await self.node.call("scrollOptions", from_top))

    async def calendar(self, day: int) -> Calendar | None:
        with _answering():
            if not (found := await self.node.call("readCalendar", day)):
                return None
            cell, *arrows = await found_controls(self.node.world, found["states"], self.begin)
        return Calendar(found["year"], found["month"], cell, arrows)

    async def opener(self) -> Control | None:
        return await self._related("findOpener")

    async def holder(self) -> Control | None:
        return await self._related("findHolder")

    async def remover(self) -> Control | None:
        return await self._related("findRemover")

    async def _related(self, how: str) -> Control | None:
        with _answering():
            return next(iter(await found_controls(self.node.world, await self.node.call(how), self.begin)), None)


async def found_controls(
    world: World, states: list[Json], begin: Callable[[], None], first: Node | None = None
) -> list[Control]:
    """Return the controls that the last search in a world kept. `first` is the first one's node, if it is at hand."""
    rest = await asyncio.gather(*(world.find("foundAt", index) for index in range(bool(first), len(states))))
    pairs = zip([first, *rest] if first else rest, states, strict=False)
    return [PageControl(node, ElementInfo(**state), begin) for node, state in pairs if node]


@contextlib.contextmanager
def _answering() -> Iterator[None]:
    try:
        yield
    except PageUnavailableError:
        raise ActionError("The page changed or stopped answering.") from None
