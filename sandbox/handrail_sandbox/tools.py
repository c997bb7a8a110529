"""The system programs that a desktop needs, and the Debian package of each."""

import shutil

from handrail_sandbox.errors import DriverError

PACKAGES = {
    "Xvfb": "xvfb",
    "openbox": "openbox",
    "bwrap": "bubblewrap",
    "x11vnc": "x11vnc",
    "websockify": "novnc",
}
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def install_command(*packages: str) -> str:
    """The shell command that installs these Debian packages."""
    return f"sudo apt-get install {' '.join(packages)}"


def require(tool: str) -> str:
    """The path of a tool. Raises `DriverError`, with the command that installs it, if it is missing."""
    if path := shutil.which(tool):
        return path
    raise DriverError(f"{tool} is not installed. Install it with: {install_command(PACKAGES[tool])}")
