"""A private desktop: a display, a throwaway home, and the programs that run there."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from handrail_sandbox.children import ChildProcess, Command
from handrail_sandbox.confinement import USER, Confinement, check_confinement
from handrail_sandbox.display import Display, private_display
from handrail_sandbox.environment import child_environment
from handrail_sandbox.home import create_home
from handrail_sandbox.programs import find_program, inspect_program, is_python, within
from handrail_sandbox.tools import SYSTEM_PATH, require

# What would lead an unconfined program back to the user's own session.
USER_SESSION = ("XDG_", "WAYLAND_", "DBUS_", "SESSION_MANAGER", "LC_", "XMODIFIERS", "GTK_IM_", "QT_IM_", "HANDRAIL_")
TOOLKITS = {
    "LANG": "C.UTF-8",
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    "GDK_BACKEND": "x11",
    "GSETTINGS_BACKEND": "keyfile",
    "NO_AT_BRIDGE": "1",
    "QT_QPA_PLATFORM": "xcb",
}


@dataclass(frozen=True, slots=True)
class ConfinementPolicy:
    """What the programs of a desktop may reach."""

    confine: bool = True
    shares: tuple[Path, ...] = ()
    network: bool = False


class DesktopSession:
    """A private display and home folder, and the programs that run there until `stack` closes."""

    def __init__(self, display: Display, folder: Path, policy: ConfinementPolicy, stack: contextlib.ExitStack) -> None:
        self.display = display
        self.policy = policy
        self._folder, self._stack = folder, stack
        self.home = folder / "home"
        create_home(self.home, (*policy.shares, self.home)[0])
        shares = tuple(sorted({*policy.shares, *map(Path.resolve, policy.shares)}))  # a link and where it leads
        self._confinement = Confinement(display, self.home, shares, policy.network) if policy.confine else None

    def start_window_manager(self) -> ChildProcess:
        """Run Openbox on this desktop."""
        # Openbox would read the whole table of compose sequences again at each change of the keymap.
        return self.start("The window manager", [require("openbox"), "--sm-disable"], XCOMPOSEFILE=os.devnull)

    def start(self, name: str, words: Sequence[str], **environment: str) -> ChildProcess:
        """Run a program on this desktop until the desktop closes.

        Args:
            name: What error messages call it.
            words: The program and its arguments.
            **environment: More variables for it.

        Raises:
            DriverError: The program was not found.
        """
        path = find_program(words[0])
        environment |= {"HOME": str(self.home), "XDG_RUNTIME_DIR": str(self.home / ".run")}
        environment |= TOOLKITS | self.display.environment
        if confinement := self._confinement:
            program = inspect_program(path, confinement.shares)
            others = [inspect_program(Path(word), confinement.shares) for word in words[1:] if _names_python(word)]
            installation = [part for each in (program, *others) for part in each.installation]
            search_path = ":".join([*map(str, program.search_path), SYSTEM_PATH])
            shell = shutil.which("bash", path=SYSTEM_PATH) or "/bin/sh"
            environment |= {"PATH": search_path, "USER": USER, "LOGNAME": USER, "SHELL": shell}
            # File dialogs open here, so it had better be a place where files are kept.
            directory = Path.cwd() if within(Path.cwd(), confinement.shares) else (*self.policy.shares, self.home)[0]
            arguments = confinement.wrap([str(program.path), *words[1:]], directory, installation)
            command = Command(arguments, environment, blocks_abstract_sockets=confinement.network)
        else:
            ours = {key: value for key, value in child_environment().items() if not key.startswith(USER_SESSION)}
            command = Command([str(path), *words[1:]], ours | environment | {"TMPDIR": str(self.home / ".tmp")})
        child = ChildProcess(name, command, self._folder)
        self._stack.callback(child.stop)
        return child

    def hidden(self, words: Sequence[str]) -> list[str]:
        """The words of a command that name files which the confined program will not find."""
        if not self._confinement:
            return []
        paths = {word: Path(word.removeprefix("file://")) for word in words if word and not _names_python(word)}
        # A file that is yet to be made counts too: saved under /tmp, it would be thrown away.
        real = {word: path for word, path in paths.items() if _exists(path.parent if path.is_absolute() else path)}
        return [word for word, path in real.items() if not self._confinement.shows(path.absolute())]


@contextlib.contextmanager
def throwaway_folder() -> Iterator[Path]:
    """Yield a temporary folder that only our user can read."""
    with tempfile.TemporaryDirectory(prefix="handrail-", ignore_cleanup_errors=True) as name:
        yield Path(name)


@contextlib.contextmanager
def private_session(size: tuple[int, int], policy: ConfinementPolicy) -> Iterator[DesktopSession]:
    """Run a private desktop of this size for the length of the block.

    Raises:
        DriverError: The display did not start, or the policy needs confinement and the system has none.
    """
    if policy.confine:
        check_confinement()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(throwaway_folder())
        # A confined program's shared memory has numbers of its own, which to the server would mean other programs'.
        display = stack.enter_context(private_display(folder, size, shared_memory=not policy.confine))
        yield DesktopSession(display, folder, policy, stack)


def _names_python(word: str) -> bool:
    """Whether a word of a command is the path of a Python, as in `xterm -e /home/me/venv/bin/python`."""
    return word.startswith("/") and is_python(Path(word)) and bool(shutil.which(word))


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # a word too long to be a path
        return False
