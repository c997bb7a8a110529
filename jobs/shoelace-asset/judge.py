"""Usage: judge.py DATA. Prints the assets that differ from the seed data."""

import json
import sys
from pathlib import Path

DEPARTMENTS = {
    "acc": "Accounts",
    "pay": "Accounts Payable",
    "com": "Communications",
    "hse": "Health & Safety",
    "log": "Logistics",
    "zrh": "Zürich Office",
}
seed, now = (json.loads(Path(sys.argv[1], name).read_text()) for name in ("assets-seed.json", "assets.json"))
changed = [
    {
        "asset": tag,
        "holder": one["holder"],
        "department": DEPARTMENTS.get(one["department"], ""),
        "accessories": ", ".join(sorted(one["accessories"])),
        "condition": one["condition"],
        "offsite": "yes" if one["offsite"] else "no",
        "note": one["note"],
    }
    for tag, one in now.items()
    if one != seed[tag]
]
print(json.dumps(changed, ensure_ascii=False))
