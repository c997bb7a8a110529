"""Seed the catalogue and serve the shop on the port given as the argument."""

import os
import shutil
import sys
from datetime import UTC, datetime
from pathlib import Path

import waitress
from django.apps import apps
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.wsgi import get_wsgi_application
from oscar.core.loading import get_class

application = StaticFilesHandler(get_wsgi_application())
model = apps.get_model

model("auth.User").objects.create_superuser("buyer", "buyer@example.org", "Marble-19-kite")
for trail in [
    "Offers > Clearance",
    "Offers > Back to school",
    "Office > Desk",
    "Office > Desk lamps",
    "Office > Filing & storage",
    "Gifts > Fêtes",
    "Gifts > Teacher's picks",
]:
    get_class("catalogue.categories", "create_from_breadcrumbs")(trail)

kind = model("catalogue.ProductClass").objects.create(name="Stationery")
partner = model("partner.Partner").objects.create(name="Main warehouse")
things = ["Notebook", "Stapler", "Ink bottle", "Ring binder", "Desk pad", "Pencil set", "Label roll", "Letter tray"]
codes = [f"PP-{number}" for number in [*range(200, 226), 20, 21, 2100]]
for index, code in enumerate(codes):
    title = f"{things[index % 8]}, {['blue', 'grey', 'red', 'green'][index // 8]}"
    product = model("catalogue.Product").objects.create(product_class=kind, upc=code, title=title)
    product.stockrecords.create(partner=partner, partner_sku=f"W{index:03}", price=5 + index, num_in_stock=40 + index)
    product.categories.add(model("catalogue.Category").objects.get(name="Office"))
    # A fixed date keeps the columns of the list at the same widths on any day.
    type(product).objects.filter(id=product.id).update(date_updated=datetime(2026, 1, 4, 15, index, tzinfo=UTC))

# The judge compares the database with this copy.
data = Path(os.environ["DATA"])
shutil.copy(data / "oscar.db", data / "seed.db")
waitress.serve(application, listen=f"127.0.0.1:{sys.argv[1]}")
