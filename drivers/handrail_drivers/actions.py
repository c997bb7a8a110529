"""The nine actions. Positions are pixels of the frame, and scroll amounts are pixels too."""

from functools import cache
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from handrail_drivers.keys import parse_keys
from handrail_drivers.notes import quote
from handrail_drivers.values import Point, Size, Value
from handrail_sandbox.errors import ActionError

MAX_TEXT = 100_000
MAX_PATH = 2_000

Button = Literal["left", "right", "wheel", "back", "forward"]
HeldKeys = Annotated[tuple[str, ...], BeforeValidator(lambda keys: keys or ())]


class Pointer(Value):
    """The base of the actions at one position. `keys` are held down meanwhile."""

    x: int
    y: int
    keys: HeldKeys = ()

    @property
    def point(self) -> Point:
        return Point(x=self.x, y=self.y)


class Click(Pointer):
    """Click at a position."""

    type: Literal["click"] = "click"
    button: Button = "left"


class DoubleClick(Pointer):
    """Double-click at a position with the left button."""

    type: Literal["double_click"] = "double_click"


class Move(Pointer):
    """Move the pointer to a position."""

    type: Literal["move"] = "move"


class Scroll(Pointer):
    """Scroll what is at a position. Amounts are pixels, and positive ones go right and down."""

    type: Literal["scroll"] = "scroll"
    scroll_x: int = 0
    scroll_y: int = 0


class Drag(Value):
    """Press the left button at the first point of the path, move along it, and release at the last."""

    type: Literal["drag"] = "drag"
    path: tuple[Point, ...] = Field(min_length=2, max_length=MAX_PATH)
    keys: HeldKeys = ()


class KeyPress(Value):
    """Press keys together: down in order, then up in reverse."""

    type: Literal["keypress"] = "keypress"
    keys: tuple[str, ...] = Field(min_length=1)


class Type(Value):
    """Type text into whatever has the focus. A newline is Enter and a tab is Tab."""

    type: Literal["type"] = "type"
    text: str


class Wait(Value):
    """Wait until the screen has changed and settled."""

    type: Literal["wait"] = "wait"


class Screenshot(Value):
    """Send no input, and only look at the screen."""

    type: Literal["screenshot"] = "screenshot"


Action = Annotated[
    Click | DoubleClick | Move | Scroll | Drag | KeyPress | Type | Wait | Screenshot, Field(discriminator="type")
]


class UnknownAction(Value):
    """What a model asked for that is not a valid action. Its batch stops there, and the model is told the reason."""

    reason: str


@cache
def _adapter() -> TypeAdapter[Action]:
    return TypeAdapter(Action)


def read_action(action: object) -> Action | UnknownAction:
    """Return the action that JSON data such as `{"type": "click", "x": 1, "y": 2}` describes, or why it is none."""
    if isinstance(action, UnknownAction):
        return action
    try:
        return _adapter().validate_python(action)
    except ValidationError as error:
        problem = error.errors()[0]
        if len(problem["loc"]) < 2:
            kind = action.get("type") if isinstance(action, dict) else action
            return UnknownAction(reason=f"{quote(str(kind), 60)} is not an action.")
        kind, name = problem["loc"][:2]
        return UnknownAction(reason=f"The {name} of this {kind} action is wrong: {problem['msg']}.")


def points(action: Action) -> tuple[Point, ...]:
    """Every position that the action touches."""
    if isinstance(action, Drag):
        return action.path
    return (action.point,) if isinstance(action, Pointer) else ()


def validate(action: Action, screen: Size) -> None:
    """Raise `ActionError` for an action that could not run whole, such as one outside the screen."""
    for point in points(action):
        if not (0 <= point.x < screen.width and 0 <= point.y < screen.height):
            raise ActionError(f"{point} is outside the {screen} screen. Scroll to bring the target into view.")
    if isinstance(action, Type) and len(action.text) > MAX_TEXT:
        raise ActionError(f"{len(action.text):,} characters are too many for one action. Type {MAX_TEXT:,} at most.")
    if isinstance(action, Pointer | Drag | KeyPress):
        parse_keys(action.keys)


def in_words(action: Action) -> str:
    """Return an action as one short line, for people and for the model."""
    match action:
        case KeyPress():
            return f"press {quote('+'.join(action.keys), 60)}"
        case Type():
            return f"type {quote(action.text)}"
        case Wait() | Screenshot():
            return action.type
        case Click():
            words = f"{'' if action.button == 'left' else action.button + '-'}click {action.point}"
        case Scroll():
            words = f"scroll by ({action.scroll_x}, {action.scroll_y}) px at {action.point}"
        case Drag():
            words = f"drag from {action.path[0]} to {action.path[-1]}"
        case _:
            words = f"{action.type.replace('_', '-')} {action.point}"
    return f"{words} holding {quote('+'.join(action.keys), 60)}" if action.keys else words
