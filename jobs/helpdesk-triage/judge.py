"""Print the tickets that differ from the seed data. The comments of several follow-ups are joined by ' | '."""

import json
import sqlite3
import sys

STATUSES = {1: "Open", 2: "Reopened", 3: "Resolved", 4: "Closed", 5: "Duplicate"}
PRIORITIES = {1: "1. Critical", 2: "2. High", 3: "3. Normal", 4: "4. Low", 5: "5. Very Low"}
QUERY = """
SELECT title, (SELECT group_concat(coalesce(comment, ''), ' | ') FROM helpdesk_followup WHERE ticket_id = t.id),
  status, (SELECT username FROM auth_user WHERE id = assigned_to_id), priority
FROM helpdesk_ticket t
"""


def tickets(file):
    return sqlite3.connect(f"{sys.argv[1]}/{file}").execute(QUERY).fetchall()


seed = tickets("seed.db")
changed = [
    {
        "rma": rma,
        "comment": comment or "",
        "status": STATUSES[status],
        "owner": owner or "",
        "priority": PRIORITIES[priority],
    }
    for rma, comment, status, owner, priority in tickets("helpdesk.db")
    if (rma, comment, status, owner, priority) not in seed
]
print(json.dumps(changed))
