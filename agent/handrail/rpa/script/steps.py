"""The steps of a script. Their docstrings are the descriptions in the published schema."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator

WILDCARD = "**"
"""Any text, in a target's name, code or `within`. A single asterisk is part of too many labels."""


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, defer_build=True)

    def texts(self) -> Iterator[str]:
        for _, value in self:
            if isinstance(value, Part):
                yield from value.texts()
            elif isinstance(value, str):
                yield value
            elif isinstance(value, tuple):
                yield from (item for item in value if isinstance(item, str))


class Selector(Part):
    """A target: a control by its name, role, id and surroundings or, on a desktop, a point `at` an image."""

    role: str = ""
    name: str = ""
    id: str = ""
    code: str = ""
    within: str = ""
    image: str = ""
    at: tuple[int, int] | None = None

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.name or self.id or self.image or (self.role and self.within)):
            raise ValueError("a target needs a name, an id or an image")
        return self


class Expectation(Part):
    """All that is given must hold."""

    text: str = Field("", description="A line holds this, and it came with the last commit. * is any text.")
    whole: bool = Field(False, description="`text` is all of its line. A bare value may also be in a table or a list.")
    url: str = Field("", description="The address's path. * is any text.")
    accepted: bool = Field(False, description="The server accepted the last commit, and the page shows no error.")
    leaves: bool = Field(False, description="The form goes away, so an answer that brings it back is a rejection.")
    keeps: bool = Field(False, description="The form keeps its values after a good row too, so that is no rejection.")
    despite: tuple[str, ...] = Field((), description="Lines that also come with a good row. * is any text.")
    image: str = Field("", description="The screen shows this image, and it came with the last commit.")
    cleared: str = Field("", description="The screen shows this image of the form, empty again.")
    quiet: bool = Field(False, description="No words show where the screen was blank when the row began.")
    command: str = Field("", description="This command exits with 0. A value is always one argument, or part of one.")

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        if not (self.text or self.url or self.accepted or self.image or self.cleared or self.command):
            raise ValueError("this expects nothing")
        return self


def _or_text(field: str, model: type[Part]) -> BeforeValidator:
    return BeforeValidator(lambda given: {field: given} if isinstance(given, str) else given, str | model)


Where = Annotated[Selector, _or_text("name", Selector)]


class Step(Part):
    verb: ClassVar[str]
    screens: ClassVar[tuple[str, ...]] = ("browser",)

    @property
    def place(self) -> Selector | None:
        subject = getattr(self, self.verb)
        return subject if isinstance(subject, Selector) else getattr(self, "inside", None)


class Acting(Step):
    commit: bool | None = Field(None, description="It may write. Left out, that is judged as it runs.")
    optional: bool = Field(False, description="Skip it if its target is not there.")

    def as_commit(self) -> Self:
        return self.model_copy(update={"commit": True})


class Open(Acting):
    """Load an address, relative to the start URL."""

    verb = "open"
    open: str


class Fill(Acting):
    """Replace a field's text."""

    verb = "fill"
    fill: Where
    text: str = Field(alias="with")
    append: bool = Field(False, description="Keep the text that is there.")
    masked: bool = Field(False, description="The field adds spaces or punctuation of its own.")


class Select(Acting):
    """Choose the option with exactly this text, or with this `value` attribute as `code`."""

    verb = "select"
    select: Where
    option: str | None = None
    code: str | None = None

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if (self.option is None) == (self.code is None):
            raise ValueError("select takes either option or code")
        return self


class Check(Acting):
    """Set a checkbox, a switch or a radio button."""

    verb = "check"
    check: Where
    to: str | bool = "yes"


class Click(Acting):
    """Click a control or a point."""

    verb, screens = "click", ("browser", "desktop")
    click: Where
    button: Literal["left", "right", "wheel"] = "left"
    double: bool = False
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
    named = (
        (subject.name or subject.id or subject.image or subject.within) if isinstance(subject, Selector) else subject
    )
    return f'{step.verb} "{named}"' if isinstance(named, str) else step.verb
