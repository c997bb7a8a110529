"""Confinement with bubblewrap: the system read-only, the shared folders, one display, and nothing else."""

import contextlib
import functools
import os
import stat
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from handrail_sandbox.display import SOCKETS, Display
from handrail_sandbox.environment import withheld_folders
from handrail_sandbox.errors import DriverError
from handrail_sandbox.programs import within
from handrail_sandbox.tools import require

SYSTEM = tuple(
    Path(name)
    for name in (
        *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/sys/devices/system/cpu"),
        *("/var/cache/fontconfig", "/var/lib/dbus", "/var/lib/libreoffice", "/var/spool/libreoffice"),
    )
)
ISOLATION = ("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session")
KERNEL = ("--proc", "/proc", "--dev", "/dev")
USER = "handrail"
ID_FOR_ROOT = 1000
"""The user and group id that root has inside, since programs such as Chromium refuse to run as root."""


@dataclass(frozen=True, slots=True)
class Confinement:
    """What a confined program gets: a display, a home, the shared folders and perhaps the network."""

    display: Display
    home: Path
    shares: tuple[Path, ...] = ()
    network: bool = False

    def wrap(self, arguments: Sequence[str], directory: Path, installation: Iterable[Path] = ()) -> list[str]:
        """The bubblewrap command line that runs a program confined. A later mount covers an earlier one.

        Args:
            arguments: The program and its arguments.
            directory: Its working directory.
            installation: Files and folders outside the system that it may read.
        """
        user, group = os.getuid() or ID_FOR_ROOT, os.getgid() or ID_FOR_ROOT
        words = [require("bwrap"), *ISOLATION, "--uid", str(user), "--gid", str(group), *_system(), *KERNEL]
        words += ["--tmpfs", "/tmp", "--tmpfs", "/var/tmp", "--tmpfs", "/run"]
        accounts = self.home.with_name("passwd")
        if not accounts.exists():  # some programs look here for the home, and not at $HOME
            accounts.write_text(f"{USER}:x:{user}:{group}::{self.home}:/bin/sh\n")
        words += ["--ro-bind", str(accounts), "/etc/passwd"]
        if self.network:
            words += ["--share-net", *_bind("--ro-bind-try", Path("/etc/resolv.conf").resolve())]
        shown = [*SYSTEM, *self.shares]
        for path in installation:
            if not within(path, shown):
                words += _mirror(path)
                shown.append(path)
        for share in self.shares:
            words += [*_bind("--bind", share), *_hide_runs(share)]
        words += ["--tmpfs", str(SOCKETS), *_bind("--ro-bind", self.display.socket)]
        words += [*_bind("--ro-bind", self.display.authority), *_bind("--bind", self.home)]
        # With the root read-only, saving to a folder that is not shared fails, and does not just vanish.
        return [*words, "--remount-ro", "/", "--chdir", str(directory), "--", *arguments]

    def shows(self, path: Path) -> bool:
        """Whether a confined program can see a path."""
        return within(path, (*SYSTEM, *self.shares, Path("/dev"), Path("/proc")))


def check_confinement() -> None:
    """Raise `DriverError` if bubblewrap is missing or the system forbids it."""
    advice = "To run the application without confinement, pass --no-confine (confine=False)."
    try:
        trial = [require("bwrap"), *ISOLATION, "--ro-bind", "/", "/", *KERNEL, "/bin/true"]
    except DriverError as error:
        raise DriverError(f"The application cannot be confined: {error}\n{advice}") from None
    outcome = subprocess.run(trial, capture_output=True, text=True, errors="replace", env={}, check=False)
    if outcome.returncode:
        raise DriverError(
            f"The application cannot be confined here: {outcome.stderr.strip()}\n"
            f"It needs user namespaces, which containers forbid. Elsewhere, allow them with: {_how_to_allow()}\n"
            + advice
        )


def _how_to_allow() -> str:
    if Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns").exists():
        return "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
    return "sudo sysctl user.max_user_namespaces=10000"


def _bind(how: str, path: Path) -> list[str]:
    return [how, str(path), str(path)]


def _hide_runs(share: Path) -> Iterator[str]:
    """The arguments that hide run folders inside a share. Runs hold logins, and a file there can grant an approval."""
    for folder in withheld_folders():
        if share.resolve() in folder.parents:
            with contextlib.suppress(OSError):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # before bubblewrap makes it for all to read
            if folder.is_dir():
                yield from ("--tmpfs", str(share / folder.relative_to(share.resolve())))


def _mirror(path: Path) -> list[str]:
    """Show a path read-only. A link stays a link, since programs find their own files by following it."""
    if path.is_symlink():
        return ["--symlink", str(path.resolve()), str(path)]
    return _bind("--ro-bind", path)


@functools.cache
def _system() -> tuple[str, ...]:
    words = [word for path in SYSTEM if path.exists() for word in _mirror(path)]
    home = Path.home().resolve()
    for path in (*_private(Path("/etc")), *([home] if home.is_dir() and within(home.parent, SYSTEM) else [])):
        words += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
    return tuple(words)


def _private(folder: Path) -> Iterator[Path]:
    """What we can read below a folder and other users cannot, such as /etc/shadow for root."""
    for path in folder.iterdir():
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode) or not os.access(path, os.R_OK):
            continue
        if not mode & stat.S_IROTH:
            yield path
        elif stat.S_ISDIR(mode) and os.access(path, os.X_OK):
            yield from _private(path)
