"""What an idle application is waiting for after an action: a network reply, or a thread or process that sleeps."""

import math
import time
from pathlib import Path

from handrail_drivers.desktop.activity import ProcessActivity, threads_of
from handrail_drivers.desktop.connections import used_within
from handrail_drivers.desktop.timers import is_reading, is_sleeping
from handrail_sandbox.supervisor import parent_of

MAX_TIMEOUTS = 3
"""The most timeouts before we stop waiting for an application's requests, or for its long timers."""
KERNEL_TICK = 0.01

IOSource = bytes | int
"""The peer of a connection, or the process that started a sleeping thread or process."""


class PendingIO:
    """A tracker of the requests and sleeping threads that the latest input started."""

    def __init__(self, activity: ProcessActivity) -> None:
        self._activity = activity
        self._began = math.inf
        self._last_old_thread = 0
        self._timed_out: set[IOSource] = set()

    def begin(self) -> None:
        """Mark the start of an input. Whatever is pending already is not its effect."""
        self._began, self._last_old_thread = time.monotonic(), _newest_thread()

    def end(self, unfinished: set[IOSource]) -> None:
        """Stop tracking the input. The sources in `unfinished` timed out, and are not waited for again."""
        self._timed_out |= unfinished
        self._began = math.inf

    def pending(self, answered_within: float = 0) -> set[IOSource]:
        """The sources that the input started and that have not finished.

        Args:
            answered_within: A connection also counts if its reply came within these seconds, and may not be drawn yet.
        """
        if (
            self._began == math.inf
            or len(self._timed_out) >= MAX_TIMEOUTS
            or not (processes := self._activity.application())
        ):
            return set()
        numbers = range(self._last_old_thread + 1, _newest_thread() + 1)
        new = {thread: pid for pid in processes for thread in threads_of(pid) if thread in numbers}
        links = used_within(time.monotonic() - self._began + KERNEL_TICK, processes)
        # The first bytes to come back may be only TLS's own, or headers. A thread that still reads knows better.
        reading = bool(links) and any(is_reading(thread) for thread, pid in new.items() if thread != pid)
        found: set[IOSource] = {
            link.peer for link in links if reading or link.received > link.sent or link.received < answered_within
        }
        found |= {parent_of(pid) if thread == pid else pid for thread, pid in new.items() if is_sleeping(thread)}
        return found - self._timed_out


def _newest_thread() -> int:
    """The id of the newest thread or process. Linux numbers them in the order in which they start."""
    try:
        return int(Path("/proc/loadavg").read_text().split()[-1])
    except OSError:
        return 0
