"""A script, and the rules that hold across its steps."""

import base64
import io
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from PIL import Image
from pydantic import Field

from handrail.options import names_of
from handrail.rpa.script import steps
from handrail.rpa.script.parsing import read_boolean
from handrail.rpa.script.steps import Acting, AnyStep, Part, Step
from handrail.rpa.script.templates import placeholders, split_words
from handrail_drivers.keys import parse_keys
from handrail_sandbox.errors import ActionError

FORMAT = 2
VariableKind = Literal["text", "number", "date", "date-dmy", "date-mdy", "boolean", "file"]
Location = tuple[str | int, ...]
_SEEN_ON_A_DESKTOP = ("image", "cleared", "quiet")


class Requests(Part):
    """The requests, other than GET, that store nothing. Any that is not listed here counts as a save."""

    reads: tuple[str, ...] = Field((), description="They serve the form. If one fails, the row stops.")
    ignored: tuple[str, ...] = Field((), description="Such as analytics. They may fail, and a dry run blocks them.")


class Script(Part):
    """A Handrail script: steps that are repeated for each row, with no model."""

    format: int = Field(ge=FORMAT, le=FORMAT)
    problems: tuple[str, ...] = Field(
        (), description="What `compile` could not settle. The script runs once none is left."
    )
    id: str = Field(min_length=1, description="The ledger knows the script by this. With a new id, all rows run again.")
    recorded: str = Field("", description="The key of the row that the recording entered.")
    browser: dict[str, Any] | None = Field(None, description="Browser options, such as url.")
    desktop: dict[str, Any] | None = Field(None, description="Desktop options, such as app.")
    secrets: tuple[str, ...] = Field((), description="As --secret.")
    totp: tuple[str, ...] = Field((), description="As --totp.")
    variables: dict[Annotated[str, Field(pattern=r"^\w[\w .-]*$")], VariableKind] = Field(default_factory=dict)
    restart: bool = Field(False, description="Each row gets a new screen, as a form that keeps its values needs.")
    setup: tuple[AnyStep, ...] = Field((), description="Run once for each worker, and when the session has expired.")
    steps: tuple[AnyStep, ...] = Field(min_length=1)
    requests: Requests = Field(default_factory=Requests)
    images: dict[str, str] = Field(
        default_factory=dict, description="PNG files in base64. Transparent parts do not count."
    )

    @property
    def screen(self) -> Literal["browser", "desktop"]:
        return "browser" if self.desktop is None else "desktop"

    @property
    def secret_names(self) -> set[str]:
        return names_of((*self.secrets, *self.totp))

    @property
    def shows_saves(self) -> bool:
        """Whether a step names the request that stores the row."""
        return any(step.save for step in self.steps if isinstance(step, Acting))

    @property
    def picks_a_record(self) -> bool:
        """Whether a variable chooses what a step opens or clicks, as in a job that updates records."""
        picks = [step for step in self.steps if isinstance(step, steps.Open | steps.Click)]
        return any(placeholders(text) for step in picks for text in (step.place or step).texts())

    @property
    def extracts(self) -> list[str]:
        return list(dict.fromkeys(step.extract for step in self.steps if isinstance(step, steps.Extract)))

    def commits(self) -> set[int]:
        """Return the steps that may store the row. Unless a save is shown, the last activation is among them."""
        acting = {index: step for index, step in enumerate(self.steps) if isinstance(step, Acting)}
        activating = [index for index, step in acting.items() if steps.activates(step)]
        assumed = [index for index in activating if self.screen == "desktop" and acting[index].commit is None]
        last = [] if self.shows_saves else (activating or [*acting])[-1:]
        return {*(index for index, step in acting.items() if step.commit or step.save), *assumed, *last}

    def mistakes(self) -> Iterator[tuple[Location, str]]:
        if self.browser is not None and self.desktop is not None:
            yield ("desktop",), "a script is for a browser or for a desktop, not both"
        for name in self.secret_names & self.variables.keys():
            yield ("variables", name), f"{name} is both a variable and a secret"
        for name in self.variables.keys() - variables_in((*self.setup, *self.steps)):
            yield ("variables", name), f"no step uses the variable {name}. Write {{{{{name}}}}} in one, or remove it"
        for name, data in self.images.items():
            if not _is_png(data):
                yield ("images", name), "this is not a PNG file in base64"
        for section in ("setup", "steps"):
            for index, step in enumerate(getattr(self, section)):
                for problem in (
                    *self._placeholder_problems(step),
                    *self._screen_problems(step),
                    *_value_problems(step),
                ):
                    yield (section, index), problem
        last_commit = max(self.commits(), default=0)
        if not any(isinstance(step, steps.Expect) or steps.judges_itself(step) for step in self.steps[last_commit:]):
            yield ("steps", last_commit), "no expect step follows this one, so a row could not be known to be done"

    def _placeholder_problems(self, step: Step) -> Iterator[str]:
        for text in step.texts():
            for found in placeholders(text):
                if found.name in self.secret_names:
                    if found.filter or not isinstance(step, steps.Fill | steps.Type | steps.Expect):
                        yield f"the secret {found.name} can only be filled in or typed, as it is"
                elif found.name not in self.variables:
                    yield f"{found} is not among the variables or the secrets. Declare it, or write \\{found}"
                elif problem := found.problem(self.variables[found.name]):
                    yield problem

    def _screen_problems(self, step: Step) -> Iterator[str]:
        if self.screen not in step.screens:
            yield f"a {self.screen} script has no {step.verb} step"
        if self.screen == "desktop" and isinstance(step, Acting) and (step.save or step.form):
            yield "a desktop has no request to hold and no form to read. Use `commit: true` alone"
        places = [value for _, value in step if isinstance(value, steps.Selector)]
        if any(bool(place.image) != (self.screen == "desktop") for place in places):
            yield "a desktop's targets are images, and a browser's are not"
        images = [place.image for place in places]
        if isinstance(step, steps.Expect):
            images += [step.expect.image, step.expect.cleared]
            for name, value in step.expect:
                if value and name != "command" and (name in _SEEN_ON_A_DESKTOP) != (self.screen == "desktop"):
                    yield f"a {self.screen} script cannot expect {name}"
        yield from (f"there is no image {name}" for name in images if name and name not in self.images)


def variables_in(some: Sequence[Step]) -> set[str]:
    return {found.name for step in some for text in step.texts() for found in placeholders(text)}


def _value_problems(step: Step) -> Iterator[str]:
    try:
        parse_keys([step.press] if isinstance(step, steps.Press) else getattr(step, "holding", ()))
    except ActionError as error:
        yield str(error).rstrip(".")
    try:
        split_words(step.expect.command if isinstance(step, steps.Expect) else "")
    except ValueError as error:
        yield f"the command cannot be split into words: {str(error).lower()}"
    if isinstance(step, steps.Check) and not placeholders(str(step.to)) and read_boolean(str(step.to)) is None:
        yield "to takes yes, no or a variable"


def _is_png(data: str) -> bool:
    try:
        Image.open(io.BytesIO(base64.b64decode(data)), formats=["PNG"]).verify()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return False
    return True
