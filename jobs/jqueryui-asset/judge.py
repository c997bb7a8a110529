"""Print the assets that differ from the seed data."""

import json
import sys
from pathlib import Path

FIELDS = ["tag", "holder", "location", "due", "condition", "purpose", "note"]

seed, now = (json.loads(Path(sys.argv[1], file).read_text()) for file in ["seed.json", "assets.json"])
print(json.dumps([{name: asset[name] for name in FIELDS} for tag, asset in now.items() if asset != seed[tag]]))
