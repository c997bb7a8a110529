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
    """A screenshot, with where it was taken and what it cannot show."""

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
    """A screen that an agent can see and act on. Any class with these five members is a driver.

    No method may hang, and each raises `DriverError` once the screen is gone for good.
    """

    @property
    def size(self) -> Size:
        """The size of every frame."""

    async def describe(self, action: Action) -> Target | None:
        """Return the control that the action would hit now, or None if that cannot be inspected. Change nothing."""

    async def perform(self, action: Action) -> None:
        """Send the input of one validated action, or raise `ActionError`. No key or button stays down."""

    async def settle(self, before: Action | None = None) -> Effects:
        """Wait until the screen has finished reacting to the actions so far, and return what they set off.

        `before` is the action that comes next, if any. It is enough then to wait until that one can run.
        """

    async def observe(self) -> Observation:
        """Return the screen as it is now."""


@runtime_checkable
class SavesDownloads(Protocol):
    """A driver whose downloads go to the run's folder."""

    def save_downloads_in(self, folder: Path) -> None:
        """Put later downloads in this folder, made when the first one arrives."""


@runtime_checkable
class RestrictsHosts(Protocol):
    """A driver that limits which hosts its screen may reach."""

    @property
    def allowed_hosts(self) -> tuple[str, ...]:
        """The user's `allow` patterns; empty under the default rules."""


@runtime_checkable
class ReadsText(Protocol):
    """A driver that can read the screen's text, as the option `expect` needs."""

    async def text(self) -> str:
        """The text that the page shows, in all its frames, scrolled into view or not."""


@runtime_checkable
class GuardsSecrets(Protocol):
    """A driver that keeps secrets out of its frames. Any other needs the option `unmasked_secrets`."""

    def guard_secret(self, value: str) -> None:
        """From now on, mask this value in frames and keep it from being copied or dragged out."""

    async def type_secret(self, value: str, origins: tuple[str, ...]) -> None:
        """Enter a guarded value in the focused field.

        Raises `ActionError` unless that is a single-line field in a frame of the start origin or of one of `origins`.
        """


@runtime_checkable
class KeepsLogin(Protocol):
    """A driver whose login survives when a run is resumed."""

    async def export_login(self) -> dict[str, Any]:
        """Cookies and storage, as JSON data. Disturbs no page."""

    async def restore_login(self, login: dict[str, Any] | None, location: str) -> None:
        """Take back an exported login, if there is one, then open the location with a GET and settle."""
