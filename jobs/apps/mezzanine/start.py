"""Creates the tables and the seed data of a new Mezzanine project, then serves it. Argument: PORT."""

import os
import sys

import django
from django.apps import apps
from django.core.management import call_command
from djangoserver import serve

CATEGORIES = ["Announcements", "Events", "Facilities", "Health & Safety", "People"]

os.environ["DJANGO_SETTINGS_MODULE"] = "intranet.settings"
django.setup()
call_command("migrate", verbosity=0, interactive=False)
apps.get_model("auth.User").objects.create_superuser("editor", "editor@example.com", "Invented-5530")
for title in CATEGORIES:
    apps.get_model("blog.BlogCategory").objects.create(title=title)
serve(sys.argv[1])
