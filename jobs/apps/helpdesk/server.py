"""Seed the tickets and serve the helpdesk on the port given as the argument."""

import os
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import waitress
from django.apps import apps
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application

application = StaticFilesHandler(get_wsgi_application())
users, queues, tickets = (apps.get_model(name).objects for name in ["auth.User", "helpdesk.Queue", "helpdesk.Ticket"])

users.create_superuser("dispatch", "dispatch@example.org", "Copper-63-fern")
for name in ["bea", "beatrix", "hugo", "renée", "tariq"]:
    users.create_user(name, is_staff=True)
queue = queues.create(title="Returns", slug="returns")
for index, number in enumerate([*range(500, 528), 50, 51, 5120]):
    ticket = tickets.create(
        queue=queue,
        title=f"RMA-{number}",
        submitter_email=f"customer{index}@example.org",
        description=["The parcel arrived crushed.", "The wrong size was sent.", "It stopped working."][index % 3],
    )
    # The list shows ages, so these are the same on any day.
    tickets.filter(id=ticket.id).update(created=datetime.now(UTC) - timedelta(days=20, minutes=60 - index))

# The judge compares the database with this copy.
data = Path(os.environ["DATA"])
shutil.copy(data / "helpdesk.db", data / "seed.db")
waitress.serve(application, listen=f"127.0.0.1:{sys.argv[1]}")
