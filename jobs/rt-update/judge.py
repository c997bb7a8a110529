"""Prints the tickets that someone has changed since the seed data. Usage: judge.py DATA"""

import html
import json
import re
import sqlite3
import sys
from pathlib import Path

# RT writes a transaction for each change to a ticket.
CHANGED = """
    SELECT t.id, t.Subject, t.Status, u.Name, t.TimeWorked FROM Tickets t JOIN Users u ON u.id = t.Owner
    WHERE t.id IN (
        SELECT ObjectId FROM Transactions
        WHERE ObjectType = 'RT::Ticket' AND id NOT IN (SELECT id FROM seed.Transactions)
    )
"""
COMMENTS = """
    SELECT a.Content FROM Transactions x JOIN Attachments a ON a.TransactionId = x.id
    WHERE x.ObjectType = 'RT::Ticket' AND x.ObjectId = ? AND x.Type = 'Comment'
"""
db = sqlite3.connect(Path(sys.argv[1], "rt.db"))
db.execute("ATTACH ? AS seed", [str(Path(sys.argv[1], "seed.db"))])


def plain(markup):
    """The text of a message that the editor saved as HTML."""
    return html.unescape(re.sub(r"</?(p|br)\b[^>]*>", "", markup)).replace("\xa0", " ").strip()


tickets = [
    {
        "work_order": subject,
        "comment": " + ".join(plain(text) for (text,) in db.execute(COMMENTS, [number]) if text),
        "status": status,
        "owner": owner,
        "minutes": str(minutes or ""),
    }
    for number, subject, status, owner, minutes in db.execute(CHANGED)
]
print(json.dumps(tickets))
