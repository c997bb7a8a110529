"""What a thread waits for and when its next timer is due, read from the system call that it sleeps in.

Toolkits defer effects: GTK opens a submenu after 225 ms, and LibreOffice updates its status bar after 300 ms.
"""

import math
import os
import platform
import struct
import time
from pathlib import Path

# The number of each call that event loops sleep in, the form of its timeout, and which argument that is.
WAIT_CALLS = {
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
UNKNOWN, RUNNING = -1, -2
# nanosleep and clock_nanosleep; read, recvfrom and recvmsg; poll and ppoll
SLEEP_CALLS, READ_CALLS, POLL_CALLS = {
    "x86_64": ({35, 230}, {0, 45, 47}, {7, 271}),
    "aarch64": ({101, 115}, {63, 207, 212}, {73}),
}.get(platform.machine(), (set(), set(), set()))
TOOLKIT_DELAYS = {"/libgtk-": (0.4, 0.5, 0.8), "/libQt": (0.5, 0.7)}
"""The timers that a toolkit sets by itself on input, for double clicks, tooltips and carets."""
CARET_DELAY = 0.6
"""The seconds between blinks of the caret in Tk and xterm."""


def next_timer(pid: int) -> float | None:
    """When a process's next timer is due, on the monotonic clock.

    It is infinite if there is no timer or we may not inspect the process, and None while the process is running. Most
    timeouts count from the start of the call, so the program must have woken just now, as it does for a ping.
    """
    number, *arguments = _system_call(pid)
    if number == RUNNING:
        return None
    if number not in WAIT_CALLS:
        return math.inf
    form, position = WAIT_CALLS[number]
    try:
        return time.monotonic() + _timeout(pid, form, arguments[position], arguments[1])
    except (OSError, OverflowError, struct.error):
        return math.inf


def is_sleeping(thread: int) -> bool:
    """Whether a thread waits for nothing but time to pass."""
    return _system_call(thread)[0] in SLEEP_CALLS


def is_reading(thread: int) -> bool:
    """Whether a thread waits for one descriptor, as a blocking client does and an event loop does not."""
    number, *arguments = _system_call(thread)
    return number in READ_CALLS or (number in POLL_CALLS and arguments[1] == 1 and next_timer(thread) != math.inf)


def toolkit_delays(pid: int) -> tuple[float, ...]:
    """The delays of the timers that a process's GUI toolkit sets by itself on input."""
    try:
        libraries = Path(f"/proc/{pid}/maps").read_text(errors="replace")
    except OSError:
        libraries = ""
    return tuple(each for name, own in TOOLKIT_DELAYS.items() if name in libraries for each in own) or (CARET_DELAY,)


def _system_call(thread: int) -> list[int]:
    """The number and the arguments of the system call that a thread is in."""
    try:
        words = Path(f"/proc/{thread}/syscall").read_text().split()
    except OSError:
        return [UNKNOWN]
    return [RUNNING] if words == ["running"] else [int(word, 0) for word in words] or [UNKNOWN]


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
