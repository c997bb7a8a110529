"""judge.py DATA: print the tickets that differ from the seed data."""

import json
import sqlite3
import sys
from pathlib import Path

# Trac notes each save as a comment, even an empty one. A ticket that was saved twice shows both, joined by "|".
TICKETS = """
    SELECT summary AS "order", priority, coalesce(milestone, '') AS milestone, owner,
        (SELECT group_concat(newvalue, '|') FROM ticket_change WHERE ticket = id AND field = 'comment') AS comment
    FROM ticket
"""


def tickets(name):
    database = sqlite3.connect(Path(sys.argv[1], name))
    database.row_factory = sqlite3.Row
    return [dict(row) for row in database.execute(TICKETS)]


seed = tickets("seed.db")
print(json.dumps([ticket for ticket in tickets("desk/db/trac.db") if ticket not in seed], ensure_ascii=False))
