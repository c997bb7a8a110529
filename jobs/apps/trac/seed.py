"""seed.py FOLDER: make a Trac environment with made-up work orders."""

import sys
from datetime import UTC, datetime, timedelta

from trac.env import Environment
from trac.perm import PermissionSystem
from trac.ticket.model import Ticket

OPTIONS = [
    ("project", "name", "Facilities desk"),
    ("header_logo", "src", ""),
    # Relative dates ("2 years ago") would move the layout as time passes.
    ("trac", "default_dateinfo_format", "absolute"),
    ("trac", "default_timezone", "UTC"),
    ("ticket", "max_comment_size", "400"),
]
MILESTONES = ["Week 1", "Week 10", "Week 11", "Week 2", "Summer closure", "Rénovation"]
FAULTS = ["Radiator is cold", "Door does not lock", "Tap drips", "Light flickers", "Blind is stuck"]

env = Environment(sys.argv[1], create=True, options=OPTIONS)
PermissionSystem(env).grant_permission("anonymous", "TICKET_MODIFY")
with env.db_transaction as db:
    for table in ("milestone", "component", "version"):
        db(f"DELETE FROM {table}")
    db.executemany("INSERT INTO milestone (name, due, completed) VALUES (%s, 0, 0)", [(m,) for m in MILESTONES])
    db("INSERT INTO component (name) VALUES ('Building')")
    for number in range(1, 36):
        ticket = Ticket(env)
        ticket.populate(
            {
                "summary": f"WO-{number * 11 % 36}",  # WO-1 to WO-35, out of step with the ticket numbers.
                "description": f"{FAULTS[number % len(FAULTS)]} in room {200 + number}.",
                "reporter": "reception",
                "owner": "triage",
                "type": "task",
                "priority": "major",
                "component": "Building",
            }
        )
        ticket["status"] = "new"
        ticket.insert(when=datetime(2025, 2, 3, 9, tzinfo=UTC) + timedelta(hours=number))
