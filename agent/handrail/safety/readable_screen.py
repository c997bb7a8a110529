"""What the guards need from a run's screen. `core.screen.Screen` provides it."""

from typing import Protocol

from handrail.safety.secrets import Secrets
from handrail_drivers.actions import Action
from handrail_drivers.protocol import Frame
from handrail_drivers.targets import Target


class ReadableScreen(Protocol):
    """A screen that can be looked at but not acted on."""

    secrets: Secrets
    location: str

    async def capture(self, *, reuse: bool = False) -> Frame: ...

    async def describe(self, action: Action) -> Target | None: ...
