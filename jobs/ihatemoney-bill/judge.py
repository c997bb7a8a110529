"""Print every bill but the two seeded ones. Several beneficiaries are joined by commas."""

import json
import sqlite3
import sys

QUERY = """
SELECT b.date, b.what AS objet, printf('%.2f', b.amount) AS montant, payer.name AS payeur, b.external_link AS lien,
  (SELECT group_concat(p.name) FROM billowers o JOIN person p ON p.id = o.person_id WHERE o.bill_id = b.id) AS pour
FROM bill b JOIN person payer ON payer.id = b.payer_id WHERE b.id > 2
"""

database = sqlite3.connect(f"{sys.argv[1]}/money.db")
database.row_factory = sqlite3.Row
print(json.dumps([{name: cell or "" for name, cell in dict(row).items()} for row in database.execute(QUERY)]))
