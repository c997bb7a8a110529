"""Handrail without `await`, for plain scripts and notebooks. It has every name that `handrail` has.

The async objects run on an event loop in a background thread. `make docs` writes the types to `sync.pyi`.
"""

import asyncio
import contextlib
import inspect
import os
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import handrail
from handrail.events import Event
from handrail.runs.result import Output, Result
from handrail.safety.callbacks import call_back
from handrail_drivers.protocol import Driver
from handrail_sandbox.errors import UsageError

__all__ = sorted([*handrail.__all__, "opened"])

D = TypeVar("D", bound=Driver)
T = TypeVar("T")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="handrail", daemon=True).start()
    return loop


_starting = threading.Lock()
# A forked process has none of its parent's threads, so it needs a loop of its own.
os.register_at_fork(before=_starting.acquire, after_in_parent=_starting.release, after_in_child=_starting.release)
os.register_at_fork(after_in_child=_loop.cache_clear)


def _wait_for(work: Awaitable[T]) -> T:
    """Ctrl+C cancels the work and waits for it to clean up, so that the journal is whole."""
    if threading.current_thread().name == "handrail":
        raise UsageError("handrail.sync cannot be used inside an async callback or `on_event`. Use a plain function.")
    with _starting:
        loop = _loop()
    started: Future[asyncio.Future[T]] = Future()
    ended = threading.Event()

    def start() -> None:
        task = asyncio.ensure_future(work)
        task.add_done_callback(lambda _: ended.set())
        started.set_result(task)

    loop.call_soon_threadsafe(start)
    try:
        ended.wait()
    except KeyboardInterrupt:
        loop.call_soon_threadsafe(started.result().cancel)
        ended.wait()
        raise
    return started.result().result()


class _Wrapper:
    """The base of the sync drivers and of the sync `Chromium`. Each holds an instance of the async class."""

    _async_class: ClassVar[Any]
    _blocking_methods: ClassVar[dict[str, Callable[..., Any]]]

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self._wrapped = self._async_class(*arguments, **{name: _unwrap(value) for name, value in keywords.items()})
        for name, method in self._blocking_methods.items():
            if getattr(type(self), name) is not method:  # an agent must call a subclass's method too
                setattr(self._wrapped, name, partial(call_back, getattr(self, name)))

    def __enter__(self) -> Self:
        _wait_for(self._wrapped.__aenter__())
        return self

    def __exit__(self, *error: object) -> None:
        _wait_for(self._wrapped.__aexit__(*error))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return _without_await(getattr(self._wrapped, name))


class _PlaywrightObject:
    """A page, a locator or the like, whose methods wait. Unawaited, `is_visible()` would always be true."""

    def __init__(self, wrapped: Any) -> None:
        self._wrapped = wrapped

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._wrapped, name)

        def call(*arguments: Any, **keywords: Any) -> Any:
            result = found(*map(_unwrap, arguments), **{key: _unwrap(value) for key, value in keywords.items()})
            return _without_await(_wait_for(result) if inspect.isawaitable(result) else result)

        return call if callable(found) else _without_await(found)


def _without_await(value: Any) -> Any:
    """Wrap what Playwright returns, unless the caller is an async callback, which can await it."""
    sample = value[0] if isinstance(value, list) and value else value
    if not type(sample).__module__.startswith("playwright.") or threading.current_thread().name == "handrail":
        return value
    return list(map(_PlaywrightObject, value)) if isinstance(value, list) else _PlaywrightObject(value)


def _unwrap(value: Any) -> Any:
    return value._wrapped if isinstance(value, _Wrapper | _PlaywrightObject) else value


def _blocking(function: Callable[..., Awaitable[T]]) -> Callable[..., T]:
    """Return a plain function that calls an async one and waits for it."""

    @wraps(function)
    def wait(*arguments: Any, **keywords: Any) -> T:
        return _wait_for(function(*map(_unwrap, arguments), **keywords))

    return wait


def _wrapper_class(async_class: type) -> type:
    coroutines = inspect.getmembers(async_class, inspect.iscoroutinefunction)
    methods = {name: _blocking(method) for name, method in coroutines if not name.startswith("_")}
    own = {"_async_class": async_class, "_blocking_methods": methods, "__doc__": async_class.__doc__}
    return type(async_class.__name__, (_Wrapper,), {**methods, **own, "__module__": __name__})


@contextlib.contextmanager
def opened(driver: D) -> Iterator[D]:
    """Open an async driver of your own for the length of a `with` block, as `async with` would."""
    if not isinstance(driver, contextlib.AbstractAsyncContextManager):
        yield driver
        return
    _wait_for(driver.__aenter__())
    try:
        yield driver
    except BaseException as error:
        if not _wait_for(driver.__aexit__(type(error), error, error.__traceback__)):
            raise
    else:
        _wait_for(driver.__aexit__(None, None, None))


class Agent(Generic[Output]):
    """`handrail.Agent` without `await`. It takes a driver from this module, or an async one of your own."""

    def __init__(self, driver: Any, *, check: Callable[[Any], Any] | None = None, **arguments: Any) -> None:
        checking = (lambda _: check(driver)) if check else None
        self._agent: handrail.Agent[Output] = handrail.Agent(_unwrap(driver), check=checking, **arguments)
        self.options = self._agent.options

    def run(self, task: str, variables: Mapping[str, object] | None = None) -> Result[Output]:
        return _wait_for(self._agent.run(task, variables))

    def resume(self, run: str | Path, reply: str = "") -> Result[Output]:
        return _wait_for(self._agent.resume(run, reply))

    def stream(self, task: str, variables: Mapping[str, object] | None = None) -> Iterator[Event]:
        events = self._agent.stream(task, variables)
        try:
            while event := _wait_for(anext(events, None)):
                yield event
        finally:
            _wait_for(events.aclose())


def replay(script: str | Path, *, driver: Any = None, **arguments: Any) -> "handrail.BatchResult":
    """`handrail.replay` without `await`. Its `driver` may also come from this module."""
    return _wait_for(handrail.replay(script, driver=_async_driver_argument(driver), **arguments))


def _async_driver_argument(driver: Any) -> Any:
    if isinstance(driver, type) and issubclass(driver, _Wrapper):
        # A replay gives the script's options only to a subclass of an async driver, so one stands in for this class.
        members = {
            "__new__": lambda _, **options: _unwrap(driver(**options)),
            "__signature__": inspect.signature(driver),
        }
        return type(driver.__name__, (driver._async_class,), members)
    if inspect.isroutine(driver) or isinstance(driver, partial):
        return wraps(driver)(lambda: _unwrap(driver()))
    return _unwrap(driver)


def __getattr__(name: str) -> Any:
    """Make the sync form of a name on first use, so that only the drivers in use are imported."""
    if name not in (*__all__, "__version__"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = getattr(handrail, name)
    if inspect.iscoroutinefunction(value):
        value = _blocking(value)
    elif hasattr(value, "__aenter__"):
        value = _wrapper_class(value)
    return globals().setdefault(name, value)


def __dir__() -> list[str]:
    return __all__
