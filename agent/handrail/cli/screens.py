"""Chooses and builds the driver that the flags name."""

import os
from typing import TYPE_CHECKING, Literal

from pydantic import Field

import handrail
from handrail.cli.flags import Given, flag
from handrail_drivers.browser.options import BrowserOptions
from handrail_drivers.desktop.options import DesktopOptions
from handrail_drivers.options import Options, ScreenOptions
from handrail_sandbox.errors import UsageError

if TYPE_CHECKING:
    from handrail import Browser, Desktop, Host

Kind = Literal["browser", "desktop", "host"]


class HostFlag(Options):
    host: bool = Field(False, description="Drive your own screen. Move the mouse into a corner to stop.")


PANELS: dict[str, tuple[type[Options], ...]] = {"Browser": (BrowserOptions,), "Desktop": (DesktopOptions, HostFlag)}
_FIELDS = {
    "browser": BrowserOptions.model_fields,
    "desktop": DesktopOptions.model_fields,
    "host": ScreenOptions.model_fields,
}
_NAMED_BY: dict[str, Kind] = {
    "url": "browser",
    "attach": "browser",
    "app": "desktop",
    "display": "desktop",
    "host": "host",
}


def named_kind(given: Given) -> Kind | None:
    """Flags win over the environment."""
    names = [name for name in _NAMED_BY if name in given]
    names = names or [name for name in _NAMED_BY if name != "host" and os.environ.get(f"HANDRAIL_{name.upper()}")]
    if len({_NAMED_BY[name] for name in names}) > 1:
        raise UsageError(f"{' and '.join(map(flag, names))} name different screens. Give one of them.")
    return _NAMED_BY[names[0]] if names else None


def make_driver(given: Given, kind: str | None = None, earlier: Given | None = None) -> "Browser | Desktop | Host":
    """`earlier` are the options of a run or a script, which the flags override."""
    kind = kind or named_kind(given)
    if kind not in _FIELDS:
        raise UsageError("Say which screen to use: --url URL, --app COMMAND, --display :N or --host.")
    options = {name: value for name, value in given.items() if any(name in fields for fields in _FIELDS.values())}
    for name in options.keys() - _FIELDS[kind].keys():
        raise UsageError(f"{flag(name)} does not apply to a {kind} run. Leave it out.")
    driver: Browser | Desktop | Host = getattr(handrail, kind.capitalize())(**{**(earlier or {}), **options})
    return driver
