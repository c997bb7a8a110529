"""Peers are measured from environments of their own under .cache/, so that none becomes a dependency."""

import os
import re
import subprocess
import sys
from pathlib import Path

CACHE = Path(__file__).resolve().parent.parent / ".cache" / "peers"


def peer_python(*requirements: str, python: str = sys.executable) -> Path:
    """The interpreter of an environment that holds these requirements, made from `python` on first use."""
    folder = CACHE / re.sub(r"[^\w.]+", "-", requirements[0])
    interpreter, receipt = folder / "bin" / "python", folder / "installed.txt"
    if not receipt.exists() or receipt.read_text().splitlines() != list(requirements):
        print(f"Installing {' '.join(requirements)} in {folder}", file=sys.stderr)
        subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([interpreter, "-m", "pip", "install", "--quiet", *requirements], check=True, stdout=sys.stderr)
        receipt.write_text("\n".join(requirements))
    return interpreter


def peer_environment() -> dict[str, str]:
    """Our environment with no API key, and with the peers' telemetry off."""
    kept = {name: value for name, value in os.environ.items() if name != "MODEL_API_KEY"}
    return kept | {"DO_NOT_TRACK": "1", "ANONYMIZED_TELEMETRY": "false"}
