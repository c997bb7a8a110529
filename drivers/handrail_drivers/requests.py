"""The requests that a page sends: evidence while a model acts, and what a replay holds before it is saved."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from handrail_drivers.values import Value

READING_METHODS = ("GET", "HEAD", "OPTIONS")


class Request(Value):
    """A request or a socket message, with its query and body as named fields. It has no headers."""

    method: str
    """`SEND` for a socket message."""
    url: str
    """Without its query."""
    kind: Literal["document", "script", "beacon", "socket"] = "script"
    operation: str = ""
    """What it asks for, where one address serves many purposes: a JSON-RPC method or a GraphQL operation."""
    fields: tuple[tuple[str, str], ...] = ()
    """Names and values. Nested JSON has names such as `lines.0.price`, and a list repeats its name."""
    has_file: bool = False

    @property
    def may_write(self) -> bool:
        return self.method not in READING_METHODS


class Response(Value):
    status: int
    """0 if the connection broke."""
    redirect: str = ""
    """The address that it leads on to."""
    shape: dict[str, str] | None = None
    """For JSON, its outer keys, each with `true`, `false`, `ok`, `*` for any other value, or nothing if it is empty."""
    is_empty: bool = False


@dataclass(eq=False)
class Exchange:
    """A request, and what has become of it so far."""

    request: Request
    left_at: float = field(default_factory=time.time)
    caused_at: float | None = None
    """When the input that led to it came: 0 if the page sent it by itself, and None if that is not known."""
    response: Response | None = None
    is_save: bool = False
    """Set by a gate that wants the response to a GET, which is otherwise not looked at."""


RequestGate = Callable[[Exchange], Awaitable[bool]]
"""Says whether a request may leave. A socket message has left already."""


class Unfinished(NamedTuple):
    """What the actions have left running on a page that has settled."""

    loading: bool
    """A request is unanswered."""
    waiting: bool
    """That, or a timer of up to ten seconds may yet send one."""


class Network(Protocol):
    """What a driver adds for its requests to be recorded and held."""

    def take(self, *, unanswered_too: bool = False) -> list[Exchange]:
        """Return the exchanges that have ended since the last call."""

    def hold(self, gate: RequestGate | None) -> None:
        """From now on, let a request leave only once the gate agrees. This lasts until the page is closed."""

    async def unfinished(self, since: float) -> Unfinished:
        """Return what the actions since a time have left running."""
