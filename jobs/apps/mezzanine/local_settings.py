"""Replaces the project template's local settings: SQLite, and no calls to other sites."""

DEBUG = True
SECRET_KEY = "made-up"
NEVERCACHE_KEY = "made-up-too"
ALLOWED_HOSTS = ["127.0.0.1"]
TIME_ZONE = "UTC"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "intranet.db"}}
SITE_TITLE = "Staff news"
# Leaves out the comments panel, which shows Gravatar pictures.
DASHBOARD_TAGS = (("mezzanine_tags.app_list",), (), ())
