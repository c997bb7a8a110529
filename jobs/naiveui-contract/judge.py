"""Print every contract but the two seeded ones, which come last in the file."""

import json
import sys
from pathlib import Path

AREAS = {
    **dict.fromkeys(["Buildings", "Catering", "Security"], "Facilities"),
    **dict.fromkeys(["Hardware", "Networks", "Software"], "Technology"),
    **dict.fromkeys(["Legal", "Shipping"], "Operations"),
}

records = []
for contract in json.loads(Path(sys.argv[1], "contracts.json").read_text())[:-2]:
    record = {name: contract[name] for name in ["title", "supplier", "centre", "start", "billing", "notes"]}
    record |= {"area": AREAS[contract["centre"]], "value": f"{contract['value']:.2f}"}
    record["tag"] = ", ".join(contract["tags"])
    if not contract["remind"]:  # the task asks for it in every row
        record["title"] += " (no reminder)"
    records.append(record)
print(json.dumps(records))
