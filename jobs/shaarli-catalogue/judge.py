"""Usage: judge.py DATA. Prints the bookmarks that differ from the seed data."""

import base64
import json
import sys
import zlib
from pathlib import Path


def unserialize(raw, at=0):
    """Reads one value in PHP's serialize() format, and returns it with the position after it."""
    kind = chr(raw[at])
    if kind == "N":
        return None, at + 2
    if kind in "bidrR":
        end = raw.index(b";", at)
        return float(raw[at + 2 : end]), end + 1
    colon = raw.index(b":", at + 2)
    size = int(raw[at + 2 : colon])
    if kind == "s":
        return raw[colon + 2 : colon + 2 + size].decode(), colon + size + 4
    if kind == "O":  # Skip the class name; the properties follow as an array's items do.
        at = colon + size + 4
        colon = raw.index(b":", at)
        size = int(raw[at:colon])
    at, items = colon + 2, {}
    for _ in range(size):
        key, at = unserialize(raw, at)
        items[str(key).split("\0")[-1]], at = unserialize(raw, at)
    return items, at + 1


def bookmarks(path):
    shelf, _ = unserialize(zlib.decompress(base64.b64decode(path.read_text().split()[2]), -15))
    return {one["id"]: one for one in shelf["bookmarks"].values()}


def record(bookmark, seeded):
    # A change of title or address, or a new bookmark, gives a reference that no row has.
    intact = all(bookmark[field] == seeded.get(field) for field in ("title", "url"))
    return {
        "reference": bookmark["title"].split()[0] if intact else f"{bookmark['title']} ({bookmark['url']})",
        "summary": bookmark["description"] or "",
        "tags": " ".join(bookmark["tags"].values()),
        "private": "yes" if bookmark["private"] else "no",
    }


site = Path(sys.argv[1], "shaarli")
seed, now = bookmarks(site / "seed-datastore.php"), bookmarks(site / "data/datastore.php")
before = {key: record(one, one) for key, one in seed.items()}
after = {key: record(one, seed.get(key, {})) for key, one in now.items()}
changed = [one for key, one in after.items() if one != before.get(key)]
changed += [{"reference": f"{one['reference']} (deleted)"} for key, one in before.items() if key not in after]
print(json.dumps(changed, ensure_ascii=False))
