"""Prints every enrolment, in the terms of rows.csv. Usage: judge.py DATA"""

import json
import sys
from datetime import date
from pathlib import Path

records = [
    {
        "salarie": one["employee"],
        "formation": one["course"],
        "debut": date.fromisoformat(one["day"]).strftime("%d/%m/%Y"),
        "heures": str(one["hours"]),
        "modalite": one["mode"],
        # The task always turns the switch on. If it is off, the record must match no row.
        "objectif": one["note"] if one["notify"] else f"(manager not notified) {one['note']}",
    }
    for one in json.loads(Path(sys.argv[1], "enrolments.json").read_text())
]
print(json.dumps(records))
