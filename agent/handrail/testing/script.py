"""What the emulator answers. A script is a list of turns, or a function from each request to a turn."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from handrail.api.items import Json
from handrail_drivers.actions import Action


class TurnPart:
    """The base of what a scripted turn holds, so that a list of mixed parts has one type."""


class Act(TurnPart):
    """A batch of actions, in pixels. It goes out in whichever tool dialect the request offers.

    A dict goes out as it is. `checks` are the codes of the safety checks, if not the usual routine one.
    """

    def __init__(self, *actions: Action | Json, say: str = "", checks: Sequence[str] | None = None) -> None:
        self.actions = actions
        self.say = say
        self.checks = checks


class Call(TurnPart):
    """A call to one of the user's functions."""

    def __init__(self, name: str, /, **arguments: Any) -> None:
        self.name = name
        self.arguments = arguments


@dataclass(frozen=True)
class Say(TurnPart):
    """The final message. `leaked` wraps it in tool markup, as the model sometimes does."""

    text: str
    leaked: bool = False


@dataclass(frozen=True)
class Refuse(TurnPart):
    """A refusal of the task, which ends the run as `blocked`."""

    text: str


@dataclass(frozen=True)
class Raw(TurnPart):
    """Any output item, as it is."""

    item: Json


@dataclass(frozen=True)
class Request:
    """One request to create a response, as the emulator received it."""

    body: Json = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    turn: int
    """How many turns of the script were delivered before it."""

    @property
    def items(self) -> list[Json]:
        given = self.body.get("input") or []
        return [{"role": "user", "content": given}] if isinstance(given, str) else list(given)

    @property
    def is_opening(self) -> bool:
        """Whether it starts a conversation."""
        return not self.body.get("previous_response_id") and all(map(is_from_user, self.items))

    @property
    def text(self) -> str:
        """What the client says at the end of it: the task in an opening, and otherwise the notes."""
        said: list[str] = []
        for item in reversed(self.items):
            if not is_from_user(item):
                break
            content = item["content"]
            said[:0] = [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]
        return "\n".join(said)

    @property
    def outputs(self) -> list[Any]:
        """The `output` of each call that it answers anew."""
        newest: list[Any] = []
        for item in reversed(self.items):
            if str(item.get("type")).endswith("_call_output"):
                newest.insert(0, item["output"])
            elif not is_from_user(item):
                break
        return newest

    @property
    def screenshot(self) -> bytes:
        """The newest image."""
        parts = [part for item in self.items for part in images(item)]
        return base64.b64decode(parts[-1]["image_url"].partition(",")[2]) if parts else b""


ScriptedTurn = TurnPart | Sequence[TurnPart]
EmulatorScript = Sequence[ScriptedTurn | Callable[[Request], ScriptedTurn]] | Callable[[Request], ScriptedTurn]


def is_from_user(item: Json) -> bool:
    return item.get("role") in ("user", "system", "developer")


def images(item: Json) -> Iterator[Json]:
    held = item.get("content") or item.get("output")
    for part in held if isinstance(held, list) else [held]:
        if isinstance(part, dict) and part.get("type") in ("input_image", "computer_screenshot"):
            yield part
