"""The `Model` protocol, and the values that pass through it. None of them belongs to any API's wire format."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from handrail.events import Check
from handrail_drivers.actions import Action, UnknownAction
from handrail_drivers.protocol import Observation
from handrail_drivers.values import Size

SCREEN_TOOL = "computer"
"""The name under which a model is offered the screen. No other tool may have it."""


@dataclass(frozen=True)
class ToolSpec:
    """A function that the model may call."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON schema of its arguments."""


@dataclass(frozen=True)
class ScreenCall:
    """A batch of actions to run in order. Positions are pixels of the frame."""

    actions: Sequence[Action | UnknownAction]
    checks: Sequence[Check] = ()
    """Warnings to show to whoever approves the batch. With none, a batch that sends input needs routine approval."""


@dataclass(frozen=True)
class ToolCall:
    """A call to one of `ModelRequest.tools`."""

    name: str
    arguments: str = "{}"
    """A JSON object, as text."""
    call_id: str = ""
    """Your own id for the call. It comes back in the `ToolResult`."""


@dataclass(frozen=True)
class ToolResult:
    """What a `ToolCall` returned, or why it failed or did not run."""

    call: ToolCall
    output: str


@dataclass(frozen=True)
class TokenUsage:
    """The tokens that a turn used. With the option `price`, they give its cost."""

    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    """Part of `input_tokens`, not in addition to it."""
    cost_usd: float | None = None
    """What the turn cost, if the host says so. The option `price` outranks it."""
    web_searches: int = 0
    """Searches that the host ran, and charges for beside the tokens."""


@dataclass(frozen=True)
class Turn:
    """A model's decision: calls to run or, with no calls, its final answer."""

    calls: Sequence[ScreenCall | ToolCall] = ()
    commentary: str = ""
    """What the model says as it works. It goes to the report and to whoever approves the calls."""
    answer: str = ""
    """The final message. Start it with `BLOCKED:` or `QUESTION:` to end as `blocked` or `needs_input`."""
    usage: TokenUsage | None = None


@dataclass(frozen=True)
class ModelRequest:
    """What a model is given for one turn. No text in it holds a secret's value."""

    task: str
    observation: Observation
    """The screen now: its frame and its location."""
    size: Size
    """The size of every frame."""
    notes: tuple[str, ...] = ()
    """What the frame cannot show, such as a download or why a batch stopped. Quoted strings in them are data."""
    tool_results: tuple[ToolResult, ...] = ()
    """One for each `ToolCall` of the previous turn, in order."""
    is_first: bool = True
    """Whether a conversation starts here. Forget earlier turns then: their calls get no results."""
    summary: str = ""
    """With `is_first`, what the run has done so far. It is empty unless the run was resumed or a call was declined."""
    tools: tuple[ToolSpec, ...] = ()
    secrets: tuple[str, ...] = ()
    """The placeholders, such as `{{PASSWORD}}`, that the model may type to enter a secret."""
    variables: tuple[str, ...] = ()
    """The names of the task's variables. A run that has some will be repeated for other rows."""
    output_schema: str = ""
    """The JSON schema that the final answer must match, as text, if the agent has an `output_type`."""
    instructions: str = ""
    """The option of that name."""


class Model(Protocol):
    """Decides what to do on a screen. Pass one as `Agent(model=...)` to use it in place of the Responses API."""

    def decide(self, request: ModelRequest, /) -> Turn | Awaitable[Turn]:
        """Return the next turn. This may be an async or a plain method, and a plain one runs in a thread.

        Raises:
            ApiError: To end the run with the status `error`. Any other exception reaches the caller of `run`.
        """
