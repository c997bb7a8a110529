"""What happens in a run. The journal, the logs, the terminal view, the report and `Agent.stream` all read these.

They are also the journal's format: a change that an older reader would misread needs a new `FORMAT` and a migration.
"""

import time
from typing import Annotated, Any, Literal

from pydantic import Field

from handrail_drivers.actions import Action, Type, in_words
from handrail_drivers.elements import ActionResult, PageSnapshot
from handrail_drivers.notes import Note, quote
from handrail_drivers.protocol import Effects
from handrail_drivers.requests import Request, Response
from handrail_drivers.targets import Target
from handrail_drivers.values import Size, Value

FORMAT = 2

Status = Literal[
    "completed",
    "blocked",
    "failed",
    "needs_approval",
    "declined",
    "needs_input",
    "limit",
    "stuck",
    "error",
    "interrupted",
]
RowStatus = Literal["pending", "done", "refused", "failed", "unknown"]


class Check(Value):
    """A reason to ask before acting, from the API or from Handrail."""

    code: str
    message: str


class BaseEvent(Value):
    at: float = Field(default_factory=time.time, ge=0, lt=1e11)
    step: int = 0
    """The model turn that it belongs to; 0 before the first. The journal fills it in."""


class Started(BaseEvent):
    """The first line of a journal, and the first of each resumption."""

    event: Literal["started"] = "started"
    format: int = FORMAT
    command: Literal["run", "replay", "mcp"] = "run"
    run_id: str
    task: str
    size: Size
    driver: str
    driver_options: dict[str, Any] = Field(default_factory=dict)
    options: dict[str, Any] = Field(default_factory=dict)
    python_only: tuple[str, ...] = ()
    """The arguments of `Agent` that cannot be stored, such as `check`. Only Python can give them again."""
    resumed: bool = False
    template: str = ""
    """The task before its variables were filled in."""
    variables: dict[str, str] = Field(default_factory=dict)
    reply: str = ""
    """What the user said on resuming."""


class Observed(BaseEvent):
    event: Literal["observed"] = "observed"
    frame: str
    """Its path within the run's folder."""
    location: str = ""
    notes: tuple[Note, ...] = ()


class Decided(BaseEvent):
    """The model answered."""

    event: Literal["decided"] = "decided"
    commentary: str = ""
    seconds: float = 0


class Spent(BaseEvent):
    """One response was paid for, whether or not it could be used."""

    event: Literal["spent"] = "spent"
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost_usd: float | None
    """None when the model's price is unknown."""


class Retrying(BaseEvent):
    event: Literal["retrying"] = "retrying"
    reason: str
    seconds: float = 0


class Restarted(BaseEvent):
    """A new conversation was opened with the task, a digest and the current screen."""

    event: Literal["restarted"] = "restarted"
    reason: str


class ApprovalAsked(BaseEvent):
    event: Literal["approval_asked"] = "approval_asked"
    id: str
    checks: tuple[Check, ...]
    actions: tuple[str, ...]
    """In words."""
    commentary: str = ""
    frame: str = ""
    """The path, within the run's folder, of the screen with the targets marked."""


class ApprovalAnswered(BaseEvent):
    """An answer to the question `id` or, with no id, a standing order that covered the checks."""

    event: Literal["approval_answered"] = "approval_answered"
    id: str = ""
    answer: Literal["approved", "declined", "unanswered"]
    by: str
    codes: tuple[str, ...] = ()
    note: str = ""


class ActionStarted(BaseEvent):
    """On disk before the action runs. With no `ActionFinished` after it, the action is doubtful."""

    event: Literal["action_started"] = "action_started"
    action: Action
    target: Target | None = None
    frame: str = ""
    """The screen just before, where targets cannot be inspected: a desktop script is cut from these."""


def on_target(target: Target | None, *, with_role: bool = False) -> str:
    """The words that follow an action's. A page chooses the role and it is not quoted, so a model never gets it."""
    return f" on {f'{target.role} ' * with_role}{quote(target.name, 80)}" if target and target.name else ""


def in_full(action: Action, target: Target | None) -> str:
    """An action and its target in words, for a person. Nothing that would be typed is left out."""
    words = f"type {quote(action.text, len(action.text))}" if isinstance(action, Type) else in_words(action)
    return words + on_target(target, with_role=True)


class ActionFinished(BaseEvent):
    event: Literal["action_finished"] = "action_finished"
    effects: Effects = Field(default_factory=Effects)
    result: ActionResult | None = None
    error: str = ""


class RequestSent(BaseEvent):
    """A request that the page sent. Its values are gone, but for those of variables and those that a control showed."""

    event: Literal["request_sent"] = "request_sent"
    request: Request
    response: Response | None = None
    left_at: float
    caused_at: float
    """When the input that led to it came, or 0 if the page sent it by itself."""


class PageRead(BaseEvent):
    """What the page says now and did not say at the last reading. A script's outcome check is drawn from these."""

    event: Literal["page_read"] = "page_read"
    page: PageSnapshot


class RowEnded(BaseEvent):
    """In a replay, each row that runs is one step."""

    event: Literal["row_ended"] = "row_ended"
    row: int
    status: RowStatus
    error: str = ""
    values: dict[str, str] = Field(default_factory=dict)
    extracted: dict[str, str] = Field(default_factory=dict)
    frame: str = ""


class ToolStarted(BaseEvent):
    """As `ActionStarted`, for one of the user's functions."""

    event: Literal["tool_started"] = "tool_started"
    name: str
    arguments: str


class ToolFinished(BaseEvent):
    event: Literal["tool_finished"] = "tool_finished"
    output: str


class Finished(BaseEvent):
    event: Literal["finished"] = "finished"
    status: Status
    text: str
    output: Any = None
    cost_usd: float | None = None


Event = Annotated[
    Started
    | Observed
    | Decided
    | Spent
    | Retrying
    | Restarted
    | ApprovalAsked
    | ApprovalAnswered
    | ActionStarted
    | ActionFinished
    | RequestSent
    | PageRead
    | RowEnded
    | ToolStarted
    | ToolFinished
    | Finished,
    Field(discriminator="event"),
]
