"""What the desktop and the user's own screen have in common: everything but how they are opened."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, TypeVar

from handrail_drivers import actions
from handrail_drivers.controls import Controls
from handrail_drivers.desktop.gestures import Gestures
from handrail_drivers.desktop.pixels import Pixels
from handrail_drivers.desktop.settling import BRIEF_QUIET, QUIET, Settler
from handrail_drivers.desktop.windows import Windows
from handrail_drivers.desktop.worker import Worker
from handrail_drivers.keys import parse_keys
from handrail_drivers.notes import Note
from handrail_drivers.protocol import Effects, Observation
from handrail_drivers.values import Size
from handrail_sandbox.errors import DriverError, UsageError

if TYPE_CHECKING:
    from handrail_drivers.desktop.x11.screen import X11Screen

T = TypeVar("T")

WAIT_LIMIT = 5.0
WAIT_AFTER_INPUT = 2.5
"""Shorter, because the effect that a batch ends by waiting for is usually on the screen already."""
STILL_BUSY = Note(kind="busy", message="The application was still busy when this screenshot was taken.")


@dataclass(frozen=True, slots=True)
class Screen:
    pixels: Pixels
    windows: Windows
    settler: Settler
    gestures: Gestures
    private: bool = False


class ScreenDriver(Controls):
    """The methods that are not async run on the driver's own thread."""

    def __init__(self, size: Size) -> None:
        self._size = size
        self._worker: Worker | None = None
        self._screen: Screen | None = None
        self._processes = contextlib.ExitStack()
        self._connections = contextlib.ExitStack()
        self._notes: list[Note] = []
        self._recent: list[actions.Action] = []
        """The last two inputs since the screen was observed."""

    def _open(self, worker: Worker) -> Screen:
        """Start what is needed, and leave its end to `_processes` and `_connections`."""
        raise NotImplementedError

    def _check(self, *, for_input: bool) -> None:
        """Raise `DriverError` if the run cannot go on."""

    def _await_screen(self, screen: Screen, quiet: float) -> bool:
        """False if the application is still busy."""
        return screen.settler.settle(quiet)

    def _lost(self) -> DriverError:
        """The error for a screen that has gone."""
        raise NotImplementedError

    def _idle(self, screen: Screen) -> None:
        screen.settler.watch()

    async def __aenter__(self) -> Self:
        if self._worker:
            raise UsageError(f"This {type(self).__name__} is already open. Make another for a second screen.")
        worker = self._worker = Worker(self._watch)
        try:
            self._screen = await worker.run(lambda: self._guarded(lambda: self._open(worker)))
        except BaseException:
            await self.__aexit__()
            raise
        self._size = self._screen.pixels.size
        return self

    async def __aexit__(self, *_: object) -> None:
        worker, self._worker, self._screen = self._worker, None, None
        if worker:
            await asyncio.shield(self._close(worker))

    async def _close(self, worker: Worker) -> None:
        connections = self._connections.pop_all()
        try:
            with contextlib.suppress(DriverError):
                await worker.run(connections.close)
        finally:
            worker.stop(connections.close)
            await asyncio.to_thread(self._processes.pop_all().close)  # the worker may be stuck on a frozen server

    @property
    def size(self) -> Size:
        return self._size

    async def describe(self, action: actions.Action) -> None:
        """A desktop shows pixels, not controls."""

    async def perform(self, action: actions.Action) -> None:
        await self._run(lambda screen: self._perform(screen, action))

    async def settle(self, before: actions.Action | None = None) -> Effects:
        return await self._run(lambda screen: self._settle(screen, before))

    async def observe(self) -> Observation:
        return await self._run(self._observe)

    async def check(self) -> None:
        """Raise `DriverError` if the screen can take no more input."""
        await self._run(lambda _: self._check(for_input=True))

    def _perform(self, screen: Screen, action: actions.Action) -> None:
        if isinstance(action, actions.Wait):
            screen.settler.await_change(WAIT_AFTER_INPUT if self._recent else WAIT_LIMIT)
        elif not isinstance(action, actions.Screenshot):
            self._check(for_input=True)
            self._note_dialog(screen)
            self._recent = [*self._recent[-1:], action]
            screen.gestures.perform(action)

    def _settle(self, screen: Screen, before: actions.Action | None) -> Effects:
        looking = before is None or isinstance(before, actions.Wait | actions.Screenshot)
        if not self._await_screen(screen, QUIET if looking else BRIEF_QUIET) and STILL_BUSY not in self._notes:
            self._notes.append(STILL_BUSY)
        self._check(for_input=False)
        stops = self._note_dialog(screen) and _dialog_upsets(self._recent, before)
        return Effects(interruption="dialog" if stops else None)

    def _observe(self, screen: Screen) -> Observation:
        self._check(for_input=False)
        self._note_dialog(screen)
        frame, title = screen.pixels.frame(trust_damage=screen.private), screen.windows.title()
        notes = tuple(self._notes)
        self._notes.clear()
        self._recent.clear()
        return Observation(frame, title, notes)

    def _note_dialog(self, screen: Screen) -> bool:
        if (title := screen.windows.new_dialog()) is not None:
            self._notes.append(Note(kind="dialog", message="The window {} opened.", data=(title,)))
        return title is not None

    def _watch(self) -> None:
        if screen := self._screen:
            with contextlib.suppress(Exception):  # the next call meets the same trouble, and has somebody to tell
                self._idle(screen)

    async def _run(self, work: Callable[[Screen], T]) -> T:
        if not (worker := self._worker) or not (screen := self._screen):
            raise DriverError(f"This {type(self).__name__} is not open. Use it inside `async with`.")
        return await worker.run(lambda: self._guarded(lambda: work(screen)))

    def _guarded(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except Exception as error:
            # By name, because most of these libraries are loaded late or not at all.
            if type(error).__module__.partition(".")[0] in ("xcffib", "mss", "Xlib"):
                raise self._lost() from error
            raise


def open_x11(stack: contextlib.ExitStack, name: str, cookie: bytes | None, size: Size) -> "X11Screen":
    try:  # late, because it loads libxcb
        from handrail_drivers.desktop.x11.screen import X11Screen
    except OSError as error:
        raise DriverError(f"The X11 library cannot be loaded: {error}. Run `handrail doctor`.") from None
    return X11Screen(stack, name, cookie, size)


def _dialog_upsets(recent: list[actions.Action], upcoming: actions.Action | None) -> bool:
    """Whether a dialog that has just opened spoils the next action.

    Positions were chosen on a screen without it. Keys are usually meant for it, as after Ctrl+S, except that a dialog
    which answers typed text is an objection, and more text must not run into it.
    """
    if upcoming is None or actions.points(upcoming):
        return True
    if (
        recent
        and isinstance(last := recent[-1], actions.KeyPress)
        and parse_keys(last.keys)[0].name in ("Enter", "Tab")
    ):
        recent = recent[:-1]
    more_text = isinstance(upcoming, actions.Type) and bool(upcoming.text.strip("\r\n"))
    return more_text and bool(recent) and isinstance(recent[-1], actions.Type)
