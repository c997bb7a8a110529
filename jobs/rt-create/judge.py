"""Prints the tickets that the seed data does not have. Usage: judge.py DATA"""

import html
import json
import re
import sqlite3
import sys
from pathlib import Path

PRIORITIES = {0: "Low", 50: "Medium", 100: "High"}
TICKETS = """
    SELECT t.id, q.Name, t.Subject, t.Priority FROM Tickets t JOIN Queues q ON q.id = t.Queue
    WHERE t.id NOT IN (SELECT id FROM seed.Tickets)
"""
REQUESTORS = """
    SELECT u.EmailAddress FROM Groups g JOIN GroupMembers m ON m.GroupId = g.id JOIN Users u ON u.id = m.MemberId
    WHERE g.Domain = 'RT::Ticket-Role' AND g.Name = 'Requestor' AND g.Instance = ?
"""
FIELD = """
    SELECT v.Content FROM ObjectCustomFieldValues v JOIN CustomFields f ON f.id = v.CustomField
    WHERE v.ObjectId = ? AND f.Name = ? AND NOT v.Disabled
"""
MESSAGE = """
    SELECT a.Content FROM Transactions x JOIN Attachments a ON a.TransactionId = x.id
    WHERE x.ObjectType = 'RT::Ticket' AND x.ObjectId = ? AND x.Type = 'Create'
"""
db = sqlite3.connect(Path(sys.argv[1], "rt.db"))
db.execute("ATTACH ? AS seed", [str(Path(sys.argv[1], "seed.db"))])


def joined(query, *values):
    return " + ".join(text for (text,) in db.execute(query, values) if text)


def plain(markup):
    """The text of a message that the editor saved as HTML."""
    return html.unescape(re.sub(r"</?(p|br)\b[^>]*>", "", markup)).replace("\xa0", " ").strip()


tickets = [
    {
        "queue": queue,
        "requestor": joined(REQUESTORS, number),
        "subject": subject,
        "priority": PRIORITIES.get(priority, str(priority)),
        "site": joined(FIELD, number, "Site"),
        "cost_centre": joined(FIELD, number, "Cost centre"),
        "description": plain(joined(MESSAGE, number)),
    }
    for number, queue, subject, priority in db.execute(TICKETS)
]
print(json.dumps(tickets))
