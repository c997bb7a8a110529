"""What child processes do not get: the API key, the user's secrets and, if they are confined, the runs."""

import os
from pathlib import Path

_withheld = {"MODEL_API_KEY"}
_withheld_folders: set[Path] = set()


def withhold(name: str) -> None:
    """Keep an environment variable from every child process started from now on."""
    _withheld.add(name)


def child_environment() -> dict[str, str]:
    """Our environment without the API key and the withheld variables."""
    return {name: value for name, value in os.environ.items() if name not in _withheld}


def default_runs_dir() -> Path:
    """The folder for runs when the user names none."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "handrail" / "runs"


def withhold_folder(folder: Path) -> None:
    """Keep a folder from every confined program started from now on, even if one around it is shared."""
    _withheld_folders.add(folder)


def withheld_folders() -> set[Path]:
    """The folders that no confined program may see."""
    return {folder.resolve() for folder in (default_runs_dir(), *_withheld_folders)}
