"""Usage: judge.py DATA. Prints every claim; the ledger starts empty."""

import json
import sys
from pathlib import Path

claims = [json.loads(line) for line in Path(sys.argv[1], "claims.jsonl").read_text().splitlines()]
for claim in claims:
    claim["projects"] = "; ".join(sorted(claim["projects"]))
    claim["billable"] = "yes" if claim["billable"] else "no"
print(json.dumps(claims, ensure_ascii=False))
