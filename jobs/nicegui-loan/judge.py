"""Prints the devices that differ from the seed data. Usage: judge.py DATA"""

import json
import sys
from pathlib import Path

seed, now = (json.loads(Path(sys.argv[1], name).read_text()) for name in ("seed.json", "devices.json"))
changed = [
    {name: device[name] or "" for name in ("tag", "holder", "site", "due", "condition", "note")}
    | {"deposit": f"{device['deposit']:.2f}"}
    for tag, device in now.items()
    if device != seed[tag]
]
print(json.dumps(changed))
