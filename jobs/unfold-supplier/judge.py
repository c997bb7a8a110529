"""judge.py DATA: prints the suppliers that differ from the seed data."""

import json
import sqlite3
import sys
from pathlib import Path

TERMS = {"pre": "Vorkasse", "n14": "14 Tage netto", "n30": "30 Tage netto", "n60": "60 Tage netto"}
CHANGED = """
SELECT number, buyer.name AS buyer, IIF(approved, 'yes', 'no') AS approved, terms,
       CAST(discount AS TEXT) AS discount, remark
FROM (SELECT * FROM main.einkauf_supplier EXCEPT SELECT * FROM seed.einkauf_supplier)
JOIN main.einkauf_buyer AS buyer ON buyer.id = buyer_id
"""

db = sqlite3.connect(Path(sys.argv[1], "einkauf.db"))
db.row_factory = sqlite3.Row
db.execute("ATTACH ? AS seed", [str(Path(sys.argv[1], "seed.db"))])
print(json.dumps([dict(row, terms=TERMS[row["terms"]]) for row in db.execute(CHANGED)]))
