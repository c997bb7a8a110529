"""The base of the frozen values that move through Handrail, and the geometry they share."""

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """An immutable pydantic model."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Size(NamedTuple):
    """A width and a height in pixels."""

    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"


class Point(Value):
    """A position in the pixels of the frame, from its top left corner."""

    x: int
    y: int

    def __str__(self) -> str:
        return f"({self.x}, {self.y})"


class Box(Value):
    """A rectangle in the pixels of the frame."""

    x: int
    y: int
    width: int
    height: int
