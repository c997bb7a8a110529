"""Print the products that differ from the seed data."""

import html
import json
import re
import sqlite3
import sys

PRODUCTS = """
SELECT p.id, upc, description, price, num_in_stock, title, is_public, is_discountable, partner_sku, price_currency
FROM catalogue_product p LEFT JOIN partner_stockrecord s ON s.product_id = p.id
"""
# A category's path starts with the path of its top-level parent, which is four characters long.
CATEGORIES = """
SELECT CASE c.depth WHEN 1 THEN c.name ELSE top.name || ' > ' || c.name END FROM catalogue_productcategory x
JOIN catalogue_category c ON c.id = x.category_id JOIN catalogue_category top ON top.path = substr(c.path, 1, 4)
WHERE x.product_id = ?
"""


def products(file):
    """Map each id to the job's fields, and to those that the job must leave alone."""
    database = sqlite3.connect(f"{sys.argv[1]}/{file}")
    found = {}
    for key, upc, description, price, stock, *others in database.execute(PRODUCTS).fetchall():
        categories = [name for (name,) in database.execute(CATEGORIES, [key])]
        record = {
            "upc": upc or "",
            # The editor stores text as one HTML paragraph. Any other markup stays in, and so shows as a difference.
            "description": html.unescape(re.sub(r"^<p>|</p>$", "", description)),
            "category": ", ".join(name for name in categories if name != "Office"),
            "price": f"{price or 0:.2f}",
            "stock": str(stock),
        }
        found[key] = record, [upc, *others, "Office" in categories]
    return found


seed, changed = products("seed.db"), []
for key, (record, others) in products("oscar.db").items():
    if key not in seed or others != seed[key][1]:
        changed.append(record | {"upc": f"{record['upc']} (other fields changed)"})
    elif record != seed[key][0]:
        changed.append(record)
print(json.dumps(changed))
