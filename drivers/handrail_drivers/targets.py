"""Targets: what an action is about to hit."""

from typing import Literal

from handrail_drivers.elements import ElementInfo
from handrail_drivers.values import Box, Value


class Target(Value):
    """The control under the pointer or, for keys, the one with the focus."""

    role: str
    """Its ARIA role, or its tag when it has none."""
    name: str = ""
    """Its accessible name. Never the value of a field."""
    box: Box | None = None
    origin: str = ""
    """The origin of the frame that holds it."""
    entry: Literal["line", "lines"] | None = None
    """Whether it takes one line of text, several, or none."""
    activates: tuple[str, ...] = ()
    """Every name of every control that the action would activate, such as a form's default button for Enter."""
    identity: ElementInfo | None = None
    """What replay needs to find it again."""
