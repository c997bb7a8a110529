"""Usage: judge.py DATA. Prints the contracts that differ from the seed data."""

import json
import sqlite3
import sys
from pathlib import Path

CONTRACTS = """
    SELECT c.id, number, supplier, m.name, ends_on, monthly_fee, auto_renew, remarks
    FROM contract c LEFT JOIN manager m ON m.id = manager_id
"""
SITES = "SELECT name FROM coverage JOIN site ON site.id = site_id WHERE contract_id = ? ORDER BY name"


def contracts(file):
    db, found = sqlite3.connect(Path(sys.argv[1], file)), {}
    for key, number, supplier, manager, ends_on, fee, renew, remarks in db.execute(CONTRACTS).fetchall():
        found[key, number, supplier] = {
            "contract": number,
            "manager": manager or "",
            "sites": ", ".join(name for (name,) in db.execute(SITES, [key])),
            "ends_on": ends_on,
            "fee": str(fee),
            "auto_renew": "yes" if renew else "no",
            "remarks": remarks or "",
        }
    return found


seed, now = contracts("contracts-seed.db"), contracts("contracts.db")
changed = [one for key, one in now.items() if one != seed.get(key)]
changed += [{"contract": f"{key[1]} (deleted or renamed)"} for key in seed if key not in now]
print(json.dumps(changed, ensure_ascii=False))
