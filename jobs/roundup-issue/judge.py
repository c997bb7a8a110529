"""Usage: judge.py DATA. Prints every issue; the tracker starts with none."""

import json
import sqlite3
import sys
from pathlib import Path

store = Path(sys.argv[1], "tracker/db")
db = sqlite3.connect(store / "db")
ISSUES = """
    SELECT i.id, i._title, p._name, u._username FROM _issue i
    LEFT JOIN _priority p ON p.id = i._priority LEFT JOIN _user u ON u.id = i._assignedto
"""
KEYWORDS = "SELECT k._name FROM issue_keyword JOIN _keyword k ON k.id = linkid WHERE nodeid = ? ORDER BY 1"
MESSAGES = "SELECT linkid FROM issue_messages WHERE nodeid = ?"

records = []
for issue, title, priority, assignee in db.execute(ISSUES).fetchall():
    # Roundup keeps the text of each message in a file of its own.
    notes = [(store / f"files/msg/0/msg{one}").read_text("utf-8") for (one,) in db.execute(MESSAGES, [issue])]
    keywords = ",".join(name for (name,) in db.execute(KEYWORDS, [issue]))
    records.append(
        {
            "title": title or "",
            "priority": priority,
            "keywords": keywords,
            "assignee": assignee or "",
            "note": "\n".join(notes),
        }
    )
print(json.dumps(records, ensure_ascii=False))
