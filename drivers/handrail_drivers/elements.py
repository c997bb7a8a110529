"""What a control is and what it holds: recorded while a model acts, and looked for when a script replays."""

from typing import Any, Literal

from pydantic import model_serializer

from handrail_drivers.values import Value

Kind = Literal["text", "select", "choice", "toggle", "file", "press", "other"]
"""How a control is operated.

`select` is the browser's own list and `choice` a scripted one that takes no text. `press` is a button, a link or the
like, and `other` is no control at all.
"""
FIELD_KINDS: tuple[Kind, ...] = ("text", "select", "choice")

ANY_TEXT = "\ufffc"
"""Stands for any text in a locator or an option."""
ANY_NUMBER = "\ufff9"
"""Stands for any number there."""


class _Sparse(Value):
    """A value that is stored without the parts that it lacks."""

    @model_serializer(mode="wrap")
    def _without_defaults(self, serialize: Any) -> dict[str, Any]:
        fields = type(self).model_fields
        return {name: part for name, part in serialize(self).items() if getattr(self, name) != fields[name].default}


class Locator(_Sparse):
    """A way to find a control. Every part that is given must match. Case, spacing and a label's colon do not count."""

    role: str = ""
    name: str = ""
    id: str = ""
    """Its `name`, `id` or `data-testid` attribute."""
    code: str = ""
    """A radio button's `value` attribute, or a link's path and query."""
    css: str = ""
    column: str = ""
    """The heading above its cell."""
    within: str = ""
    """A whole text of its record, or the title of its section."""
    key_column: str = ""
    """The heading above the `within` text."""
    is_record: bool = False
    """Whether `within` is a record's key. Then a title that repeats it, such as a search's, does not count."""
    nth: int | None = None
    """Which of the matches, from 0."""

    def __str__(self) -> str:
        parts = (self.role, self.name and f'"{self.name}"', self.id and f"#{self.id}", self.code, self.css)
        where = (self.column and f'under "{self.column}"', self.within and f'within "{self.within}"')
        nth = "" if self.nth is None else f"(nth {self.nth})"
        return with_stars(" ".join(filter(None, (*parts, *where, nth))))


def with_stars(text: str) -> str:
    """Return a text for a message, with its wildcards as a script writes them."""
    return text.replace(ANY_TEXT, "**").replace(ANY_NUMBER, "{{#}}")


class RecordText(_Sparse):
    """One whole text of a table's row, a list's item or a card."""

    text: str
    column: str = ""


class ElementInfo(_Sparse):
    """A control's state and, for the target of a recorded action, the ways to find it again."""

    kind: Kind
    role: str
    ref: str = ""
    """The same for as long as the element lives."""
    name: str = ""
    names: tuple[str, ...] = ()
    """Every name that it goes by, `name` first."""
    id: str = ""
    input: str = ""
    """The type of an `<input>`, or `number` for one that asks for digits."""
    value: str = ""
    """The text, the chosen options or the files, one a line."""
    segments: tuple[str, ...] = ()
    """For one box of a date or a code, the text in each of the boxes."""
    items: tuple[str, ...] = ()
    """What a scripted widget shows beside its typed text: the chosen option, or each tag."""
    code: str = ""
    """The `value` attribute of the chosen option, or of a radio button."""
    checked: bool = False
    enabled: bool = True
    readonly: bool = False
    expanded: bool | None = None
    """Whether the section or the menu that it opens is open. None if it says nothing of that."""
    is_editor: bool = False
    """It is a rich text editor, and no form field."""
    href: str = ""
    submits: bool = False
    has_default_button: bool = False
    """For a field: Enter in it presses a submit button of its form."""

    tried: tuple[Locator, ...] = ()
    """The locators that found it, and nothing else, on the live page."""
    tried_in_record: tuple[Locator, ...] = ()
    """The locators that told it from the other controls of its record."""
    record: tuple[RecordText, ...] = ()
    in_row: bool = False
    """Whether its record is marked up as a row or a list item, and is not just the block around it."""
    twins: int = 0
    """How many other controls have its role and name, and may do something else."""
    pieces: tuple[str, ...] = ()
    """The separate texts inside it."""
    clickable: bool = False
    """For kind `other`: it looks as if a script handles clicks on it."""
    layers: tuple[str, ...] = ()
    """The refs of the lists and floating boxes that it is in."""
    field: "ElementInfo | None" = None
    """The field that it is a button of, as an arrow or a calendar icon is."""

    @property
    def shown(self) -> tuple[str, ...]:
        """Everything that it shows as its value."""
        return tuple(filter(None, (*self.items, self.value)))


class ActionResult(_Sparse):
    """What an action did to its target."""

    control: ElementInfo | None = None
    """A field, as it is afterwards."""
    touched: tuple[ElementInfo, ...] = ()
    """The targets of the last few actions before it, as they are afterwards."""
    changed: bool = False
    """Whether a click on something that is no control changed the page."""
    vanished: bool = False
    """Whether the target is no longer displayed."""
    files: tuple[str, ...] = ()
    """The paths that a file chooser was given."""


class PageSnapshot(_Sparse):
    """The text of a page, a line for each block."""

    location: str = ""
    document: float = 0
    """Differs from one loaded document to the next."""
    lines: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    messages: tuple[str, ...] = ()
    """The lines that are marked as a status or a notice."""
    errors: tuple[str, ...] = ()
    """The lines that are marked as errors."""
    successes: tuple[str, ...] = ()
    """The lines that are marked as good news."""
    red: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    """The lines that came with the last action and have left again, as a toast does."""
    records: tuple[str, ...] = ()
    """The lines that are rows of a table or items of a list."""
    asks_password: bool = False
    fields: tuple[str, ...] = ()
    """The ids and names of the first fields that are displayed."""
    filled: tuple[str, ...] = ()
    """Those of `fields` that hold typed text."""
    invalid: tuple[str, ...] = ()
    """The fields that the browser or the page has flagged, each with its reason."""
    is_posted: bool = False
    """The document is the answer to a POST, so its address may not give it again."""
    modal: str = ""
    """The name of a modal dialog that is part of the page."""
    dialog: str | None = None
    """The message of an open alert, confirm or prompt."""
