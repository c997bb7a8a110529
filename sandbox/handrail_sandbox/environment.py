"""The environment that child processes get: ours, less the API key and the user's secrets."""

import os

_withheld = {"MODEL_API_KEY"}


def withhold(name: str) -> None:
    """Keep an environment variable from every child process started from now on."""
    _withheld.add(name)


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _withheld}
