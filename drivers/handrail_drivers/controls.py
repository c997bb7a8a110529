"""Using a driver with no model: `await browser.click(x, y)`."""

from collections.abc import Sequence

from handrail_drivers import actions
from handrail_drivers.protocol import Driver, Effects
from handrail_drivers.values import Point


class Controls(Driver):
    """The base class of our drivers. Each method returns once the screen has settled."""

    async def act(self, action: actions.Action) -> Effects:
        actions.validate(action, self.size)
        await self.perform(action)
        return await self.settle()

    async def click(self, x: int, y: int, button: actions.Button = "left", *, keys: Sequence[str] = ()) -> Effects:
        return await self.act(actions.Click(x=x, y=y, button=button, keys=tuple(keys)))

    async def double_click(self, x: int, y: int, *, keys: Sequence[str] = ()) -> Effects:
        return await self.act(actions.DoubleClick(x=x, y=y, keys=tuple(keys)))

    async def move(self, x: int, y: int, *, keys: Sequence[str] = ()) -> Effects:
        return await self.act(actions.Move(x=x, y=y, keys=tuple(keys)))

    async def scroll(self, x: int, y: int, scroll_x: int = 0, scroll_y: int = 0) -> Effects:
        return await self.act(actions.Scroll(x=x, y=y, scroll_x=scroll_x, scroll_y=scroll_y))

    async def drag(self, *path: tuple[int, int], keys: Sequence[str] = ()) -> Effects:
        return await self.act(actions.Drag(path=tuple(Point(x=x, y=y) for x, y in path), keys=tuple(keys)))

    async def keypress(self, *keys: str) -> Effects:
        return await self.act(actions.KeyPress(keys=keys))

    async def type(self, text: str) -> Effects:
        return await self.act(actions.Type(text=text))

    async def wait(self) -> Effects:
        return await self.act(actions.Wait())

    async def screenshot(self) -> bytes:
        """The encoded frame. `observe` gives its format, the location and the notes too."""
        return (await self.observe()).frame.data
