"""The browser's options. Importing this loads neither Playwright nor Pillow."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from handrail_drivers.options import ScreenOptions, ScreenSize
from handrail_sandbox.hosts import Rules, endpoint_of

BLANK = "about:blank"


class BrowserOptions(ScreenOptions):
    url: str | None = Field(None, description="The page to start on.", repr=False)
    allow: tuple[str, ...] = Field(
        (), description="Open only the start origin and this HOST[:PORT]; takes wildcards and the word public."
    )
    upload: tuple[Path, ...] = Field((), description="A file that may be given to a page that asks for one.")
    downloads: Path | None = Field(None, description="The folder for downloads, in place of the run's own.")
    login: Path | None = Field(None, description="A file of cookies and storage: read at the start, saved at the end.")
    profile: Path | None = Field(None, description="A folder that keeps a whole Chromium profile between runs.")
    http_auth: str | None = Field(
        None, description="The environment variable that holds USER:PASSWORD for the start origin's HTTP login."
    )
    headed: bool = Field(False, description="Show the browser's window.")
    chromium: Path | None = Field(None, description="The Chromium or Chrome program to start.")
    attach: str | None = Field(None, description="The CDP address of a running browser to use.", repr=False)
    locale: str | None = Field(None, description="The browser's language, such as de-DE.")
    timezone: str | None = Field(None, description="The browser's time zone, such as Europe/Berlin.")
    viewport: ScreenSize | None = Field(None, description="The page's size, if screenshots are to be scaled from it.")
    device_scale: float = Field(1, ge=0.5, le=4, description="The device pixel ratio that pages see.")
    settle_seconds: float = Field(
        5, gt=0, le=600, description="The longest wait for an action's effects: 10 on a desktop."
    )

    @field_validator("allow", "upload", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str | Path) else value

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url is None or url == BLANK or url.startswith("data:"):
            return url
        try:
            if endpoint_of(url):
                return url.strip()
        except ValueError:
            raise ValueError("its host or port is malformed. Give an address such as https://example.com") from None
        if url.startswith("file:"):
            raise ValueError("local files are closed to the browser. Serve the folder with `python -m http.server`")
        raise ValueError("it is not a web address. Give one that starts with https:// or http://")

    @field_validator("upload")
    @classmethod
    def _existing_files(cls, files: tuple[Path, ...]) -> tuple[Path, ...]:
        for file in files:
            if not file.expanduser().is_file():
                raise ValueError(f"{file} is not a file. Check the path")
        return tuple(file.expanduser().absolute() for file in files)

    @field_validator("downloads", "login", "profile")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        Rules(self.url, self.allow)
        if self.profile and self.login:
            raise ValueError("A profile keeps its own logins. Give profile or login, not both")
        if self.attach:
            self.refuse_for_borrowed()
        return self

    def refuse_for_borrowed(self) -> None:
        """Raise `ValueError` for an option that only a browser started by us can honour."""
        if self.allow:
            raise ValueError("Network rules cannot be enforced in a browser that Handrail did not start. Drop allow")
        for name in ("login", "profile", "http_auth", "headed", "chromium", "locale", "timezone", "device_scale"):
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"Option {name} cannot apply to a browser that Handrail did not start. Drop it")
