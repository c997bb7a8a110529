"""What a control is and what it holds: recorded while a model acts, and looked for when a script replays."""

from typing import Literal

from handrail_drivers.values import Value

Kind = Literal["text", "select", "toggle", "file", "press", "other"]
"""How a control is operated. `press` is a button, a link or the like, and `other` is no control at all."""

ANY_TEXT = "\ufffc"
"""Stands for any text in a locator's `name`, `code` or `within`."""


class Locator(Value):
    """Every part that is given must match. Case, spacing and a label's colon or asterisk do not count."""

    name: str = ""
    role: str = ""
    id: str = ""
    """Its `name`, `id` or `data-testid` attribute."""
    code: str = ""
    """A radio button's `value` attribute, or a link's path and query."""
    within: str = ""
    """The whole text of a cell, heading or legend that is nearer to it than to its namesakes."""

    def __str__(self) -> str:
        parts = (self.role, self.name and f'"{self.name}"', self.id and f"#{self.id}", self.code)
        return " ".join(filter(None, (*parts, self.within and f'within "{self.within}"'))).replace(ANY_TEXT, "**")


class ElementInfo(Value):
    kind: Kind
    role: str
    name: str = ""
    id: str = ""
    input: str = ""
    """The type of an `<input>`, or `number` for one that asks for digits."""
    value: str = ""
    """The text, the chosen options or the files, one a line."""
    code: str = ""
    """The `value` attribute of the chosen option, or of a radio button."""
    checked: bool = False
    enabled: bool = True
    href: str = ""
    submits: bool = False
    clickable: bool = False
    """For kind `other`: it looks as if a script handles clicks on it."""
    twins: int = 0
    """How many other controls have its role and name, and may do something else."""
    row: tuple[str, ...] = ()
    """The texts of the table row or list item that it is in."""
    card: tuple[str, ...] = ()
    """Outside any row, the texts of the block around a button or link."""
    apart: tuple[str, ...] = ()
    """The texts near it that are near none of its twins."""


class ActionResult(Value):
    """What an action did to its target."""

    control: ElementInfo | None = None
    """A field, as it is afterwards."""
    changed: bool = False
    """Whether a click on something that is no control changed the page."""
    files: tuple[str, ...] = ()
    """The paths that a file chooser was given."""


class PageSnapshot(Value):
    """The text of a page, a line for each block."""

    location: str = ""
    document: float = 0
    """Differs from one loaded document to the next."""
    lines: tuple[str, ...] = ()
    messages: tuple[str, ...] = ()
    """The lines that are marked as a status or a notice."""
    errors: tuple[str, ...] = ()
    """The lines that are marked as errors, and the browser's own complaint about a field."""
    successes: tuple[str, ...] = ()
    """The lines that are marked as good news."""
    red: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    """The lines that came with the last action and have left again, as a toast does."""
    records: tuple[str, ...] = ()
    """The lines that are rows of a table or items of a list."""
    asks_password: bool = False
    fields: tuple[str, ...] = ()
    """The ids of the first fields that are displayed."""
    filled: tuple[str, ...] = ()
    """Those of `fields` that hold typed text."""
    is_posted: bool = False
    """The document is the answer to a POST, so its address may not give it again."""
    dialog: str | None = None
    """The message of an open alert, confirm or prompt."""
