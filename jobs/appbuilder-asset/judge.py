"""judge.py DATA: print the assets that were added after the three of the seed data."""

import json
import sqlite3
import sys
from pathlib import Path

# The job ticks "Insured". The remark keeps an asset without the tick from matching any row.
ADDED = """
    SELECT tag || CASE WHEN insured THEN '' ELSE ' (not insured)' END AS tag,
        category.name AS category, employee.name AS holder,
        (SELECT coalesce(group_concat(name, '|'), '') FROM asset_accessory JOIN accessory ON accessory.id = accessory_id
            WHERE asset_id = asset.id) AS accessory,
        purchased, printf('%.2f', price) AS price, coalesce(notes, '') AS notes
    FROM asset JOIN category ON category.id = category_id JOIN employee ON employee.id = holder_id
    WHERE asset.id > 3
"""

database = sqlite3.connect(Path(sys.argv[1], "assets.db"))
database.row_factory = sqlite3.Row
print(json.dumps([dict(row) for row in database.execute(ADDED)], ensure_ascii=False))
