"""Prints the suppliers that differ from the seed data. Usage: judge.py DATA"""

import json
import sys
from pathlib import Path

seed, now = (json.loads(Path(sys.argv[1], name).read_text()) for name in ("seed.json", "suppliers.json"))
changed = [
    {
        "supplier": number,
        "terms": one["terms"],
        "buyer": one["buyer"],
        "category": " + ".join(one["categories"]),
        "valid_until": ".".join(reversed(one["validUntil"].split("-"))),
        "lead_time": str(one["leadTime"]),
        "remark": one["remark"],
    }
    for number, one in now.items()
    if one != seed[number]
]
print(json.dumps(changed))
