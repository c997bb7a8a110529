"""A stock Django admin with one model, in its own process on loopback."""

import contextlib
import sqlite3
import subprocess
import sys
from pathlib import Path

from handrail_sandbox.environment import child_environment

USER, PASSWORD = "clerk", "ledger-pass-1"
SUPPLIERS = ("Acme Ltd", "Hélios SARL", "Müller GmbH", "Northwind")


class DjangoAdmin:
    """`with DjangoAdmin(folder) as admin:` starts one with an empty database in that folder."""

    def __init__(self, folder):
        self.database = Path(folder) / "admin.sqlite3"

    def __enter__(self):
        # The server stops when its standard input closes, so it cannot outlive a test process that was killed.
        self.process = subprocess.Popen(
            [sys.executable, "-m", "support.django_admin.server", self.database],
            cwd=Path(__file__).parents[2],
            env=child_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.url = f"http://127.0.0.1:{int(self.process.stdout.readline())}/admin/"
        self.list_url = self.url + "books/invoice/"
        self.add_url = self.list_url + "add/"
        return self

    def __exit__(self, *error):
        self.process.communicate()

    def invoices(self):
        """The saved rows, oldest first, as SQLite holds them."""
        with contextlib.closing(sqlite3.connect(self.database)) as database:
            database.row_factory = sqlite3.Row
            query = "SELECT number, supplier, amount, due, notes, paid FROM books_invoice ORDER BY id"
            return [dict(row) for row in database.execute(query)]
