"""Waiting until an application has finished reacting to an action.

The screen has settled when, for a short while, no pixel changed, no window came or went and no process was busy, and
the application then answers a ping, has no new timer about to fire and awaits no reply. Regions and processes that
never rest are learned and left out. All times are in seconds.
"""

import math
import time
from collections.abc import Callable

from handrail_drivers.desktop.activity import ProcessActivity
from handrail_drivers.desktop.pending_io import MAX_TIMEOUTS, PendingIO
from handrail_drivers.desktop.pixels import ScreenBuffer
from handrail_drivers.desktop.timers import next_timer, toolkit_delays
from handrail_drivers.desktop.windows import WindowSystem
from handrail_drivers.imaging import AnimatedRegions, Cell
from handrail_sandbox.errors import ActionError

TICK = 0.004
QUIET = 0.045
"""How long nothing may happen. It is over two frames of a toolkit's clock, so a scheduled repaint still arrives."""
BRIEF_QUIET = 0.02
"""The same between two inputs, when no screenshot follows."""
UNOBSERVED_QUIET = 0.15
"""The same for an application that answers no ping and whose processes we cannot see."""
PROMPT_ANSWER = 0.01
"""How soon an idle application answers a ping."""
ANIMATION_LIMIT = 2.0
"""How long pixels alone may keep a step waiting."""
ANIMATION_CHANGES = 3
"""How many times a region must change between actions to count as animated."""
ANIMATION_MEMORY = 2.5
"""The seconds for which an animated region must stand still to count as part of the screen again."""
TIMER_HORIZON = 0.3
"""How far ahead we wait for any new timer. Those of carets, tooltips and double clicks are longer."""
LONG_HORIZON = 1.1
"""How far ahead we wait for a timer that is not the toolkit's own. A longer one likely just hides a message."""
TIMER_SLACK = 0.06
"""The share of its delay by which Qt may move a timer."""
PENDING_IO_LIMIT = 3.0
"""The longest wait for a network reply or a sleeping thread."""
POPUP_HORIZON = 0.6
"""How far ahead we wait for a timer in a dialog or menu. A GTK file chooser acts on Enter after 2 x 250 ms."""
VALIDATION_DELAY = 0.2
"""How soon after typing a dialog validates the text."""
TIMER_CHAIN = 1.0
"""The longest wait for timers that start one another."""
SAME_TIMER = 0.015
"""How close two due times must be to count as one timer."""
ALL_TIMERS_STEPS = 3
"""For how many steps we wait for every timer of an application that has been seen to draw late."""


class Settler:
    """Waits for a desktop application to finish reacting to input.

    Args:
        pixels: The copy of the screen.
        windows: The application's windows.
        activity: The application's processes.
        pause: Sleeps for some seconds, and raises if the caller was cancelled.
        limit: The longest wait after one action.
    """

    def __init__(
        self,
        pixels: ScreenBuffer,
        windows: WindowSystem,
        activity: ProcessActivity,
        pause: Callable[[float], None],
        limit: float,
    ) -> None:
        self._pixels, self._windows, self._activity = pixels, windows, activity
        self._pause, self._limit = pause, limit
        self._animated = AnimatedRegions(changes=ANIMATION_CHANGES, margin=(1, 1), memory=ANIMATION_MEMORY)
        self._pending_io = PendingIO(activity)
        self._earlier_timer = math.inf
        self._input_time = -math.inf
        """When the latest input began, until its long timers have been waited for."""
        self._idle_delays: list[float] = []
        """The delays of long timers that we waited for, and that drew nothing."""
        self._may_defer = False
        self._horizon = -math.inf
        self._drawn_late: set[Cell] = set()
        self._all_timers_steps = 0

    def watch(self) -> None:
        """Sample the screen between actions, to learn what changes by itself and what was drawn late."""
        changed, matters = self._pixels.refresh(self._animated.cells)
        if matters and time.monotonic() < self._horizon + QUIET:
            self._drawn_late |= changed
        self._animated.record(changed, weight=1)
        self._windows.rearranged()
        self._activity.update_background(between_actions=True)

    def before_input(self, *, may_defer: bool) -> None:
        """Note which timers and requests are pending already, so that they are not taken for the input's.

        Args:
            may_defer: Whether dialogs and menus are known to act on this kind of input only after a delay.
        """
        if self._drawn_late - self._animated.cells:
            self._all_timers_steps = ALL_TIMERS_STEPS
        self._drawn_late, self._may_defer = set(), may_defer and self._windows.has_popup()
        takes_pings = self._await_answer(time.monotonic() + PROMPT_ANSWER)
        if (due := self._next_timer(BRIEF_QUIET)) > 0:
            self._earlier_timer = due
        self._pending_io.begin()
        # Without a ping to wake the application, an old timer looks new.
        self._input_time = time.monotonic() if takes_pings else -math.inf

    def await_validation(self) -> None:
        """Wait for a dialog to validate typed text. Until it has, its button ignores clicks and Enter."""
        if self._windows.has_popup():
            deadline = time.monotonic() + self._limit
            self._await_quiet(BRIEF_QUIET, deadline)
            horizon = time.monotonic() + VALIDATION_DELAY
            while max(due := self._next_timer(), time.monotonic()) < horizon:
                self._pause(due - time.monotonic())
                self._await_quiet(BRIEF_QUIET, deadline)

    def may_defer(self) -> bool:
        """Whether an open dialog or menu may still act on the latest input."""
        return self._may_defer and self._windows.has_popup()

    def drain(self, limit: float | None = None) -> bool:
        """Wait until the application has read the input so far. Returns whether any window came, went or moved.

        Args:
            limit: The most seconds to wait. With it, running out of time is no error.

        Raises:
            ActionError: The application read no input for the whole settling limit.
        """
        deadline = time.monotonic() + (limit or self._limit)
        if not self._await_answer(deadline):
            if not self._activity.sees_application or self._activity.has_background:
                self._await_quiet(QUIET, deadline)
        elif not limit and not self._windows.answered():
            raise ActionError(f"The application has read no input for {self._limit:g} s. Some text may be missing.")
        calm = 0
        while calm < 2 and time.monotonic() < deadline:  # one sample can miss work that passes between two processes
            self._activity.sample()
            calm = 0 if self._activity.runnable() else calm + 1
            self._pause(0 if calm else TICK / 4)
        if calm < 2 and not limit:
            self._activity.give_up()
        return self._windows.rearranged()

    def settle(self, quiet: float = QUIET) -> bool:
        """Wait until the screen has settled for `quiet` seconds. Returns False if it was still busy at the limit."""
        deadline = time.monotonic() + self._limit
        self._await_answer(deadline)
        input_read = time.monotonic()
        settled = self._await_quiet(quiet, deadline) and self._follow_timers(quiet, deadline, input_read)
        settled = settled and self._await_pending_io(quiet, deadline)
        if not settled:
            self._give_up()
        self._input_time = -math.inf
        self._pixels.mark()
        return settled

    def let_draw(self, limit: float) -> None:
        """Wait for a frame or so in the middle of a gesture."""
        self._await_quiet(BRIEF_QUIET, time.monotonic() + limit)

    def await_change(self, limit: float) -> None:
        """Return once the screen differs from the last one that settled or was shown, or at the limit."""
        deadline = time.monotonic() + limit
        self.watch()
        while not self._pixels.differs_from_mark(self._animated.cells) and time.monotonic() < deadline:
            self._pause(5 * TICK)
            self.watch()

    def _await_quiet(self, quiet: float, deadline: float) -> bool:
        self._activity.sample()
        if not self._await_answer(deadline) and not self._activity.sees_application:
            quiet = max(quiet, UNOBSERVED_QUIET)
        last_change = worked = time.monotonic()
        while (now := time.monotonic()) < deadline:
            self._pause(TICK)
            self._activity.update_background(between_actions=False)
            self._activity.sample()
            if self._activity.worked_within(quiet):
                worked = now
            # Movement that goes on and on in an application with nothing to do is an animation, not an effect.
            changed, matters = self._pixels.refresh(self._animated.cells)
            self._animated.record(changed, weight=ANIMATION_CHANGES if now - worked > ANIMATION_LIMIT else 0)
            if self._windows.rearranged():
                quiet, matters = max(quiet, QUIET), True
            if matters:
                last_change = time.monotonic()
            elif now - last_change >= quiet and worked < now:
                if self._is_idle(deadline):
                    return True
                last_change = time.monotonic()
        return False

    def _is_idle(self, deadline: float) -> bool:
        """Whether the application is idle. If not, first wait until it seems so, to start the next quiet period."""
        if self._activity.runnable():
            self._await(lambda: not self._activity.runnable(), min(deadline, time.monotonic() + QUIET))
            return False
        self._windows.ping()
        # A late answer means that it was blocked, and has yet to draw the result.
        prompt = self._await(self._windows.answered, time.monotonic() + PROMPT_ANSWER)
        self._await(self._windows.answered, deadline)
        return prompt and not self._pixels.refresh(self._animated.cells)[1] and not self._windows.rearranged()

    def _follow_timers(self, quiet: float, deadline: float, input_read: float) -> bool:
        """Wait for the timers that the input set. Returns False if the application was still busy at the deadline.

        Only the earliest timer can be seen, so one that was running before the input may hide a new one. Waiting for
        that too costs the whole horizon, so we do it only in a popup or after a late draw.
        """
        began = time.monotonic()
        self._horizon = began + TIMER_HORIZON
        follows_all = self._all_timers_steps > 0 and quiet >= QUIET
        self._all_timers_steps -= follows_all
        while time.monotonic() < began + TIMER_CHAIN:
            deferring = self.may_defer()
            due = self._next_timer() if follows_all or deferring else self._new_timer()
            is_long = max(due, time.monotonic()) > (began + POPUP_HORIZON if deferring else self._horizon)
            if is_long and not (due < began + LONG_HORIZON and self._is_effect(due, self._input_time, input_read)):
                if not self._has_new_activity():
                    break
                if not self._await_quiet(quiet, deadline):
                    return False
                continue
            self._pixels.mark()
            self._pause(due - time.monotonic())
            if not self._await_quiet(quiet, deadline):
                return False
            if self._pixels.differs_from_mark(self._animated.cells):
                if follows_all:
                    self._all_timers_steps = ALL_TIMERS_STEPS
                else:  # one delayed effect may start the next
                    self._horizon = time.monotonic() + TIMER_HORIZON
            elif is_long and not self._pending_io.pending():
                self._idle_delays.append(due - self._input_time)
                break
        return True

    def _has_new_activity(self) -> bool:
        """Whether anything happened just now. A timer that has just fired no longer shows as pending."""
        return self._activity.runnable() or self._windows.rearranged() or self._pixels.refresh(self._animated.cells)[1]

    def _is_effect(self, due: float, earliest: float, latest: float) -> bool:
        """Whether a timer is new, and has no delay that we know to be idle if it was set between these times."""
        if (
            due < time.monotonic()
            or earliest < 0
            or len(self._idle_delays) >= MAX_TIMEOUTS
            or self._new_timer() == math.inf
        ):
            return False
        idle = (*self._idle_delays, *toolkit_delays(self._windows.process()))
        return not any(earliest + (1 - TIMER_SLACK) * d < due < latest + (1 + TIMER_SLACK) * d for d in idle)

    def _await_pending_io(self, quiet: float, deadline: float) -> bool:
        limit = min(time.monotonic() + PENDING_IO_LIMIT, deadline - 4 * QUIET)
        settled = True
        while settled and (pending := self._pending_io.pending(quiet / 2)) and time.monotonic() < limit:
            while self._pending_io.pending() and time.monotonic() < limit:
                self._pause(2 * TICK)
            settled = self._await_quiet(quiet, deadline)
        self._pending_io.end(pending)
        return settled

    def _new_timer(self) -> float:
        if self._earlier_timer < time.monotonic():
            return math.inf
        due = self._next_timer()
        return due if due > 0 and abs(due - self._earlier_timer) > SAME_TIMER else math.inf

    def _next_timer(self, timeout: float = 2 * QUIET) -> float:
        """When the application's next timer is due; minus infinity if it does not go to sleep within `timeout`."""
        pid, deadline = (
            self._windows.process(),
            time.monotonic() + (TICK if self._activity.has_background else timeout),
        )
        while (due := next_timer(pid) if pid else math.inf) is None and time.monotonic() < deadline:
            self._pause(TICK / 16)
        return -math.inf if due is None else due

    def _await_answer(self, deadline: float) -> bool:
        """Ping the application and wait for its answer. Returns False if it takes no pings."""
        if not self._windows.ping():
            return False
        self._await(self._windows.answered, deadline)
        return True

    def _await(self, condition: Callable[[], bool], deadline: float) -> bool:
        began = time.monotonic()
        while not (met := condition()) and (now := time.monotonic()) < deadline:
            self._pause(min(TICK, max(now - began, TICK / 8)))
        return met

    def _give_up(self) -> None:
        self._activity.sample()
        self._activity.give_up()
        for _ in range(10):
            self._pause(2 * TICK)
            self._animated.record(self._pixels.refresh()[0], weight=ANIMATION_CHANGES)
