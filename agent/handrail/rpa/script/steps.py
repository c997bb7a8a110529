"""The steps of a script. Their docstrings are the descriptions in the published schema."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

from handrail.rpa.script.templates import placeholders

WILDCARD = "**"
"""Any text, in a target or an option. A single asterisk is part of too many labels."""
FormState = Literal["gone", "empty", "kept"]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)

    def texts(self) -> Iterator[str]:
        for _, value in self:
            for item in value if isinstance(value, tuple) else value.values() if isinstance(value, dict) else [value]:
                if isinstance(item, Part):
                    yield from item.texts()
                elif isinstance(item, str):
                    yield item


class Selector(Part):
    """A target: a control by its name, role, id and surroundings or, on a desktop, a point `at` an image."""

    role: str = ""
    name: str = ""
    id: str = ""
    code: str = ""
    css: str = ""
    column: str = Field("", description="The heading above its cell.")
    within: str = Field("", description="A whole text of its row or card, or the title of its section.")
    key_column: str = Field("", description="The heading above the `within` text.")
    nth: int | None = Field(None, ge=0, description="Which of the matches, from 0.")
    image: str = ""
    at: tuple[int, int] | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.name or self.id or self.code or self.css or self.image or (self.role and self.within)):
            raise ValueError("a target needs a name, an id, a css selector or an image")
        return self

    @property
    def label(self) -> str:
        """The part that says the most, for a message."""
        return self.name or self.column or self.id or self.image or self.within or self.css or self.code


class Expectation(Part):
    """All that is given must hold."""

    text: str = Field("", description="A line holds this, and it came with the last commit. * is any text.")
    line: str | tuple[str, ...] = Field("", description="As `text`, but it is all of its line. Of a list, one will do.")
    record: str = Field("", description="A row of a table or an item of a list newly shows this.")
    url: str = Field("", description="The address's path. * is any text.")
    image: str = Field("", description="The screen shows this image, and it came with the last commit.")
    cleared: str = Field("", description="The screen shows this image of the form, empty again.")
    quiet: bool = Field(False, description="No words show where the screen was blank when the row began.")
    command: str = Field("", description="This command exits with 0. A value is always one argument, or part of one.")

    @property
    def wanted(self) -> tuple[str, ...]:
        """The texts of which one must show."""
        return self.line if isinstance(self.line, tuple) else tuple(filter(None, [self.line or self.text]))

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not (self.text or self.line or self.record or self.url or self.image or self.cleared or self.command):
            raise ValueError("this expects nothing")
        return self


def _or_text(field: str, model: type[Part]) -> BeforeValidator:
    return BeforeValidator(lambda given: {field: given} if isinstance(given, str) else given, str | model)


Where = Annotated[Selector, _or_text("name", Selector)]


class Save(Part):
    """A request that stores the row. Replay holds it, checks its fields, writes the ledger, and lets it go."""

    request: str = Field(
        pattern=r"^\S+( \S+){0,2}$",
        description="Its method, its path and any operation, such as `PUT /items/*`. A lone * is any request.",
    )
    fields: dict[str, str] = Field(default_factory=dict, description="What each of these fields must carry.")
    status: int = Field(0, ge=0, lt=400, description="The status of a good answer. Any of its class will do.")
    redirect: str = Field("", description="The path that a good answer leads on to. * is any text.")
    answer: dict[str, str] | None = Field(None, description="The keys of a good JSON answer. * is any value.")
    late: bool = Field(False, description="It leaves some seconds after the step, as when the page offers Undo.")


Saves = Annotated[
    tuple[Save, ...], BeforeValidator(lambda given: [given] if isinstance(given, dict) else given, Save | list[Save])
]


class Step(Part):
    verb: ClassVar[str]
    screens: ClassVar[tuple[str, ...]] = ("browser",)

    @property
    def place(self) -> Selector | None:
        subject = getattr(self, self.verb)
        return subject if isinstance(subject, Selector) else getattr(self, "inside", None)


class Acting(Step):
    commit: bool | None = Field(None, description="It may write. Left out, that is judged as it runs.")
    save: Saves = Field((), description="The requests by which this step stores the row.")
    form: FormState | None = Field(None, description="What becomes of the form after a good row.")
    silent: bool = Field(False, description="A good row gets no message, so one that comes is a cause for doubt.")
    optional: bool = Field(False, description="Skip it if its target is not there.")

    def as_commit(self) -> Self:
        return self.model_copy(update={"commit": True})


class Setting(Acting):
    @property
    def variables(self) -> set[str]:
        """The variables whose values it puts in its control."""
        texts = [str(getattr(self, part, "")) for part in ("text", "search", "option", "code", "to")]
        if isinstance(self, Check) and not self.check.within:  # One of several buttons may be named by the value.
            texts += self.check.texts()
        return {found.name for text in texts for found in placeholders(text)}


class Open(Acting):
    """Load an address, relative to the start URL."""

    verb = "open"
    open: str


class Fill(Setting):
    """Replace a field's text."""

    verb = "fill"
    fill: Where
    text: str = Field(alias="with")
    append: bool = Field(False, description="Keep the text that is there.")
    masked: bool = Field(False, description="The field writes the value its own way, or spreads it over boxes.")
    calendar: bool = Field(False, description="Pick the date in the field's calendar, without trying to type it.")


class Select(Setting):
    """Choose the option with exactly this text in any kind of list, or the one whose `value` attribute is `code`."""

    verb = "select"
    select: Where
    option: str | None = None
    code: str | None = None
    search: str = Field("", description="What to type in the list's search box, if not the option's variable.")
    each: str = Field("", description="The separator between several options or tags.")
    append: bool = Field(False, description="Keep the options that are chosen.")
    create: bool = Field(False, description="Where the list has no such option, type it and press Enter.")
    masked: bool = Field(False, description="The field shows the choice in other words than the list does.")

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if (self.option is None) == (self.code is None):
            raise ValueError("select takes either option or code")
        return self


class Check(Setting):
    """Set a checkbox, a switch or a radio button."""

    verb = "check"
    check: Where
    to: str | bool = "yes"
    each: str = Field("", description="The separator, where the variable in its name lists several boxes.")


class Click(Acting):
    """Click a control or a point."""

    verb, screens = "click", ("browser", "desktop")
    click: Where
    button: Literal["left", "right", "wheel"] = "left"
    double: bool = False
    expand: bool = Field(False, description="It opens a section or a menu, so skip it if that is open already.")
    holding: tuple[str, ...] = ()


class Hover(Acting):
    """Move the pointer onto a target."""

    verb, screens = "hover", ("browser", "desktop")
    hover: Where


class Press(Acting):
    """Press a key or a combination, such as Ctrl+S."""

    verb, screens = "press", ("browser", "desktop")
    press: str
    inside: Where | None = Field(None, alias="in", description="The field to focus first, or an image that must show.")
    submits: str | None = Field(
        None, description="The button that Enter must activate; if it would not, that is clicked."
    )


class Upload(Acting):
    """Click a target and give its file chooser this file."""

    verb = "upload"
    upload: Where
    file: str


class Dialog(Acting):
    """Answer the alert, confirm or prompt that holds this text. * is any text."""

    verb = "dialog"
    dialog: str
    answer: Literal["accept", "dismiss"] = "accept"
    text: str | None = Field(None, alias="with")


class Type(Acting):
    """Type where the focus is. A tab is Tab and a newline is Enter."""

    verb, screens = "type", ("desktop",)
    type: str
    inside: Where | None = Field(None, alias="in", description="An image that must be on the screen first.")


class Scroll(Acting):
    """Scroll at a point, by pixels to the right and down."""

    verb, screens = "scroll", ("desktop",)
    scroll: Where
    by: tuple[int, int]


class Drag(Acting):
    """Drag from one point to another."""

    verb, screens = "drag", ("desktop",)
    drag: Where
    to: Where


class Extract(Step):
    """Add a column to the results: what the * matches in a line, or a field's value."""

    verb = "extract"
    extract: str = Field(pattern=r"^\w+$")
    line: str = Field("", alias="from")
    inside: Where | None = Field(None, alias="in")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.line) == bool(self.inside) or (self.line and "*" not in self.line):
            raise ValueError("extract takes either `from`, a text with a * in it, or `in`, a field")
        return self


class Expect(Step):
    """Check the outcome."""

    verb, screens = "expect", ("browser", "desktop")
    expect: Annotated[Expectation, _or_text("text", Expectation)]


KINDS = (Open, Fill, Select, Check, Click, Hover, Press, Upload, Dialog, Type, Scroll, Drag, Extract, Expect)


def _verb_of(step: Any) -> str | None:
    if isinstance(step, dict):
        return next((kind.verb for kind in KINDS if kind.verb in step), None)
    return getattr(step, "verb", None)


AnyStep = Annotated[
    Annotated[Open, Tag("open")]
    | Annotated[Fill, Tag("fill")]
    | Annotated[Select, Tag("select")]
    | Annotated[Check, Tag("check")]
    | Annotated[Click, Tag("click")]
    | Annotated[Hover, Tag("hover")]
    | Annotated[Press, Tag("press")]
    | Annotated[Upload, Tag("upload")]
    | Annotated[Dialog, Tag("dialog")]
    | Annotated[Type, Tag("type")]
    | Annotated[Scroll, Tag("scroll")]
    | Annotated[Drag, Tag("drag")]
    | Annotated[Extract, Tag("extract")]
    | Annotated[Expect, Tag("expect")],
    Discriminator(
        _verb_of,
        custom_error_type="step",
        custom_error_message=f"a step starts with one of {', '.join(kind.verb for kind in KINDS)}",
    ),
]


def narrowed(step: Step) -> AnyStep:
    """Return a step as the union of its kinds, so that a `match` over them is checked for a missing case."""
    assert isinstance(step, KINDS)
    return step


def judges_itself(step: Step) -> bool:
    """Return whether a commit shows enough to be known to have worked, with no expect step after it."""
    return isinstance(step, Acting) and (bool(step.save) or step.form in ("gone", "empty"))


def activates(step: Step) -> bool:
    """Whether the step could set off a write, whatever it is marked as."""
    if isinstance(step, Type):
        return "\n" in step.type
    if isinstance(step, Press):
        return step.press.lower().removeprefix("shift+") not in _MOVING_KEYS
    return isinstance(step, Click | Drag | Dialog)


_MOVING_KEYS = (
    "tab",
    "home",
    "end",
    "pageup",
    "pagedown",
    "backspace",
    "arrowleft",
    "arrowright",
    "arrowup",
    "arrowdown",
)


def in_words(step: Step) -> str:
    subject = getattr(step, step.verb)
    named = subject.label if isinstance(subject, Selector) else subject
    return f'{step.verb} "{named}"' if isinstance(named, str) else step.verb
