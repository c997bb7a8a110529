"""judge.py DATA: prints the identities that are new or changed since the start."""

import html
import json
import re
import sqlite3
import sys

# Saving touches `changed` even when nothing else differs, so that column is left out.
COLUMNS = 'email, name, "reply-to", signature, organization, bcc, standard, del, identity_id'


def identity(email, name, reply_to, signature, *others):
    text = html.unescape(re.sub(r"<[^>]*>", "", signature)).replace("\xa0", " ").strip()
    if others not in untouched:
        email += " (another field changed)"
    return {"address": email, "name": name, "reply_to": reply_to, "signature": text}


db = sqlite3.connect(f"{sys.argv[1]}/roundcube.db")
seed = db.execute(f"SELECT {COLUMNS} FROM seed_identities").fetchall()
untouched = {row[4:] for row in seed}
changed = [row for row in db.execute(f"SELECT {COLUMNS} FROM identities") if row not in seed]
print(json.dumps([identity(*row) for row in changed], ensure_ascii=False))
