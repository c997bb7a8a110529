"""One control that was found by what it is, and the ways to operate it."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from handrail_drivers.browser.session import devices
from handrail_drivers.browser.session.isolated import Node, element_at, worlds
from handrail_drivers.browser.session.tab import PageUnavailableError
from handrail_drivers.elements import ElementInfo
from handrail_drivers.keys import keys_for, parse_keys
from handrail_drivers.notes import quote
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
        if tab.frames:  # scrolling has moved the frame
            world = next((now for now in await worlds(tab) if (now.session, now.context_id) == same), world)
        box = world.box([*spot, 0, 0])
        point = Point(x=box.x, y=box.y)
        if not (0 <= point.x < tab.size.width and 0 <= point.y < tab.size.height):
            return None
        top = (await element_at(tab, point)).world if tab.frames else world  # the page around a frame can cover it
        return point if (top.session, top.context_id) == same else None

    async def focus(self) -> bool:
        self.begin()
        with _answering():
            return bool(await self.node.call("focusControl"))

    async def fill(self, text: str, *, append: bool = False, key_by_key: bool = False) -> None:
        self.begin()
        tab = self.node.world.tab
        with _answering():
            if not await self.node.call("focusControl", "end" if append else "all"):
                raise ActionError("The field is read-only, or does not take the focus.")
            if self.identity.input not in ("", "text") and await self.node.call("setPickedValue", text):
                return
            if not text and not append:
                await devices.press(tab, parse_keys(["Backspace"]))
            # Pages that listen for keys get the last character as one. Input masks may need them all that way.
            for piece in text if key_by_key else filter(None, (text[:-1], text[-1:])):
                if len(piece) == 1 and piece.isprintable():
                    await devices.tap(tab, keys_for(piece))
                else:
                    await tab.send("Input.insertText", text=piece)
                if key_by_key:
                    await tab.call_tracker("drain")

    async def choose(self, options: str, *, by_code: bool = False) -> str:
        self.begin()
        with _answering():
            outcome = await self.node.call("chooseOptions", options.split("\n"), by_code)
        if "labels" in outcome:
            return "\n".join(outcome["labels"])
        if outcome["count"]:
            raise ActionError(f"{outcome['count']} options read {quote(outcome['text'])}.")
        raise ActionError(f"There is no option {quote(outcome['text'])} among {quote(', '.join(outcome['known']))}.")


@contextlib.contextmanager
def _answering() -> Iterator[None]:
    try:
        yield
    except PageUnavailableError:
        raise ActionError("The page changed or stopped answering.") from None
