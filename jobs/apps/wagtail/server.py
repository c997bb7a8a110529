"""Seeds the intranet, then serves it. Usage: server.py PORT"""

import sys

from django.apps import apps
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application
from waitress import serve

application = StaticFilesHandler(get_wsgi_application())
model = apps.get_model

model("auth.User").objects.create_superuser("editor", "editor@example.com", "Quill-and-Ink-38")
for name in ("Facilities", "Finance & Payroll", "Finance", "IT", "People Team", "Qualité", "Sales Support", "Sales"):
    model("news.Department").objects.create(name=name)
for name in ("building", "payroll", "policy-change", "policy", "pricing", "qualité", "security", "training"):
    model("taggit.Tag").objects.create(name=name)
home = model("wagtailcore.Page").objects.get(slug="home")
home.add_child(instance=model("news.NoticeBoard")(title="Staff notices", slug="notices"))

serve(application, host="127.0.0.1", port=int(sys.argv[1]))
