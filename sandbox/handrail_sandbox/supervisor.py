"""A program that runs one command and makes sure that nothing of it outlives Handrail.

Usage: `supervisor.py FOLDER block|allow INPUT COMMAND...`. The second word is for abstract sockets, and INPUT is the
descriptor for the command's standard input, or empty.

Standard input is a socket to Handrail. The supervisor writes the command's exit status on it, and then `gone` once
everything that the command started has ended too. When the socket closes, as it does even on SIGKILL, the supervisor
ends all that is left and removes the folder. It imports little, so that it starts fast.
"""

import contextlib
import ctypes
import os
import select
import signal
import struct
import sys
import time

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 36, 38
LANDLOCK_CREATE_RULESET, LANDLOCK_RESTRICT_SELF, LANDLOCK_SCOPE_ABSTRACT_SOCKETS = 444, 446, 1
GRACE = 1.0

libc = ctypes.CDLL(None)


def block_abstract_sockets() -> None:
    """Block other processes' abstract sockets, such as X servers', which come with the network. Needs Linux 6.12."""
    rules = struct.pack("QQQ", 0, 0, LANDLOCK_SCOPE_ABSTRACT_SOCKETS)
    ruleset = libc.syscall(LANDLOCK_CREATE_RULESET, rules, ctypes.c_size_t(len(rules)), 0)
    if ruleset >= 0:
        libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        libc.syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0)


def launch(command: list[str], block_sockets: bool, source: str) -> int:
    """Start the command in a session of its own, and return its process id."""
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        libc.prctl(PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
        os.dup2(int(source) if source else os.open(os.devnull, os.O_RDONLY), 0)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        if block_sockets:
            block_abstract_sockets()
        os.execv(command[0], command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr, flush=True)
    os._exit(127)


def report(line: object) -> None:
    """Send one line to Handrail, if it is still there."""
    with contextlib.suppress(OSError):
        os.write(0, f"{line}\n".encode())


def reap(command: int) -> bool:
    """Collect the children that have ended, and say whether any is left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == command:
                report(os.waitstatus_to_exitcode(ended[1]))
    except ChildProcessError:
        return False
    return True


def parent_of(pid: int) -> int:
    """The id of a process's parent; 0 if the process has ended."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:  # noqa: PTH123
            return int(stat.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):
        return 0


def all_processes() -> set[int]:
    """The ids of all visible processes."""
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}  # noqa: PTH208


def descendants(roots: set[int], parents: dict[int, int]) -> set[int]:
    """All processes below `roots`, given the parent of each process."""
    found: set[int] = set()
    while roots := {pid for pid, parent in parents.items() if parent in roots} - found:
        found |= roots
    return found


def signal_descendants(number: int) -> None:
    """Send a signal to all processes below this one."""
    for pid in descendants({os.getpid()}, {pid: parent_of(pid) for pid in all_processes()}):
        with contextlib.suppress(OSError):
            os.kill(pid, number)


def main(folder: str, sockets: str, source: str, *command: str) -> None:
    # Orphans become our children, so a launcher that forks and exits hides nothing.
    libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals, wakeup = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    pid = launch(list(command), sockets == "block", source)
    # From here on only the command holds its output and any passed descriptor, so their end means its end.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in {1, 2, *map(int, os.listdir("/proc/self/fd"))} - {0, signals, wakeup, nowhere}:  # noqa: PTH208
        os.dup2(nowhere, descriptor)

    while 0 not in select.select([0, signals], [], [])[0] and set(os.read(signals, 4096)) == {signal.SIGCHLD}:
        if not reap(pid):
            report("gone")

    signal_descendants(signal.SIGTERM)
    signal_descendants(signal.SIGCONT)
    deadline = time.monotonic() + GRACE
    while reap(pid):
        if time.monotonic() > deadline:
            signal_descendants(signal.SIGKILL)
        if select.select([signals], [], [], 0.05)[0]:
            os.read(signals, 4096)
    # Each supervisor of a desktop does this, so the last one removes whatever its command wrote last.
    os.execv("/bin/sh", ["sh", "-c", 'chmod -R u+rwX "$0" 2>/dev/null; rm -rf "$0"', folder])


if __name__ == "__main__":
    main(*sys.argv[1:])
