"""judge.py DATA: print the mailboxes that differ from the seed data."""

import json
import sqlite3
import sys
from pathlib import Path

MEGABYTE = 1_024_000  # As PostfixAdmin counts it.

data = Path(sys.argv[1])
seed = {box["username"]: box for box in json.loads((data / "seed.json").read_text())}
database = sqlite3.connect(data / "mail.db")
database.row_factory = sqlite3.Row

records = []
for box in map(dict, database.execute("SELECT username, name, quota, email_other, active, password FROM mailbox")):
    before = seed.pop(box["username"], {})
    if box == before:
        continue
    # The job must leave these two alone. The remark keeps such a record from matching any row.
    intact = all(box[field] == before.get(field) for field in ("active", "password"))
    records.append(
        {
            "mailbox": box["username"] + ("" if intact else " (state or password changed)"),
            "name": box["name"],
            "quota": f"{box['quota'] / MEGABYTE:g}",
            "other_email": box["email_other"],
        }
    )
records += [{"mailbox": f"{address} (deleted)"} for address in seed]
print(json.dumps(records, ensure_ascii=False))
