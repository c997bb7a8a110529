"""judge.py DATA: print the customer accounts that differ from the seed data."""

import json
import sys
from pathlib import Path

seed, customers = (json.loads(Path(sys.argv[1], name).read_text()) for name in ("seed.json", "customers.json"))
records = [
    {
        # The job ticks the review and puts nobody on hold. The remark keeps any other record from matching a row.
        "account": one["number"] + ("" if one["reviewed"] and not one["hold"] else " (not reviewed, or on hold)"),
        **{field: str(one[field]) for field in ("manager", "terms", "limit", "delivery", "note")},
    }
    for one in customers
    if one not in seed
]
print(json.dumps(records, ensure_ascii=False))
