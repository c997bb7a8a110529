"""judge.py DATA: prints the devices that differ from the seed data."""

import json
import sys
from pathlib import Path

seed, now = (json.loads(Path(sys.argv[1], name).read_text()) for name in ("seed.json", "records.json"))
changed = [
    {name: asset[name] for name in ("tag", "employee", "site", "condition", "note")}
    | {"insured": "yes" if asset["insured"] else "no"}
    for asset in now
    if asset not in seed
]
print(json.dumps(changed))
