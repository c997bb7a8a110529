"""The actions that a model asks for and a driver performs. Positions and scroll amounts are pixels of the frame."""

from handrail_drivers.actions import (
    Action,
    Button,
    Click,
    DoubleClick,
    Drag,
    KeyPress,
    Move,
    Screenshot,
    Scroll,
    Type,
    UnknownAction,
    Wait,
    read_action,
)
from handrail_drivers.values import Point

__all__ = [
    "Action",
    "Button",
    "Click",
    "DoubleClick",
    "Drag",
    "KeyPress",
    "Move",
    "Point",
    "Screenshot",
    "Scroll",
    "Type",
    "UnknownAction",
    "Wait",
    "read_action",
]
