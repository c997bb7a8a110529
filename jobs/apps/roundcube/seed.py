"""seed.py DATA: makes Roundcube's database, with one account and its made-up identities and contacts."""

import sqlite3
import sys
from pathlib import Path

data = sys.argv[1]
DESKS = "office accounts accounts.eu billing careers events facilities legal presales press sales sales.north support"
PEOPLE = ["Ada Brenner", "Ilse Marwick", "Noor Tavali", "Piet Oakhurst"]

with sqlite3.connect(f"{data}/roundcube.db") as db:
    db.executescript(Path("/usr/share/roundcube/SQL/sqlite.initial.sql").read_text())
    db.execute(
        "INSERT INTO users (user_id, username, mail_host, language) VALUES (1, 'office@larkfield.example', ?, 'en_US')",
        [f"unix://{data}/imap.sock"],
    )
    for desk in DESKS.split():
        db.execute(
            "INSERT INTO identities (user_id, standard, name, organization, email, signature, html_signature)"
            " VALUES (1, ?, 'Larkfield', 'Larkfield Ltd', ?, '<p>Kind regards</p>', 1)",
            [desk == "office", f"{desk}@larkfield.example"],
        )
    for name in PEOPLE:
        first, last = name.split()
        email = f"{first.lower()}@partner.example"
        card = f"BEGIN:VCARD\r\nVERSION:3.0\r\nN:{last};{first};;;\r\nFN:{name}\r\nEMAIL;TYPE=WORK:{email}\r\nEND:VCARD"
        db.execute(
            "INSERT INTO contacts (user_id, name, firstname, surname, email, vcard, words)"
            " VALUES (1, ?, ?, ?, ?, ?, ?)",
            [name, first, last, email, card, f" {name.lower()} {email}"],
        )
    # The judges compare against this snapshot.
    db.execute("CREATE TABLE seed_identities AS SELECT * FROM identities")
    db.execute("CREATE TABLE seed_contacts AS SELECT * FROM contacts")
