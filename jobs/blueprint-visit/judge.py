"""judge.py DATA: prints the visits that were added, each with its areas in alphabetical order."""

import json
import sys
from pathlib import Path

seed, now = (json.loads(Path(sys.argv[1], name).read_text()) for name in ("seed.json", "records.json"))
added = [
    visit | {"areas": ", ".join(sorted(visit["areas"])), "parking": "yes" if visit["parking"] else "no"}
    for visit in now
    if visit not in seed
]
print(json.dumps(added))
