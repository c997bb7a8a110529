"""Using a driver with no model: `await browser.click(x, y)`."""

from collections.abc import Sequence

from handrail_drivers import actions
from handrail_drivers.protocol import Driver, Effects
from handrail_drivers.values import Point


class Controls(Driver):
    """The base class of our drivers, which adds a method for each action.

    Positions are pixels of the screenshot, and `keys` are held down during the action, such as `["shift"]`. Each action
    returns its `Effects` once the screen has settled, and raises what `act` does.
    """

    async def act(self, action: actions.Action) -> Effects:
        """Validate and perform one action, and wait for the screen to settle.

        Raises:
            ActionError: The action is invalid, as with a position outside the screen, or it failed.
            DriverError: The driver is not open, or its screen is gone.
        """
        actions.validate(action, self.size)
        await self.perform(action)
        return await self.settle()

    async def click(self, x: int, y: int, button: actions.Button = "left", *, keys: Sequence[str] = ()) -> Effects:
        """Click at a position with the left, right, wheel, back or forward button."""
        return await self.act(actions.Click(x=x, y=y, button=button, keys=tuple(keys)))

    async def double_click(self, x: int, y: int, *, keys: Sequence[str] = ()) -> Effects:
        """Double-click at a position with the left button."""
        return await self.act(actions.DoubleClick(x=x, y=y, keys=tuple(keys)))

    async def move(self, x: int, y: int, *, keys: Sequence[str] = ()) -> Effects:
        """Move the pointer to a position."""
        return await self.act(actions.Move(x=x, y=y, keys=tuple(keys)))

    async def scroll(self, x: int, y: int, scroll_x: int = 0, scroll_y: int = 0) -> Effects:
        """Scroll what is at a position by some pixels. Positive amounts go right and down."""
        return await self.act(actions.Scroll(x=x, y=y, scroll_x=scroll_x, scroll_y=scroll_y))

    async def drag(self, *path: tuple[int, int], keys: Sequence[str] = ()) -> Effects:
        """Drag with the left button through two or more `(x, y)` positions."""
        return await self.act(actions.Drag(path=tuple(Point(x=x, y=y) for x, y in path), keys=tuple(keys)))

    async def keypress(self, *keys: str) -> Effects:
        """Press keys together, as in `keypress("ctrl", "s")` or `keypress("ctrl+s")`."""
        return await self.act(actions.KeyPress(keys=keys))

    async def type(self, text: str) -> Effects:
        """Type text into whatever has the focus. A newline is Enter and a tab is Tab."""
        return await self.act(actions.Type(text=text))

    async def wait(self) -> Effects:
        """Wait for the screen to change, for a few seconds at most."""
        return await self.act(actions.Wait())

    async def screenshot(self) -> bytes:
        """The current screenshot as PNG or JPEG bytes. `observe` also gives its format, the location and the notes."""
        return (await self.observe()).frame.data
