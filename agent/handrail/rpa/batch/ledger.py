"""The ledger: one SQLite file that knows each row's state. A row is `unknown` on disk before its commit runs."""

import contextlib
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Self

import orjson

from handrail.rpa.rows.outcomes import Outcome, cut_off
from handrail.rpa.rows.rows import Row
from handrail.runs.journal import JOURNAL, is_live, prepare_runs_dir
from handrail_sandbox.errors import StorageError, UsageError

FORMAT = 2
LEDGER = "ledger.sqlite3"
ELSEWHERE = "temporal"
"""The start of the owner of a row that was handed to Temporal, and whose outcome has not been fetched."""
_SCHEMA = """
CREATE TABLE rows (
    key TEXT PRIMARY KEY,
    script TEXT NOT NULL,
    number INTEGER,  -- in the script's latest input
    status TEXT NOT NULL DEFAULT 'pending',
    owner TEXT NOT NULL DEFAULT '',  -- who last had the right to commit it
    retries INTEGER NOT NULL DEFAULT 0,  -- how often a person has resolved it as `retry`
    error TEXT NOT NULL DEFAULT '',
    extracted TEXT NOT NULL DEFAULT '{}',
    evidence TEXT NOT NULL DEFAULT '',
    changed REAL NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX latest_input ON rows (script, number);
"""
_REFUSALS = """
ALTER TABLE rows ADD COLUMN may_be_stored INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rows ADD COLUMN cells TEXT NOT NULL DEFAULT '';  -- a digest of each value that was last tried
ALTER TABLE rows ADD COLUMN job TEXT NOT NULL DEFAULT '';
ALTER TABLE rows ADD COLUMN key_column TEXT NOT NULL DEFAULT '';
"""
_MIGRATIONS = (_SCHEMA, _REFUSALS)
"""Each brings a ledger from the format of its place to the next. A new ledger has format 0."""
_MAY_CHANGE = "key = :key AND (status IN ('pending', 'failed') OR (status = 'unknown' AND owner = :asker))"
_ENTRY = "status, error, extracted, evidence, may_be_stored, owner, retries, changed, cells"


class Keying(NamedTuple):
    """What the keys of some rows come from."""

    job: str
    """The same for each recording of one job."""
    script: str
    column: str = ""


class Entered(NamedTuple):
    """A row that is in the application, or may be."""

    key: str
    number: int | None
    cells: str
    keying: Keying


class LedgerEntry(NamedTuple):
    outcome: Outcome
    owner: str
    retries: int
    changed: float
    cells: str = ""

    @property
    def is_elsewhere(self) -> bool:
        return self.outcome.status == "unknown" and self.owner.startswith(ELSEWHERE)


class Ledger:
    def __init__(self, runs_dir: Path, *, in_memory: bool = False) -> None:
        """Open the ledger. With `in_memory`, work on a copy of it, and leave the file as it is."""
        self._path = runs_dir / LEDGER
        self._rows: dict[str, Row] = {}
        """The rows that were enrolled, by their keys."""
        with self._storing():
            self._db = self._copy() if in_memory else self._connect()
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                self._db.close()
                raise UsageError(
                    f"{self._path} has format version {version}, and this Handrail reads up to {FORMAT}. "
                    "Upgrade Handrail."
                )
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
            if version < FORMAT:
                self._migrate()

    def _connect(self) -> sqlite3.Connection:
        prepare_runs_dir(self._path.parent)
        self._path.touch(0o600)
        return sqlite3.connect(self._path, timeout=60)

    def _copy(self) -> sqlite3.Connection:
        copy = sqlite3.connect(":memory:")
        if self._path.exists():
            with contextlib.closing(sqlite3.connect(self._path, timeout=60)) as stored:
                stored.backup(copy)
        return copy

    def _migrate(self) -> None:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            (version,) = self._db.execute("PRAGMA user_version").fetchone()  # Another process may have been first.
            for statement in re.sub("--.*", "", "".join(_MIGRATIONS[version:])).split(";"):
                self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {FORMAT}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._db.close()

    def enrol(self, keying: Keying, rows: Sequence[Row], *, retry_refused: bool = False) -> None:
        """Note the script's latest input. A refused row may run again if it was edited, unless it may be stored."""
        self._rows, script_id = {row.key: row for row in rows}, keying.script
        with self._storing(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            query = "SELECT key, number, cells, may_be_stored FROM rows WHERE script = ? AND status = 'refused'"
            refused = self._db.execute(query, (script_id,)).fetchall()
            self._db.execute("UPDATE rows SET number = NULL WHERE script = ? AND number NOT NULL", (script_id,))
            self._db.executemany(
                "INSERT INTO rows (key, number, job, script, key_column) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET (number, job, key_column) = (excluded.number, excluded.job, "
                "excluded.key_column)",
                sorted((row.key, row.number, *keying) for row in rows),
            )
            for key, number, cells, may_be_stored in refused:
                if key in self._rows and (retry_refused or (not may_be_stored and cells != self._rows[key].cells)):
                    self._db.execute("UPDATE rows SET status = 'pending', retries = retries + 1 WHERE key = ?", (key,))
                elif key not in self._rows and may_be_stored and number and not retry_refused:
                    self._pass_on_doubt(key, number, cells, rows)

    def _pass_on_doubt(self, key: str, number: int, cells: str, rows: Sequence[Row]) -> None:
        """With no --key, an edited row has a new key. It is the new row that is most like the one that has gone."""
        old = cells.split()

        def likeness(row: Row) -> tuple[int, bool]:
            return sum(map(str.__eq__, old, row.cells.split())), row.number == number

        for row in sorted(rows, key=likeness, reverse=True):
            same, is_in_its_place = likeness(row)
            is_edit = (is_in_its_place and 2 * same >= len(old) - 1) or (same >= 2 and same == len(old) - 1)
            query = (
                "UPDATE rows SET (status, error, may_be_stored, cells) = (SELECT status, error, 1, ? FROM rows WHERE "
                "key = ?) WHERE key = ? AND status = 'pending' AND changed = 0"
            )
            if is_edit and self._db.execute(query, (row.cells, key, row.key)).rowcount:
                return

    def entered(self, job: str) -> list[Entered]:
        """Return the rows that any script for this job has entered, or may have."""
        query = (
            "SELECT key, number, cells, script, key_column FROM rows WHERE job = ? AND status IN ('done', 'unknown')"
        )
        with self._storing():
            found = self._db.execute(query, (job,))
            return [Entered(key, number, cells, Keying(job, *rest)) for key, number, cells, *rest in found]

    def entry(self, key: str) -> LedgerEntry:
        with self._storing():
            found = self._db.execute(f"SELECT {_ENTRY} FROM rows WHERE key = ?", (key,)).fetchone()
        if not found:
            return LedgerEntry(Outcome("pending"), "", 0, 0)
        status, error, extracted, evidence, may_be_stored, *rest = found
        return LedgerEntry(Outcome(status, error, orjson.loads(extracted), evidence, bool(may_be_stored)), *rest)

    def grant(self, key: str, owner: str) -> bool:
        """Give one owner the right to commit a row. Until it says otherwise, the row is `unknown`."""
        return self.record(key, owner, cut_off(committed=True))

    def record(self, key: str, owner: str, outcome: Outcome, *, next_owner: str | None = None) -> bool:
        """False, with nothing changed, if the row is done or is another owner's."""
        values = {**vars(outcome), "extracted": orjson.dumps(outcome.extracted).decode(), "changed": time.time()}
        values["owner"] = owner if next_owner is None else next_owner
        values["cells"] = self._rows[key].cells if key in self._rows else ""
        changes = ", ".join(f"{name} = :{name}" for name in values)
        with self._storing(), self._db:
            return (
                self._db.execute(
                    f"UPDATE rows SET {changes} WHERE {_MAY_CHANGE}", values | {"key": key, "asker": owner}
                ).rowcount
                == 1
            )

    def resolve(self, script_id: str, row: str, verdict: Literal["done", "retry"]) -> None:
        """`row` is a key, or a number in the script's latest input."""
        column = "number" if row.isdecimal() and len(row) < 10 else "key"
        with self._storing(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            query = f"SELECT key, status, owner FROM rows WHERE script = ? AND {column} = ?"
            key, status, owner = self._db.execute(query, (script_id, row)).fetchone() or (None, None, "")
            if key is None:
                raise UsageError(f"{self._path} has no row {row} of this script. Check the row and --runs-dir.")
            if status not in ("unknown", "refused"):
                raise UsageError(f"Row {row} is {status}, and only an unknown row needs resolving. Rows count from 1.")
            if (self._path.parent / owner / JOURNAL).is_file() and is_live(self._path.parent / owner):
                raise UsageError(f"Row {row} belongs to run {owner}, which has not ended. Resolve it afterwards.")
            self._db.execute(
                "UPDATE rows SET status = ?, error = '', owner = '', retries = retries + ? WHERE key = ?",
                ("done" if verdict == "done" else "pending", verdict == "retry", key),
            )

    def reopen(self, key: str) -> None:
        """Let a done row run again."""
        with self._storing(), self._db:
            query = "UPDATE rows SET status = 'pending', retries = retries + 1 WHERE key = ? AND status = 'done'"
            self._db.execute(query, (key,))

    @contextlib.contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StorageError(
                f"Cannot use the ledger {self._path}: {error}. No further row was committed. "
                "Make room on the disk or restore the file, then run the same command again."
            ) from None
