"""What a driver must add to `Driver` for its runs to be compiled, and replayed by name instead of by position."""

from pathlib import Path
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from handrail_drivers.elements import ActionResult, ElementInfo, Kind, Locator, PageSnapshot
from handrail_drivers.requests import Network, RequestGate
from handrail_drivers.targets import Target
from handrail_drivers.values import Point
from handrail_sandbox.errors import ActionError


class NoSuchOptionError(ActionError):
    """A list has not exactly one option with the wanted text."""

    def __init__(self, wanted: str, count: int, known: list[str]) -> None:
        super().__init__(wanted)
        self.wanted, self.count, self.known = wanted, count, known


class Cover(NamedTuple):
    """What lies over a control."""

    kind: Literal["dialog", "popup"]
    name: str


class Options(NamedTuple):
    """What a scripted list shows now."""

    matches: "list[Control]"
    known: list[str]
    """The text of every option."""
    is_open: bool
    """Whether they are surely a list's options, and not just texts that have appeared."""
    is_in_view: bool
    """Whether the first match can be clicked with no scrolling."""


class Calendar(NamedTuple):
    """The month that a date picker shows now."""

    year: int
    month: int
    day: "Control"
    arrows: "list[Control]"
    """The buttons that may turn to another month or year."""


class Control(Protocol):
    """One element. A method that changes it raises `ActionError` if it cannot, and is followed by `Driver.settle`."""

    @property
    def identity(self) -> ElementInfo:
        """As it was when it was found."""

    async def read(self) -> ElementInfo | None:
        """Return it as it is now, or None once it is no longer displayed."""

    async def aim(self, *, guarded: bool = True) -> Point | None:
        """Scroll to it and give a point on it, or None if it is covered. A guarded press that misses does nothing."""

    async def cover(self) -> Cover | None: ...

    async def focus(self) -> bool:
        """Return whether it took the focus."""

    async def fill(self, text: str, *, append: bool = False, key_by_key: bool = False) -> None:
        """Replace its text. A newline or a tab is text here, and sends no form."""

    async def codes_of(self, options: list[str], *, by_code: bool = False) -> list[str]:
        """Return the `value` attributes of these options of the browser's own list. Raises `NoSuchOptionError`."""

    async def choose(self, options: list[str], *, by_code: bool = False) -> str:
        """Select these options of the browser's own list, and return their texts. Raises `NoSuchOptionError`."""

    async def watch_popups(self) -> None:
        """Note what is displayed, so that the next three methods can tell what a click or a key brought up."""

    async def options(self, wanted: str) -> Options:
        """Return the options in view, and those that read as wanted. An empty text matches a blank option."""

    async def scroll_options(self, *, from_top: bool = False) -> bool:
        """Scroll its open list on by one view, or back to the start. Return whether it moved."""

    async def calendar(self, day: int) -> Calendar | None: ...

    async def opener(self) -> "Control | None":
        """Return the button beside it that may open its calendar."""

    async def holder(self) -> "Control | None":
        """Return the small block around it, such as its row. A hover there may bring it within reach."""

    async def remover(self) -> "Control | None":
        """Return the cross that takes its value, or its first tag, away."""


class Finder(Protocol):
    @property
    def network(self) -> Network: ...

    async def result_of(self, target: Target) -> ActionResult | None:
        """Return what the action that `target` was described for did, once it has settled."""

    async def read(self) -> PageSnapshot: ...

    async def find(self, locator: Locator, kinds: tuple[Kind, ...] = ()) -> list[Control]:
        """Return every match that is displayed, in all frames. Raises `ActionError` if its CSS is not valid."""

    async def find_hiding(self, locator: Locator, kinds: tuple[Kind, ...] = ()) -> Control | None:
        """Return the element around a match that is not displayed. A hover on it may bring the match out."""

    async def names_like(self, locator: Locator, kinds: tuple[Kind, ...] = ()) -> list[str]:
        """Return the names of the controls, or the texts of the records, among which the locator found nothing."""

    async def scroll_records(self, *, from_top: bool = False) -> bool:
        """Scroll on each list that draws only the rows in view. Return whether any moved."""

    async def next_page(self) -> Control | None:
        """Return the control of a pager that leads to the next page of a list."""

    async def blank_point(self) -> Point | None:
        """Return a point where a click does nothing but close a popup or end an edit."""

    async def focused(self) -> Control | None:
        """Return the text field that has the focus."""

    async def open(self, url: str, *, then: RequestGate | None = None) -> None:
        """Close the dialogs and tabs that earlier steps left, load the address anew and settle.

        `then` takes the place of the network's gate once the old page is gone.
        """

    async def leave_field(self) -> None:
        """Take the focus from a field, so that the page does now what it does then."""

    def answer_chooser(self, file: Path | None) -> bool:
        """Give the next file chooser this file. Return whether the page took the one before it."""


@runtime_checkable
class FindsControls(Protocol):
    @property
    def finder(self) -> Finder: ...
