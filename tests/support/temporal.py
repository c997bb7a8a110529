"""A real Temporal server on loopback, which keeps its state across a restart."""

import shutil
import socket
import subprocess
from pathlib import Path

from support.command import until

PROGRAM = shutil.which("temporal") or Path(__file__).parents[2] / ".cache/temporal/bin/temporal"


class Temporal:
    def __init__(self, folder):
        self.database = Path(folder) / "temporal.db"
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"

    def __enter__(self):
        flags = ["--headless", "--ip", "127.0.0.1", "--port", str(self.port), "--db-filename", self.database]
        self.process = subprocess.Popen(
            [PROGRAM, "server", "start-dev", *flags, "--log-level", "never"], stdout=subprocess.DEVNULL
        )
        until(lambda: self.command("operator", "namespace", "describe", "-n", "default").returncode == 0)
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def command(self, *words):
        return subprocess.run([PROGRAM, *words, "--address", self.address], capture_output=True, text=True)
