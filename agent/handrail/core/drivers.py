"""Chooses and builds the driver that a set of options names."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import handrail
from handrail_drivers.browser.options import BrowserOptions
from handrail_drivers.desktop.options import DesktopOptions
from handrail_drivers.host.options import HostOptions
from handrail_drivers.options import ScreenOptions
from handrail_sandbox.errors import UsageError

if TYPE_CHECKING:
    from handrail import Browser, Desktop, Host

    AnyDriver = Browser | Desktop | Host

OPTIONS: dict[str, type[ScreenOptions]] = {"browser": BrowserOptions, "desktop": DesktopOptions, "host": HostOptions}
_NAMED_BY = {"url": "browser", "attach": "browser", "app": "desktop", "display": "desktop", "host": "host"}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_driver_option(name: str) -> bool:
    return name == "host" or any(name in model.model_fields for model in OPTIONS.values())


def named_kind(given: Mapping[str, Any], *, or_environment: bool = False) -> str | None:
    names = [name for name in _NAMED_BY if given.get(name) not in (None, False)]
    if or_environment and not names:
        names = [name for name in _NAMED_BY if name != "host" and os.environ.get(f"HANDRAIL_{name.upper()}")]
    if len({_NAMED_BY[name] for name in names}) > 1:
        raise UsageError(f"{' and '.join(map(flag, names))} name different screens. Give one of them.")
    return _NAMED_BY[names[0]] if names else None


def driver_options(given: Mapping[str, Any], kind: str, earlier: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The options for a driver: those of an earlier run or a script, overridden by the given ones."""
    fields = OPTIONS[kind].model_fields
    for name in given:
        if name not in fields and name != "host" and is_driver_option(name):
            raise UsageError(f"{flag(name)} does not apply to a {kind} run. Leave it out.")
    replaced = (
        ("app", "display", "share", "network", "screen") if "display" in given else ("display",) * ("app" in given)
    )
    kept = {
        name: value
        for name, value in (earlier or {}).items()
        if name not in replaced and (kind != "host" or name in fields)
    }
    return kept | {name: value for name, value in given.items() if name in fields}


def make_driver(kind: str | None, given: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> "AnyDriver":
    if kind not in OPTIONS:
        raise UsageError("Say which screen to use: --url URL, --app COMMAND, --display :N or --host.")
    driver: AnyDriver = getattr(handrail, kind.capitalize())(**driver_options(given, kind, earlier))
    return driver
