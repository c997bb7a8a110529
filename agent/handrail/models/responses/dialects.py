"""Two ways to offer the screen to a model. Each turns the model's units into pixels, and a frame into an output."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from typing import ClassVar, Protocol

import orjson

from handrail.api.items import ComputerCall, FunctionCall, Item, Json, SafetyCheck
from handrail.api.providers import Provider
from handrail.models.protocol import SCREEN_TOOL
from handrail_drivers.actions import Action, Drag, Pointer, Scroll, UnknownAction, in_words, points, read_action
from handrail_drivers.values import Point, Size

GRID = 1000
NOTCH_PIXELS = 100
LARGEST_NOTCH = 20


@dataclass(frozen=True)
class ActionBatch:
    """A call to the screen in either dialect: its actions in pixels, and what its answer must repeat."""

    call_id: str
    actions: tuple[Action | UnknownAction, ...]
    checks: tuple[SafetyCheck, ...] = ()


class Dialect(Protocol):
    call_type: ClassVar[str]

    def tool(self) -> Json: ...

    def read(self, item: Item) -> ActionBatch | None:
        """Return the item's actions, or None if it is not a call to this tool."""

    def image(self, url: str) -> Json:
        """Return a screenshot as part of a user message."""

    def output(self, call: ActionBatch, image_url: str) -> Json:
        """Answer a call. This acknowledges its checks, so it must have been approved."""

    def in_words(self, action: Action) -> str:
        """An action in the model's own units."""


@dataclass(frozen=True)
class NativeDialect:
    provider: Provider
    call_type: ClassVar[str] = "computer_call"

    def tool(self) -> Json:
        return {"type": "computer"}

    def read(self, item: Item) -> ActionBatch | None:
        if not isinstance(item, ComputerCall):
            return None
        actions = tuple(_scroll_in_pixels(action, self.provider.largest_notch) for action in item.batch)
        return ActionBatch(item.call_id, actions, item.pending_safety_checks)

    def image(self, url: str) -> Json:
        detail = self.provider.image_detail
        return {"type": "input_image", "image_url": url, **({"detail": detail} if detail else {})}

    def output(self, call: ActionBatch, image_url: str) -> Json:
        screenshot = {**self.image(image_url), "type": "computer_screenshot"}
        output: Json = {"type": "computer_call_output", "call_id": call.call_id, "output": screenshot}
        if call.checks:
            output["acknowledged_safety_checks"] = [check.model_dump(exclude_unset=True) for check in call.checks]
        return output

    def in_words(self, action: Action) -> str:
        return in_words(action)


@dataclass(frozen=True)
class FunctionDialect:
    size: Size
    image_in_output: bool
    """If not, a user message with the screenshot must follow the outputs."""
    call_type: ClassVar[str] = "function_call"

    def tool(self) -> Json:
        tool: Json = orjson.loads(files(__package__).joinpath("computer_function.json").read_bytes())
        return tool

    def read(self, item: Item) -> ActionBatch | None:
        if not (isinstance(item, FunctionCall) and item.name == SCREEN_TOOL):
            return None
        try:
            actions = orjson.loads(item.arguments)["actions"]
        except (ValueError, KeyError, TypeError):
            actions = None
        if not isinstance(actions, list):
            return ActionBatch(item.call_id, (UnknownAction(reason='The arguments must be JSON: {"actions": [...]}.'),))
        return ActionBatch(item.call_id, tuple(self._in_pixels(read_action(action)) for action in actions))

    def image(self, url: str) -> Json:
        return {"type": "input_image", "image_url": url, "detail": "auto"}  # vLLM requires `detail`

    def output(self, call: ActionBatch, image_url: str) -> Json:
        output = [self.image(image_url)] if self.image_in_output else "The screenshot is in the next message."
        return {"type": "function_call_output", "call_id": call.call_id, "output": output}

    def in_words(self, action: Action) -> str:
        return in_words(on_grid(action, self.size))

    def _in_pixels(self, action: Action | UnknownAction) -> Action | UnknownAction:
        if isinstance(action, UnknownAction):
            return action
        for point in points(action):
            if not (0 <= point.x <= GRID and 0 <= point.y <= GRID):
                return UnknownAction(reason=f"{point} is outside the screen, whose grid runs from 0 to {GRID}.")
        moved = _mapped(action, self.size, lambda value, side: min(round(value * side / GRID), side - 1))
        return _scroll_in_pixels(moved, LARGEST_NOTCH)


def on_grid(action: Action, size: Size) -> Action:
    return _mapped(action, size, lambda value, side: round(value * GRID / side))


def _mapped(action: Action, size: Size, convert: Callable[[int, int], int]) -> Action:
    moved = [Point(x=convert(point.x, size.width), y=convert(point.y, size.height)) for point in points(action)]
    if isinstance(action, Drag):
        return action.model_copy(update={"path": tuple(moved)})
    return action.model_copy(update=dict(moved[0])) if isinstance(action, Pointer) else action


def _scroll_in_pixels(action: Action | UnknownAction, largest_notch: int) -> Action | UnknownAction:
    if not isinstance(action, Scroll):
        return action
    amounts = {"scroll_x": action.scroll_x, "scroll_y": action.scroll_y}
    return action.model_copy(update={axis: n * NOTCH_PIXELS for axis, n in amounts.items() if abs(n) <= largest_notch})
