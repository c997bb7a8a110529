"""Whether an application's processes are busy, read from Linux's /proc."""

import os
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from handrail_sandbox.supervisor import all_processes, descendants, parent_of

BUSY_SHARE = 0.25
"""The share of a core above which a process counts as busy."""
BACKGROUND_SHARE, IDLE_SHARE = 0.15, 0.05
"""The share of a core above which a process may become background work, and below which it stops being so."""
PERIOD = 0.5
"""The seconds over which background work is measured."""


@dataclass(frozen=True, slots=True)
class Sample:
    """The processor time that some processes had used at one moment."""

    time: float
    used: dict[int, float]
    """Processor seconds, by process."""

    def shares_since(self, earlier: "Sample") -> dict[int, float]:
        """The share of a core that each process has used since an earlier sample."""
        elapsed = max(self.time - earlier.time, 1e-3)
        return {pid: (used - earlier.used.get(pid, 0)) / elapsed for pid, used in self.used.items()}


class ProcessActivity:
    """A monitor of the processor time that an application uses."""

    def __init__(self, roots: Callable[[], set[int]], helpers: set[int]) -> None:
        """Start with no samples.

        Args:
            roots: Gives the application's processes, which are followed with all their descendants.
            helpers: Processes to follow without their descendants: the X server and the window manager.
        """
        self._roots, self._helpers = roots, helpers
        self._parents: dict[int, int] = {}
        self._samples = deque([Sample(0, {})], maxlen=512)
        self._period_start = self._samples[0]
        self._busy_last_period: set[int] = set()
        self._background: set[int] = set()
        """Processes that work all the time, whatever we do."""

    @property
    def sees_application(self) -> bool:
        """Whether its processes are visible. They are not on another machine or in another container."""
        return bool(self._roots())

    @property
    def has_background(self) -> bool:
        """Whether some process is known to be busy all the time."""
        return bool(self._background)

    def application(self) -> set[int]:
        """The ids of the application's processes now."""
        if not (roots := self._roots()):
            return set()
        # A process keeps the parent that it was first seen with, so it stays in the tree when that parent exits.
        alive = all_processes()
        self._parents |= {pid: parent_of(pid) for pid in alive - self._parents.keys()}
        for pid in self._parents.keys() - alive:
            adopter = self._parents.pop(pid)
            self._parents |= {child: adopter for child, parent in self._parents.items() if parent == pid}
        return (roots | descendants(roots, self._parents)) - {os.getpid()}

    def sample(self) -> None:
        """Record how much processor time each process has used so far."""
        processes = self.application() | self._helpers
        used = {pid: seconds for pid in processes if (seconds := _processor_time(pid)) is not None}
        self._samples.append(Sample(time.monotonic(), used))

    def worked_within(self, seconds: float) -> bool:
        """Whether a process, background ones aside, was busy in the seconds before the last sample."""
        latest = self._samples[-1]
        earlier = self._sample_before(latest.time - seconds)
        # A process that has ended took its count with it, and its parent has yet to use the result.
        shares = dict.fromkeys(earlier.used, 1.0) | latest.shares_since(earlier)
        return any(share > BUSY_SHARE for pid, share in shares.items() if pid not in self._background)

    def runnable(self) -> bool:
        """Whether a process is running or waiting to run. On a loaded machine it may get no time for a while."""
        return any(map(_runnable, self._samples[-1].used.keys() - self._background))

    def update_background(self, *, between_actions: bool) -> None:
        """Mark as background each process that stays busy between actions, and unmark those that went idle."""
        if time.monotonic() - self._period_start.time < PERIOD:
            return
        self.sample()
        shares = self._samples[-1].shares_since(self._period_start)
        self._period_start = self._samples[-1]
        working = {pid for pid, share in shares.items() if share > BACKGROUND_SHARE} if between_actions else set()
        self._background = self._background & _still_busy(shares)
        self._background |= working & self._busy_last_period
        self._busy_last_period = working

    def give_up(self) -> None:
        """Mark each process that is still busy as background, so that it is not waited for again."""
        shares = self._samples[-1].shares_since(self._sample_before(time.monotonic() - PERIOD))
        self._background |= _still_busy(shares)

    def _sample_before(self, moment: float) -> Sample:
        return next((sample for sample in reversed(self._samples) if sample.time <= moment), self._samples[0])


def threads_of(pid: int) -> set[int]:
    """The ids of a process's threads; empty if it has ended."""
    try:
        return set(map(int, os.listdir(f"/proc/{pid}/task")))  # noqa: PTH208
    except OSError:
        return set()


def _still_busy(shares: dict[int, float]) -> set[int]:
    """The processes that use or want the processor. Under load, one of low priority gets hardly any share."""
    return {pid for pid, share in shares.items() if share > IDLE_SHARE or _runnable(pid)}


def _processor_time(pid: int) -> float | None:
    try:
        return time.clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid(3) gives
    except OSError:
        return None


def _runnable(pid: int) -> bool:
    """Whether any thread is running, waiting for a core or waiting for a disk."""
    try:
        for thread in threads_of(pid):
            stat = os.open(f"/proc/{pid}/task/{thread}/stat", os.O_RDONLY)
            try:
                if os.read(stat, 128).rpartition(b") ")[2][:1] in (b"R", b"D"):
                    return True
            finally:
                os.close(stat)
    except OSError:
        return os.access(f"/proc/{pid}/task", os.R_OK)  # a thread that has just ended was running
    return False
