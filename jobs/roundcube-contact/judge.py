"""judge.py DATA: prints the contacts that are new or changed since the start, read from their vCards."""

import json
import re
import sqlite3
import sys

# The form's name for a phone type, where the vCard has another.
PHONE_TYPES = {"cell": "Mobile", "workfax": "Work Fax", "homefax": "Home Fax", "home2": "Home 2", "work2": "Work 2"}


def plain(value):
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], value)


def contact(first, last, card):
    record = dict.fromkeys(["company", "email", "phone", "phone_type", "note"], "")
    for line in re.sub(r"\r?\n[ \t]", "", card).splitlines():
        head, _, value = line.partition(":")
        field = head.split(";")[0]
        kind = "".join(re.findall(r"(?:type=|,)(\w+)", head.lower())).replace("internet", "")
        if field == "ORG":
            record["company"] += plain(value)
        elif field == "NOTE":
            record["note"] += plain(value)
        elif field == "EMAIL":
            # The task asks for a work address, so any other kind must not match its row.
            record["email"] += plain(value) + ("" if kind == "work" else f" ({kind})")
        elif field == "TEL":
            record["phone"] += plain(value)
            record["phone_type"] += PHONE_TYPES.get(kind, kind.title())
    return {"first": first, "last": last, **record}


db = sqlite3.connect(f"{sys.argv[1]}/roundcube.db")
changed = db.execute(
    "SELECT firstname, surname, vcard FROM (SELECT * FROM contacts EXCEPT SELECT * FROM seed_contacts)"
)
print(json.dumps([contact(*row) for row in changed], ensure_ascii=False))
