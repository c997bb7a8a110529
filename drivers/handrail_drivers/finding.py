"""What a driver must add to `Driver` for its runs to be compiled, and replayed by name instead of by position."""

from pathlib import Path
from typing import Protocol, runtime_checkable

from handrail_drivers.elements import ActionResult, ElementInfo, Kind, Locator, PageSnapshot
from handrail_drivers.targets import Target
from handrail_drivers.values import Point


class Control(Protocol):
    """One element. A method that changes it raises `ActionError` if it cannot, and is followed by `Driver.settle`."""

    @property
    def identity(self) -> ElementInfo:
        """As it was when it was found."""

    async def read(self) -> ElementInfo | None:
        """As it is now. None once it has left the page."""

    async def aim(self, *, guarded: bool = True) -> Point | None:
        """Scroll to it and give a point on it, or None if it is covered. A guarded press that misses does nothing."""

    async def focus(self) -> bool:
        """Whether it took the focus."""

    async def fill(self, text: str, *, append: bool = False, key_by_key: bool = False) -> None:
        """A newline or a tab is text here, never a key."""

    async def choose(self, options: str, *, by_code: bool = False) -> str:
        """Select the options with exactly these texts, one a line. Returns their texts as the page has them."""


class Finder(Protocol):
    async def aftermath(self, target: Target) -> ActionResult | None:
        """After the action that `target` was described for has settled."""

    async def read(self) -> PageSnapshot: ...

    async def find(self, locator: Locator, kinds: tuple[Kind, ...] = ()) -> list[Control]:
        """Every match that is displayed, in all frames."""

    async def open(self, url: str) -> None:
        """Close the dialogs and tabs that earlier steps left, load the address and settle."""

    async def leave_field(self) -> None:
        """Take the focus from a field, so that the page does now what it does then."""

    def answer_chooser(self, file: Path | None) -> bool:
        """Give the next file chooser this file. Says whether the page took the one before it."""

    def watch_writes(self) -> None:
        """Forget the requests so far."""

    def write_statuses(self) -> list[int | None]:
        """The HTTP status of each write since `watch_writes`: None while unanswered, and 0 if its connection broke."""


@runtime_checkable
class FindsControls(Protocol):
    @property
    def finder(self) -> Finder: ...
