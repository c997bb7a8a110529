"""judge.py DATA: prints the shipments after the three seeded ones, with handling marks in alphabetical order."""

import json
import sqlite3
import sys
from pathlib import Path

SHIPMENTS = """
SELECT shipment.id, reference, name AS customer, service, pickup, CAST(pallets AS TEXT) AS pallets,
       COALESCE(instructions, '') AS instructions
FROM shipment LEFT JOIN customer ON customer.id = customer_id WHERE shipment.id > 3
"""
MARKS = "SELECT name FROM shipment_handling JOIN handling ON id = handling_id WHERE shipment_id = ? ORDER BY name"

db = sqlite3.connect(Path(sys.argv[1], "dispatch.db"))
db.row_factory = sqlite3.Row
shipments = [dict(row) for row in db.execute(SHIPMENTS)]
for shipment in shipments:
    shipment["handling"] = "; ".join(mark["name"] for mark in db.execute(MARKS, [shipment.pop("id")]))
print(json.dumps(shipments))
