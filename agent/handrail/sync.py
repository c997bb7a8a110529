"""Handrail for plain scripts and notebooks: the same objects, run on an event loop in a background thread."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from functools import cache, wraps
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import handrail
from handrail.events import Event
from handrail.runs.result import Output, Result
from handrail_drivers.protocol import Driver
from handrail_sandbox.errors import UsageError

T = TypeVar("T")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="handrail", daemon=True).start()
    return loop


_starting = threading.Lock()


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


class _Driver:
    """Has every method of the driver that it wraps, without `await`."""

    def __init__(self, driver: Any) -> None:
        self.async_driver = driver

    def __enter__(self) -> Self:
        _wait_for(self.async_driver.__aenter__())
        return self

    def __exit__(self, *error: object) -> None:
        _wait_for(self.async_driver.__aexit__(*error))

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.async_driver, name)
        if not inspect.iscoroutinefunction(member):
            return member
        return wraps(member)(lambda *args, **kwargs: _wait_for(member(*args, **kwargs)))


def _unwrapped(driver: Any) -> Any:
    return driver.async_driver if isinstance(driver, _Driver) else driver


class Browser(_Driver):
    def __init__(self, url: str | None = None, **options: Any) -> None:
        super().__init__(handrail.Browser(url, **options))


class Desktop(_Driver):
    def __init__(self, app: str | None = None, **options: Any) -> None:
        super().__init__(handrail.Desktop(app, **options))


class Host(_Driver):
    def __init__(self, **options: Any) -> None:
        super().__init__(handrail.Host(**options))


class Agent(Generic[Output]):
    """Takes what `handrail.Agent` takes. A `check` is given the sync driver."""

    def __init__(
        self,
        driver: _Driver | Driver,
        *,
        output_type: type[Output] | None = None,
        check: Callable[[Any], bool] | None = None,
        **options: Any,
    ) -> None:
        checking = (lambda _: check(driver)) if check else None
        self._agent = handrail.Agent(_unwrapped(driver), output_type=output_type, check=checking, **options)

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
    """As `handrail.replay`."""
    return _wait_for(handrail.replay(script, driver=_unwrapped(driver), **arguments))
