"""The kinds of driver, and how one is chosen and built from options or from what the user passes."""

import contextlib
import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, cast

from handrail_drivers.browser.options import BrowserOptions
from handrail_drivers.desktop.options import DesktopOptions
from handrail_drivers.host.options import HostOptions
from handrail_drivers.options import ScreenOptions
from handrail_drivers.protocol import Driver
from handrail_sandbox.errors import UsageError

if TYPE_CHECKING:
    from handrail_drivers.browser.driver import Browser
    from handrail_drivers.desktop.driver import Desktop
    from handrail_drivers.host.driver import Host

    BuiltInDriver = Browser | Desktop | Host

DriverArgument = Driver | Callable[..., Driver]
"""An open driver, a subclass of a built-in driver, or a function with no arguments that returns a new driver."""

_REQUIRED_MEMBERS = ("size", "describe", "perform", "settle", "observe")


@dataclass(frozen=True)
class DriverKind:
    """One kind of driver. A driver says which kind it is by the type of its `options`, so a subclass keeps its kind."""

    name: str
    """What journals and messages call it."""
    options: type[ScreenOptions]
    class_path: str = ""
    chosen_by: tuple[str, ...] = ()
    """The options that select this kind."""
    shared_by: tuple[str, ...] = ()
    """The options with which the screen outlives the driver, so that a new driver does not give a fresh screen."""

    def load(self) -> "type[BuiltInDriver]":
        """Import the driver's class, which is slow enough to leave until it is needed."""
        return cast("type[BuiltInDriver]", resolve_name(self.class_path))


BROWSER = DriverKind(
    "browser", BrowserOptions, "handrail_drivers.browser.driver:Browser", ("url", "attach"), ("attach", "profile")
)
DESKTOP = DriverKind(
    "desktop", DesktopOptions, "handrail_drivers.desktop.driver:Desktop", ("app", "display"), ("display",)
)
HOST = DriverKind("host", HostOptions, "handrail_drivers.host.driver:Host", ("host",))
CUSTOM = DriverKind("custom", ScreenOptions)
BUILT_IN = (BROWSER, DESKTOP, HOST)


def options_of(driver: Driver) -> ScreenOptions | None:
    """Return the options of a built-in driver or of a subclass of one, and None for any other driver."""
    options = getattr(driver, "options", None)
    return options if isinstance(options, ScreenOptions) else None


def kind_of(driver: Driver) -> DriverKind:
    return next((kind for kind in BUILT_IN if isinstance(options_of(driver), kind.options)), CUSTOM)


def kind_named(name: str) -> DriverKind:
    """Return the kind that a journal or a script names. Any name that is not ours stands for a user's class."""
    return next((kind for kind in BUILT_IN if kind.name == name), CUSTOM)


def require_driver(driver: object) -> None:
    """Raise `UsageError` unless this object has the members of `Driver`."""
    if isinstance(driver, type):
        raise UsageError(f"{driver.__name__} is a class. Pass an instance of it as the driver.")
    if missing := [name for name in _REQUIRED_MEMBERS if not _has(driver, name)]:
        raise UsageError(f"{type(driver).__name__} is not a driver: it has no {', '.join(missing)}. See `Driver`.")


def _has(driver: object, member: str) -> bool:
    """The class is asked first, since a property may raise until the driver is open."""
    return hasattr(type(driver), member) or hasattr(driver, member)


def flag(name: str) -> str:
    """Return an option's name as a command-line flag."""
    return "--" + name.replace("_", "-")


def is_driver_option(name: str) -> bool:
    return any(name in kind.options.model_fields or name in kind.chosen_by for kind in BUILT_IN)


def chosen_kind(given: Mapping[str, Any], *, or_environment: bool = False) -> DriverKind | None:
    """Return the kind that options such as `url` or `app` select, if any. Raises `UsageError` if they disagree."""
    selectors = {name: kind for kind in BUILT_IN for name in kind.chosen_by}
    names = [name for name in selectors if given.get(name) not in (None, False)]
    if or_environment and not names:  # the user's own screen is never chosen by a variable
        names = [name for name, kind in selectors.items() if kind is not HOST and os.getenv(f"HANDRAIL_{name.upper()}")]
    if len({selectors[name] for name in names}) > 1:
        raise UsageError(f"{' and '.join(map(flag, names))} name different screens. Give one of them.")
    return selectors[names[0]] if names else None


def merge_options(
    kind: DriverKind, given: Mapping[str, Any], stored: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Return a driver's options: those stored in a run or a script, overridden by the given ones."""
    fields = kind.options.model_fields
    for name in given:
        if name not in fields and name not in HOST.chosen_by and is_driver_option(name):
            raise UsageError(f"{flag(name)} does not apply to a {kind.name} run. Leave it out.")
    replaced = (
        ("app", "display", "share", "network", "screen") if "display" in given else ("display",) * ("app" in given)
    )
    kept = {
        name: value
        for name, value in (stored or {}).items()
        if name not in replaced and (kind is not HOST or name in fields)
    }
    return kept | {name: value for name, value in given.items() if name in fields}


def make_driver(
    kind: DriverKind | None, given: Mapping[str, Any], stored: Mapping[str, Any] | None = None
) -> "BuiltInDriver":
    """Build a built-in driver, not yet open."""
    if kind is None or kind is CUSTOM:
        raise UsageError("Say which screen to use: --url URL, --app COMMAND, --display :N or --host.")
    return kind.load()(**merge_options(kind, given, stored))


class DriverSource:
    """Where a replay gets its drivers. This class builds them from options, with a built-in class or a subclass."""

    def __init__(
        self, kind: DriverKind, options: dict[str, Any], user_class: Callable[..., Driver] | None = None
    ) -> None:
        self.kind = kind
        self.options = options
        self._user_class = user_class

    @property
    def _build(self) -> Callable[..., Driver]:
        return self._user_class or self.kind.load()

    @classmethod
    def choose(
        cls,
        driver: DriverArgument | None,
        given: Mapping[str, Any],
        stored_kind: DriverKind,
        stored: Mapping[str, Any],
    ) -> "DriverSource":
        """Return the source for the `driver` argument of a replay, the given options and those that a script stores."""
        if driver is None:
            kind = chosen_kind(given) or stored_kind
            return cls(kind, merge_options(kind, given, stored))
        bases = getattr(driver, "__mro__", ())
        for kind in BUILT_IN if bases else ():
            if callable(driver) and kind.load() in bases:
                return cls(kind, merge_options(kind, given, stored), driver)
        for name in filter(is_driver_option, given):
            raise UsageError(f"The option {name} cannot apply to a driver that you build. Give it to the driver.")
        return UserDrivers(driver)

    @property
    def settings(self) -> ScreenOptions:
        """The options, validated."""
        return self.kind.options.read(**self.options)

    @property
    def finds_controls(self) -> bool:
        """Whether its drivers can find a control by name, as a browser script needs."""
        return self.kind is BROWSER

    @property
    def is_shared(self) -> bool:
        """Whether every driver shows the same screen, so that a new driver does not give a fresh one."""
        return self.kind is HOST or any(getattr(self.settings, name, None) for name in self.kind.shared_by)

    def accepts(self, keyword: str) -> bool:
        """Whether `open` can pass this keyword to the driver's class."""
        return not _signature_error(self._build, {**self.options, keyword: None})

    def sample(self) -> Driver:
        """Return a driver that may not be open, to ask what it is and what it can do."""
        return self._new()

    async def open(self, stack: contextlib.AsyncExitStack, **keywords: Any) -> Driver:
        """Return an open driver, which closes with the stack."""
        driver = self._new(**keywords)
        if isinstance(driver, contextlib.AbstractAsyncContextManager):
            await stack.enter_async_context(driver)
        return driver

    def _new(self, **keywords: Any) -> Driver:
        if error := _signature_error(self._build, self.options):
            raise UsageError(f"The driver's class does not take its options: {error}. Pass a function that builds it.")
        return self._build(**self.options, **keywords)


class UserDrivers(DriverSource):
    """Drivers that the user builds: one that is open already, or a function that returns a new one each time."""

    def __init__(self, driver: DriverArgument) -> None:
        is_factory = isinstance(driver, type) or not _has(driver, "observe")
        self._factory = driver if is_factory and callable(driver) else None
        if self._factory and (error := _signature_error(self._factory, {})):
            raise UsageError(f"The driver cannot be built: {error}. Pass a function with no arguments that builds it.")
        self._first = self._factory() if self._factory else cast("Driver", driver)
        self._is_first_used = False
        require_driver(self._first)
        options = options_of(self._first)
        super().__init__(kind_of(self._first), options.model_dump(exclude_unset=True) if options else {})

    @property
    def settings(self) -> ScreenOptions:
        return options_of(self._first) or super().settings

    @property
    def finds_controls(self) -> bool:
        return _has(self._first, "finder")

    @property
    def is_shared(self) -> bool:
        return not self._factory or super().is_shared

    def accepts(self, keyword: str) -> bool:
        return False

    def sample(self) -> Driver:
        return self._first

    async def open(self, stack: contextlib.AsyncExitStack, **keywords: Any) -> Driver:
        return await super().open(stack) if self._factory else self._first

    def _new(self, **keywords: Any) -> Driver:
        was_used, self._is_first_used = self._is_first_used, True
        return self._factory() if was_used and self._factory else self._first


def _signature_error(build: Callable[..., Driver], keywords: Mapping[str, Any]) -> str:
    """Return why `build` cannot be called with these keywords, or nothing if it can."""
    try:
        inspect.signature(build).bind(**keywords)
    except TypeError as error:
        return str(error)
    return ""
