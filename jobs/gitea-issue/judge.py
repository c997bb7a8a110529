"""Print every issue but the two seeded ones. Several labels or assignees are joined by commas."""

import json
import sqlite3
import sys

QUERY = """
SELECT i.name AS title, i.content AS details,
  (SELECT group_concat(l.name) FROM issue_label x JOIN label l ON l.id = x.label_id WHERE x.issue_id = i.id) AS label,
  (SELECT name FROM milestone WHERE id = i.milestone_id) AS milestone,
  (SELECT group_concat(u.name) FROM issue_assignees x JOIN user u ON u.id = x.assignee_id WHERE x.issue_id = i.id)
    AS assignee
FROM issue i WHERE i.id > 2
"""

database = sqlite3.connect(f"{sys.argv[1]}/gitea/gitea.db")
database.row_factory = sqlite3.Row
print(json.dumps([{name: cell or "" for name, cell in dict(row).items()} for row in database.execute(QUERY)]))
