"""What a driver does. `Driver` is required; the small protocols after it are what only some drivers can do."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from handrail_drivers.actions import Action
from handrail_drivers.notes import Note
from handrail_drivers.targets import Target
from handrail_drivers.values import Size, Value


@dataclass(frozen=True, slots=True)
class Frame:
    """An encoded screenshot."""

    data: bytes = field(repr=False)
    format: Literal["png", "jpeg"] = "png"


@dataclass(frozen=True, slots=True)
class Observation:
    frame: Frame
    location: str = ""
    """The URL, or the title of the active window."""
    notes: tuple[Note, ...] = ()
    """What happened since the last observation. Each note is given once."""


class Effects(Value):
    """What an action set off."""

    interruption: Literal["navigation", "dialog", "tab"] | None = None
    """Why the rest of a batch, planned on the old screen, must not run."""
    wrote: bool = False
    """It submitted a form, or caused a request other than GET or a WebSocket send."""

    def __or__(self, later: "Effects") -> "Effects":
        return Effects(interruption=self.interruption or later.interruption, wrote=self.wrote or later.wrote)


class Driver(Protocol):
    """Any method raises `DriverError` once the screen is gone for good, and none hangs."""

    @property
    def size(self) -> Size:
        """The size of every frame."""

    async def describe(self, action: Action) -> Target | None:
        """What the action would hit now, or None if that cannot be inspected. Changes nothing."""

    async def perform(self, action: Action) -> None:
        """Send the input of one validated action, or raise `ActionError`. No key or button stays down."""

    async def settle(self, before: Action | None = None) -> Effects:
        """Wait for what the actions so far set off: all of it, or only as much as the action `before` needs."""

    async def observe(self) -> Observation:
        """The screen as it is now."""


@runtime_checkable
class SavesDownloads(Protocol):
    def save_downloads_in(self, folder: Path) -> None:
        """Put later downloads in this folder, made when the first one arrives."""


@runtime_checkable
class RestrictsHosts(Protocol):
    @property
    def allowed_hosts(self) -> tuple[str, ...]:
        """The user's `allow` patterns; empty under the default rules."""


@runtime_checkable
class ReadsText(Protocol):
    async def text(self) -> str:
        """The text that the page shows, in all its frames, scrolled into view or not."""


@runtime_checkable
class GuardsSecrets(Protocol):
    def guard_secret(self, value: str) -> None:
        """From now on, mask this value in frames and keep it from being copied or dragged out."""

    async def type_secret(self, value: str, origins: tuple[str, ...]) -> None:
        """Enter a guarded value in the focused field.

        Raises `ActionError` unless that is a single-line field in a frame of the start origin or of one of `origins`.
        """


@runtime_checkable
class KeepsLogin(Protocol):
    async def export_login(self) -> dict[str, Any]:
        """Cookies and storage, as JSON data. Disturbs no page."""

    async def restore_login(self, login: dict[str, Any] | None, location: str) -> None:
        """Take back an exported login, if there is one, then open the location with a GET and settle."""
