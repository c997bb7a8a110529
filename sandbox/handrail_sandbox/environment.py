"""What child processes do not get: the API keys, the user's secrets and, if they are confined, the runs."""

import os
from pathlib import Path

KEY_VARIABLES = (
    "HANDRAIL_API_KEY",
    "MODEL_API_KEY",
    "OPENAI_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "OPENROUTER_API_KEY",
)
"""The variables from which a model's key is read."""

_withheld: set[str] = set()
_withheld_folders: set[Path] = set()


def withhold(name: str) -> None:
    """Keep an environment variable from every child process started from now on."""
    _withheld.add(name)


def child_environment() -> dict[str, str]:
    """Our environment without the API keys and the withheld variables. An option's variable may be in any case."""
    return {
        name: value for name, value in os.environ.items() if name not in _withheld and name.upper() not in KEY_VARIABLES
    }


def default_runs_dir() -> Path:
    """The folder for runs when the user names none."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "handrail" / "runs"


def withhold_folder(folder: Path) -> None:
    """Keep a folder from every confined program started from now on, even if one around it is shared."""
    _withheld_folders.add(folder)


def withheld_folders() -> set[Path]:
    """The folders that no confined program may see."""
    return {folder.resolve() for folder in (default_runs_dir(), *_withheld_folders)}
