"""The options of a desktop."""

import os
import re
import shlex
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from handrail_drivers.options import ScreenOptions, ScreenSize


class SettlingOptions(ScreenOptions):
    """The options that `Desktop` and `Host` share."""

    settle_seconds: float = Field(10, gt=0, description="Seconds to wait for a busy application after an action.")


class DesktopOptions(SettlingOptions):
    """The options of `Desktop`. Exactly one of `app` and `display` is required."""

    app: str | None = Field(None, description="The command to run on a private desktop.")
    display: str | None = Field(None, description="An X display that already runs, such as :1, to attach to.")
    share: tuple[Path, ...] = Field((), description="A folder that the application may read and write.")
    network: bool = Field(False, description="Let the confined application use the network.")
    confine: bool = Field(True, description="Keep the application from your files, environment and network.")
    screen: ScreenSize | None = Field(None, description="The size of the private display, if above the screenshots'.")
    live_view: bool = Field(False, description="Serve a page on loopback where you can watch or take over.")
    start_seconds: float = Field(60, gt=0, description="Seconds to wait for the application's window.")

    @field_validator("app", mode="before")
    @classmethod
    def _join_words(cls, app: Any) -> Any:
        if isinstance(app, os.PathLike):
            app = [app]
        return shlex.join(map(str, app)) if isinstance(app, list | tuple) else app

    @field_validator("display")
    @classmethod
    def _check_display(cls, display: str | None) -> str | None:
        if display is not None and not re.fullmatch(r"[\w.-]*:\d+(\.\d+)?", display, re.ASCII):
            raise ValueError(f"{display!r} is not an X display. Write it as :1")
        return display

    @field_validator("share", mode="before")
    @classmethod
    def _allow_one(cls, share: Any) -> Any:
        return (share,) if isinstance(share, str | os.PathLike) else share

    @field_validator("share")
    @classmethod
    def _check_folders(cls, share: tuple[Path, ...]) -> tuple[Path, ...]:
        named = [Path(os.path.normpath(folder.expanduser().absolute())) for folder in share]
        for folder in named:
            if not folder.is_dir():
                raise ValueError(f"{folder} is not a folder. Make it first, or share the folder that holds the file")
            if folder.resolve() == Path(folder.anchor):
                raise ValueError("sharing / would leave nothing confined. Use --no-confine for that")
        return tuple(named)

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if (self.app is None) == (self.display is None):
            raise ValueError("Give either a command to run (--app) or a display to attach to (--display)")
        # `confine` is left out: the container image turns it off for every run.
        for name in ("share", "network", "screen"):
            if self.display and getattr(self, name):
                raise ValueError(f"--{name} is for a private desktop, and does nothing with --display. Leave it out")
        return self
