"""server.py PORT DATA PUBLIC: serve the page, and keep its customers in DATA/customers.json."""

import json
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path
from threading import Lock
from urllib.parse import parse_qsl, urlsplit

STORE = Path(sys.argv[2], "customers.json")
CHOICES = {
    "managers": ["Amara Diallo", "Eva Lindqvist", "Eva Lind", "José Ibáñez", "Priya Nair", "Sean O'Rourke", "Wei Tan"],
    "terms": ["Prepaid", "Net 14", "Net 30", "Net 30 end of month", "Net 60"],
    "deliveries": ["Email", "Post", "Portal"],
}
NAMES = product(["Ashby", "Brook", "Corvo", "Delta", "Elm", "Fjord"], ["Bakery", "Dental", "Foods", "Motors", "Tools"])
customers = [
    {
        "id": index,
        "number": f"AC-{30 - index}",  # The newest comes first.
        "name": " ".join(name),
        "manager": CHOICES["managers"][index % 7],
        "terms": "Net 14",
        "limit": 2000 + 500 * (index % 4),
        "delivery": "Email",
        "note": "Opening terms",
        "reviewed": False,
        "hold": False,
    }
    for index, name in enumerate(NAMES)
]
lock = Lock()


def errors_in(customer):
    errors = {}
    if customer["manager"] not in CHOICES["managers"]:
        errors["manager"] = "Choose a manager"
    if customer["terms"] not in CHOICES["terms"]:
        errors["terms"] = "Choose the terms"
    if not isinstance(customer["limit"], int) or customer["limit"] < 0:
        errors["limit"] = "Enter a whole number, 0 or more"
    elif customer["terms"] == "Prepaid" and customer["limit"]:
        errors["limit"] = "A prepaid account has no credit"
    return errors


class Handler(SimpleHTTPRequestHandler):
    def reply(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        address = urlsplit(self.path)
        if address.path == "/api/choices":
            self.reply(200, CHOICES)
        elif address.path == "/api/customers":
            query = dict(parse_qsl(address.query))
            text = query.get("q", "").lower()
            found = [one for one in customers if text in f"{one['number']} {one['name']}".lower()]
            page, size = int(query["page"]), int(query["size"])
            items = found[(page - 1) * size : page * size] if size > 0 else found  # -1 stands for "All".
            self.reply(200, {"items": items, "total": len(found)})
        else:
            super().do_GET()

    def do_PUT(self):
        customer = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if errors := errors_in(customer):
            return self.reply(422, {"errors": errors})
        with lock:
            customers[int(self.path.rpartition("/")[2])] = customer
            STORE.write_text(json.dumps(customers))
        return self.reply(200, customer)


for file in (STORE, STORE.with_name("seed.json")):  # judge.py compares the two.
    file.write_text(json.dumps(customers))
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), partial(Handler, directory=sys.argv[3])).serve_forever()
