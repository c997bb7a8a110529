"""Finding the program that the user named, and the files outside the system that it is made of."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from handrail_sandbox.environment import child_environment
from handrail_sandbox.errors import DriverError, UsageError

WHERE_IS_PYTHON = "import json, sys; print(json.dumps([sys.executable, sys.prefix, sys.base_prefix]))"


@dataclass(frozen=True, slots=True)
class Program:
    """An executable, and what it needs to start in confinement."""

    path: Path
    installation: tuple[Path, ...] = ()
    """The files and folders that it cannot start without."""
    search_path: tuple[Path, ...] = ()
    """Folders that must be on its PATH."""


def split_command(command: str) -> list[str]:
    """The words of a command, split as a shell would. Raises `UsageError` if it is empty or badly quoted."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"The command {command!r} cannot be split into words: {error}. Check its quotes.") from None
    if not words or "\0" in command:
        raise UsageError(f"{command!r} is not a command. Name a program, such as: --app mousepad")
    return words


def find_program(name: str) -> Path:
    """The full path of a program. Raises `DriverError` if it is missing or not executable."""
    if found := shutil.which(Path(name).expanduser() if name.startswith("~/") else name):
        return Path(found).absolute()
    if Path(name).is_file() and os.sep in name:
        raise DriverError(f"{name} is not executable. Run `chmod +x` on it, or put its interpreter before it.")
    if re.match(r"\w+=", name):
        raise DriverError(f"{name!r} is not a program. To set a variable, put `env` before it.")
    raise DriverError(f"The program {name!r} was not found. Install it, or give its full path.")


def is_python(path: Path) -> bool:
    """Whether the file's name is that of a Python interpreter."""
    return bool(re.fullmatch(r"(python|pypy)[\d.]*", path.name))


def within(path: Path, folders: Iterable[Path]) -> bool:
    """Whether a path is one of the folders, or inside one."""
    return any(path.is_relative_to(folder) for folder in folders)


def inspect_program(path: Path, shares: Sequence[Path]) -> Program:
    """What a program needs to start, found through version managers, virtual environments and `#!` lines.

    Args:
        path: The program.
        shares: The shared folders. Nothing in them is run to find out.
    """
    if is_python(path) and path.parent != Path("/usr/bin"):
        # The confined application can rewrite what is shared, so nothing of that may run out here.
        if any(within(link.parent.resolve(), shares) for link in _links(path)):
            parts, base = _links(path), _base_python(path)
            if base and is_python(base) and not within(base, shares):
                parts += _ask_python(base).installation
            return Program(path, parts, (path.parent,))
        return _ask_python(path)
    own = [*_links(path), *(folder for folder in path.resolve().parents if (folder / "conda-meta").is_dir())]
    if not (name := _interpreter(path)) or not (found := shutil.which(name)):
        return Program(path, tuple(own))
    interpreter = Path(found).absolute()
    behind = (
        inspect_program(interpreter, shares) if is_python(interpreter) else Program(interpreter, _links(interpreter))
    )
    return Program(path, (*own, *behind.installation), behind.search_path)


def _base_python(path: Path) -> Path | None:
    """The interpreter that a virtual environment was made from."""
    if path.is_symlink():
        return path.resolve()
    settings = path.parent.parent / "pyvenv.cfg"
    found = re.search(r"^executable = (.+)", settings.read_text(errors="replace"), re.M) if settings.is_file() else None
    return Path(found[1]).resolve() if found and shutil.which(found[1]) else None


def _ask_python(path: Path) -> Program:
    try:
        asked = [str(path), "-I", "-c", WHERE_IS_PYTHON]
        answer = subprocess.run(asked, capture_output=True, check=True, timeout=20, env=child_environment())
        real, *prefixes = map(Path, json.loads(answer.stdout))
    except (OSError, ValueError, subprocess.SubprocessError):
        return Program(path, _links(path))  # starting it will show what is wrong
    # Not the whole prefix: that may be a project's folder or ~/.local.
    parts = [prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    whole = [prefix for prefix in prefixes if (prefix / "conda-meta").is_dir()]
    return Program(real, (*whole, *filter(Path.exists, parts), *_links(real)), (real.parent,))


def _links(path: Path) -> tuple[Path, ...]:
    """A path and each link on the way to the file."""
    if not path.is_symlink():
        return (path,)
    return (path, *_links(Path(os.path.normpath(path.parent.resolve() / path.readlink()))))


def _interpreter(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            line = re.match(rb"#!\s*(?:\S*/env\s+(?:-S\s+)?)?(\S+)", file.readline(512))
    except OSError:
        return None
    return os.fsdecode(line[1]) if line else None
