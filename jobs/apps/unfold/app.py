"""Configures, seeds and serves the purchasing site in German. Arguments: PORT DATA."""

import shutil
import sys
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from djangoserver import serve

BUYERS = ["Heike Brandt", "Jörg Weißmann", "Jörg Weiß", "Lena Özdemir", "Marco D'Angelo", "Sabine Krüger"]
PLACES = ["Ahorn", "Birken", "Eichen", "Föhren", "Linden", "Ulmen"]
TRADES = ["Verpackung GmbH", "Stahl KG", "Druck & Papier", "Elektro AG", "Bürobedarf e.K."]

database = Path(sys.argv[2], "einkauf.db")
database.parent.mkdir(parents=True, exist_ok=True)
database.unlink(missing_ok=True)
contrib = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
processors = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
settings.configure(
    SECRET_KEY="made-up",
    ALLOWED_HOSTS=["127.0.0.1"],
    LANGUAGE_CODE="de",
    ROOT_URLCONF="urls",
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}},
    INSTALLED_APPS=["unfold", *(f"django.contrib.{name}" for name in contrib), "einkauf"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": processors},
        }
    ],
    UNFOLD={"SITE_HEADER": "Einkauf", "SITE_TITLE": "Einkauf"},
)
django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)
apps.get_model("auth.User").objects.create_superuser("einkauf", password="Erfunden-4821")
buyers = [apps.get_model("einkauf.Buyer").objects.create(name=name) for name in BUYERS]
for n in range(1, 31):
    apps.get_model("einkauf.Supplier").objects.create(
        number=f"L-{n}",
        name=f"{PLACES[n % 6]} {TRADES[n % 5]}",
        buyer=buyers[0],
        terms="n14",
        discount=2,
        approved=n % 2 == 0,
        remark="Rahmenvertrag läuft aus" if n % 3 else "",
    )
shutil.copy(database, database.with_name("seed.db"))  # judge.py compares with this
serve(sys.argv[1])
