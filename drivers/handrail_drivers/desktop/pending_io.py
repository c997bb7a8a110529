"""What an action sent off and the application now awaits while idle: a request, or a thread or process that sleeps."""

import math
import time
from pathlib import Path

from handrail_drivers.desktop.activity import Activity, threads_of
from handrail_drivers.desktop.connections import used_within
from handrail_drivers.desktop.timers import is_reading, is_sleeping
from handrail_sandbox.supervisor import parent_of

MISSES = 3
"""An application that has kept us waiting in vain in this many ways is not waited for again."""
KERNEL_TICK = 0.01

Errand = bytes | int
"""The peer of a connection, or the process that started a sleeper."""


class PendingIO:
    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._began = math.inf
        self._last_old_thread = 0
        self._endless: set[Errand] = set()

    def begin(self) -> None:
        """Whatever is under way now is not the next input's doing."""
        self._began, self._last_old_thread = time.monotonic(), _newest_thread()

    def end(self, unfinished: set[Errand]) -> None:
        self._endless |= unfinished
        self._began = math.inf

    def under_way(self, answered_within: float = 0) -> set[Errand]:
        """A connection also counts if its answer is so fresh that it may not have been drawn."""
        if self._began == math.inf or len(self._endless) >= MISSES or not (processes := self._activity.application()):
            return set()
        numbers = range(self._last_old_thread + 1, _newest_thread() + 1)
        new = {thread: pid for pid in processes for thread in threads_of(pid) if thread in numbers}
        links = used_within(time.monotonic() - self._began + KERNEL_TICK, processes)
        # The first bytes to come back may be only TLS's own, or headers. A thread that still reads knows better.
        reading = bool(links) and any(is_reading(thread) for thread, pid in new.items() if thread != pid)
        found: set[Errand] = {
            link.peer for link in links if reading or link.received > link.sent or link.received < answered_within
        }
        found |= {parent_of(pid) if thread == pid else pid for thread, pid in new.items() if is_sleeping(thread)}
        return found - self._endless


def _newest_thread() -> int:
    """Linux numbers threads and processes in the order in which they start."""
    try:
        return int(Path("/proc/loadavg").read_text().split()[-1])
    except OSError:
        return 0
