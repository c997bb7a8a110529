"""The base of every options model.

An option is declared once, as a field. It is then a keyword in Python, a `HANDRAIL_` variable in the environment
and a flag on the command line, where its description is the help. `SkipJsonSchema` marks one that only Python has.
"""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from handrail_drivers.values import Size
from handrail_sandbox.errors import UsageError

MIN_SIDE, MAX_SIDE = 200, 8192


class Options(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="HANDRAIL_", env_ignore_empty=True, extra="forbid", frozen=True, defer_build=True
    )

    @classmethod
    def read(cls, **given: Any) -> Self:
        """Build the options from keywords and the environment, or raise `UsageError`."""
        try:
            return cls(**given)
        except SettingsError as error:
            raise UsageError(f"A HANDRAIL_ variable is wrong: {error}. Write a list as JSON.") from None
        except ValidationError as error:
            problem = error.errors()[0]
            reason = "there is no such option" if problem["type"] == "extra_forbidden" else problem["msg"]
            name = f"Option {problem['loc'][0]}: " if problem["loc"] else ""
            raise UsageError(f"{name}{reason.removeprefix('Value error, ').rstrip('.')}.") from None


def _read_size(value: Any) -> Any:
    match = re.fullmatch(r"(\d+)[x×](\d+)", value.lower()) if isinstance(value, str) else None
    sides = tuple(map(int, match.groups())) if match else value
    if not isinstance(sides, tuple | list) or not all(MIN_SIDE <= int(side) <= MAX_SIDE for side in sides):
        raise ValueError(f"give a size such as 1280x800, each side from {MIN_SIDE} to {MAX_SIDE}")
    return sides


ScreenSize = Annotated[Size, NoDecode, BeforeValidator(_read_size)]


class ScreenOptions(Options):
    """What every driver takes."""

    size: ScreenSize = Field(Size(1280, 800), description="The size of the screenshots, as WIDTHxHEIGHT.")
