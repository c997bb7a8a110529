"""The base class of `Desktop` and `Host`, which differ mainly in how they open their screen."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, TypeVar

from handrail_drivers import actions
from handrail_drivers.controls import Controls
from handrail_drivers.desktop.gestures import Gestures
from handrail_drivers.desktop.pixels import ScreenBuffer
from handrail_drivers.desktop.settling import BRIEF_QUIET, QUIET, Settler
from handrail_drivers.desktop.thread import ScreenThread
from handrail_drivers.desktop.windows import WindowSystem
from handrail_drivers.keys import parse_keys
from handrail_drivers.notes import Note
from handrail_drivers.protocol import Effects, Observation
from handrail_drivers.values import Size
from handrail_sandbox.errors import DriverError, UsageError

if TYPE_CHECKING:
    from handrail_drivers.desktop.x11.screen import X11Screen

T = TypeVar("T")

WAIT_LIMIT = 5.0
"""The most seconds that a `wait` action waits for the screen to change."""
WAIT_AFTER_INPUT = 2.5
"""The same limit after input in the same batch, whose effect is usually on the screen already."""
STILL_BUSY = Note(kind="busy", message="The application was still busy when this screenshot was taken.")


@dataclass(frozen=True, slots=True)
class ScreenParts:
    """The objects that read and drive one open screen."""

    pixels: ScreenBuffer
    windows: WindowSystem
    settler: Settler
    gestures: Gestures
    private: bool = False
    """Whether the display is our own, so that no compositor draws on it unreported."""


class ScreenDriver(Controls):
    """A driver for a screen that is known only by its pixels and windows.

    Its methods that are not async run on the driver's own thread.
    """

    def __init__(self, size: Size) -> None:
        self._size = size
        self._thread: ScreenThread | None = None
        self._screen: ScreenParts | None = None
        self._processes = contextlib.ExitStack()
        self._connections = contextlib.ExitStack()
        self._notes: list[Note] = []
        self._recent: list[actions.Action] = []
        """The last two inputs since the screen was observed."""

    def _open(self, thread: ScreenThread) -> ScreenParts:
        """Open the screen. Register the clean-up with `_processes` and `_connections`."""
        raise NotImplementedError

    def _check(self, *, for_input: bool) -> None:
        """Raise `DriverError` if the run cannot go on."""

    def _await_screen(self, screen: ScreenParts, quiet: float) -> bool:
        """Wait for the screen to settle, and return whether it did in time."""
        return screen.settler.settle(quiet)

    def _screen_lost_error(self) -> DriverError:
        """The error for a screen that has gone."""
        raise NotImplementedError

    def _idle(self, screen: ScreenParts) -> None:
        screen.settler.watch()

    async def __aenter__(self) -> Self:
        if self._thread:
            raise UsageError(f"This {type(self).__name__} is already open. Make another for a second screen.")
        thread = self._thread = ScreenThread(self._watch)
        try:
            self._screen = await thread.run(lambda: self._translating_errors(lambda: self._open(thread)))
        except BaseException:
            await self.__aexit__()
            raise
        self._size = self._screen.pixels.size
        return self

    async def __aexit__(self, *_: object) -> None:
        thread, self._thread, self._screen = self._thread, None, None
        if thread:
            await asyncio.shield(self._close(thread))

    async def _close(self, thread: ScreenThread) -> None:
        connections = self._connections.pop_all()
        try:
            with contextlib.suppress(DriverError):
                await thread.run(connections.close)
        finally:
            thread.stop(connections.close)
            # Not on the driver's thread, which may be stuck on a frozen server.
            await asyncio.to_thread(self._processes.pop_all().close)

    @property
    def size(self) -> Size:
        """The size of every frame. It is final once the driver is open."""
        return self._size

    async def describe(self, action: actions.Action) -> None:
        """Return None, since a desktop cannot tell which control an action would hit."""

    async def perform(self, action: actions.Action) -> None:
        """Send the input of one action.

        Raises:
            ActionError: The action was refused, or only a part of it was sent.
            DriverError: The screen or the application is gone.
        """
        await self._run(lambda screen: self._perform(screen, action))

    async def settle(self, before: actions.Action | None = None) -> Effects:
        """Wait for the application to finish reacting, and return whether a dialog interrupts the batch.

        Args:
            before: The next action, if any. The wait is shorter before input than before a screenshot.
        """
        return await self._run(lambda screen: self._settle(screen, before))

    async def observe(self) -> Observation:
        """The current frame, the title of the active window, and the notes since the last call."""
        return await self._run(self._observe)

    async def check(self) -> None:
        """Raise `DriverError` if the screen can take no more input."""
        await self._run(lambda _: self._check(for_input=True))

    def _perform(self, screen: ScreenParts, action: actions.Action) -> None:
        if isinstance(action, actions.Wait):
            screen.settler.await_change(WAIT_AFTER_INPUT if self._recent else WAIT_LIMIT)
        elif not isinstance(action, actions.Screenshot):
            self._check(for_input=True)
            self._note_dialog(screen)
            self._recent = [*self._recent[-1:], action]
            screen.gestures.perform(action)

    def _settle(self, screen: ScreenParts, before: actions.Action | None) -> Effects:
        looking = before is None or isinstance(before, actions.Wait | actions.Screenshot)
        if not self._await_screen(screen, QUIET if looking else BRIEF_QUIET) and STILL_BUSY not in self._notes:
            self._notes.append(STILL_BUSY)
        self._check(for_input=False)
        stops = self._note_dialog(screen) and _dialog_interrupts(self._recent, before)
        return Effects(interruption="dialog" if stops else None)

    def _observe(self, screen: ScreenParts) -> Observation:
        self._check(for_input=False)
        self._note_dialog(screen)
        frame, title = screen.pixels.frame(trust_damage=screen.private), screen.windows.title()
        notes = tuple(self._notes)
        self._notes.clear()
        self._recent.clear()
        return Observation(frame, title, notes)

    def _note_dialog(self, screen: ScreenParts) -> bool:
        if (title := screen.windows.new_dialog()) is not None:
            self._notes.append(Note(kind="dialog", message="The window {} opened.", data=(title,)))
        return title is not None

    def _watch(self) -> None:
        if screen := self._screen:
            with contextlib.suppress(Exception):  # the next call meets the same trouble, and has somebody to tell
                self._idle(screen)

    async def _run(self, work: Callable[[ScreenParts], T]) -> T:
        if not (thread := self._thread) or not (screen := self._screen):
            raise DriverError(f"This {type(self).__name__} is not open. Use it inside `async with`.")
        return await thread.run(lambda: self._translating_errors(lambda: work(screen)))

    def _translating_errors(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except Exception as error:
            # By name, because most of these libraries are loaded late or not at all.
            if type(error).__module__.partition(".")[0] in ("xcffib", "mss", "Xlib"):
                raise self._screen_lost_error() from error
            raise


def open_x11(stack: contextlib.ExitStack, name: str, cookie: bytes | None, size: Size) -> "X11Screen":
    """Connect to the X display `name` until `stack` closes. Frames are scaled down to fit `size`.

    Raises:
        DriverError: libxcb is missing, or the display cannot be opened.
    """
    try:  # late, because it loads libxcb
        from handrail_drivers.desktop.x11.screen import X11Screen
    except OSError as error:
        raise DriverError(f"The X11 library cannot be loaded: {error}. Run `handrail doctor`.") from None
    return X11Screen(stack, name, cookie, size)


def _dialog_interrupts(recent: list[actions.Action], upcoming: actions.Action | None) -> bool:
    """Whether a dialog that has just opened must stop the next action.

    Positions were chosen on a screen without it, so they always stop. Keys are usually meant for it, as after Ctrl+S.
    But a dialog that follows typed text is likely an error message, and more text must not go into it.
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
