"""When a sleeping program's next timer is due, read from the system call that its main thread sleeps in.

Toolkits defer effects: GTK opens a submenu after 225 ms, and LibreOffice updates its status bar after 300 ms.
"""

import math
import os
import platform
import struct
import time
from pathlib import Path

# The number of each call that event loops sleep in, the form of its timeout, and which argument that is.
SLEEPS = {
    "x86_64": {
        7: ("milliseconds", 2),  # poll
        23: ("timeval", 4),  # select
        202: ("futex", 3),
        232: ("milliseconds", 3),  # epoll_wait
        270: ("timespec", 4),  # pselect6
        271: ("timespec", 2),  # ppoll
        281: ("milliseconds", 3),  # epoll_pwait
    },
    "aarch64": {22: ("milliseconds", 3), 72: ("timespec", 4), 73: ("timespec", 2), 98: ("futex", 3)},
}.get(platform.machine(), {})
FUTEX_OPERATION, FUTEX_WAIT_UNTIL, FUTEX_WALL_CLOCK = 0x7F, 9, 0x100


def next_timer(pid: int) -> float | None:
    """A time on the monotonic clock: infinite if there is no timer or we may not look, None while it is awake.

    Most timeouts count from the start of the call, so the program must have woken just now, as it does for a ping.
    """
    try:
        number, *words = Path(f"/proc/{pid}/syscall").read_text().split()
        if number == "running":
            return None
        if int(number) not in SLEEPS:
            return math.inf
        form, position = SLEEPS[int(number)]
        arguments = [int(word, 16) for word in words]
        return time.monotonic() + _timeout(pid, form, arguments[position], arguments[1])
    except (OSError, ValueError, OverflowError, struct.error):
        return math.inf


def _timeout(pid: int, form: str, value: int, operation: int) -> float:
    if form == "milliseconds":
        return value / 1000 if value < 2**31 else math.inf
    if not value:
        return math.inf
    with Path(f"/proc/{pid}/mem").open("rb", buffering=0) as memory:
        whole, part = struct.unpack("qq", os.pread(memory.fileno(), 16, value))
    seconds = float(whole + part / (1e6 if form == "timeval" else 1e9))
    if form == "futex" and operation & FUTEX_OPERATION == FUTEX_WAIT_UNTIL:
        return seconds - (time.time() if operation & FUTEX_WALL_CLOCK else time.monotonic())
    return seconds
