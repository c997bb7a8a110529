"""Supplier master data: search, read and change. Usage: server.py PORT DATA UI5_BUILD"""

import json
import re
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

STORE = Path(sys.argv[2], "suppliers.json")
LISTS = {
    "terms": ["Prepayment", "Net 14", "Net 30 end of month", "Net 30", "Net 60", "2% 10, net 45"],
    "buyers": ["Alice Byrne", "Björn Åkesson", "Lee Parker", "Lee Park", "Niamh O'Dowd", "Omar Haddad", "Rosa Núñez"],
    "categories": ["Catering", "Cleaning", "Freight", "Health & safety", "IT services", "IT", "Packaging", "Tools"],
}
PLACES = ["Alder", "Brook", "Cedar", "Dunmore", "Elm", "Fairway", "Granite", "Holt"]
TRADES = ["Supplies", "Logistics", "Trading", "Works", "Partners"]
suppliers = {
    f"S-{n}": {
        "id": f"S-{n}",
        "name": f"{PLACES[n % 8]} {TRADES[n % 5]}",
        "terms": "Net 14",
        "buyer": "Alice Byrne",
        "categories": [],
        "validUntil": "2026-12-31",
        "leadTime": 10,
        "remark": "Awaiting renewal",
    }
    for n in range(1, 41)
}
lock = threading.Lock()


def problem(form):
    """Why a change is refused, or None."""
    if form["terms"] not in LISTS["terms"] or form["buyer"] not in LISTS["buyers"]:
        return "Choose the payment terms and the buyer from their lists."
    if not form["categories"] or not set(form["categories"]) <= set(LISTS["categories"]):
        return "Choose at least one category."
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", form["validUntil"] or "") or form["validUntil"] < "2027-01-01":
        return "The contract must end on a date in 2027 or later."
    if not 1 <= form["leadTime"] <= 365:
        return "The lead time must be 1 to 365 days."
    return None


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        self.directory = sys.argv[3] if path.startswith("/resources/") else str(Path(__file__).with_name("webapp"))
        return super().translate_path(path)

    def reply(self, status, content):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path == "/api/lists":
            self.reply(200, LISTS)
        elif url.path == "/api/suppliers":
            wanted = parse_qs(url.query).get("search", [""])[0].casefold()
            found = [one for one in suppliers.values() if wanted in f"{one['id']} {one['name']}".casefold()]
            self.reply(200, sorted(found, key=lambda one: one["name"]))
        else:
            super().do_GET()

    def do_PUT(self):
        supplier = suppliers.get(self.path.removeprefix("/api/suppliers/"))
        form = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not supplier:
            return self.reply(404, {"message": "There is no such supplier."})
        if message := problem(form):
            return self.reply(400, {"message": message})
        with lock:
            supplier.update({name: form[name] for name in supplier.keys() - {"id", "name"}})
            STORE.write_text(json.dumps(suppliers))
        return self.reply(200, supplier)


for file in (STORE, STORE.with_name("seed.json")):
    file.write_text(json.dumps(suppliers))
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
