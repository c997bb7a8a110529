"""The equipment inventory's server. Arguments: PORT, DATA, the node_modules folder."""

import json
import sys
from datetime import datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

PEOPLE = ["Aiko Mori", "Dan Wells-Okafor", "Dan Wells", "Inès Carré", "Priya Raman", "Seán O'Hara", "Tomás Vidal"]
LOCATIONS = ["Depot", "Floor 1", "Floor 1 annex", "Floor 2", "R&D lab", "Reception", "Zürich office"]
MODELS = ["Laptop 13 inch", "Laptop 15 inch", "Monitor 27 inch", "Phone", "Projector"]
FIELDS = ["holder", "location", "due", "condition", "purpose", "note"]

port, data, modules = int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
in_depot = {"holder": "", "location": "Depot", "due": "", "condition": "Good", "purpose": "Loan", "note": ""}
assets = {
    f"EQ-{number}": dict(tag=f"EQ-{number}", model=MODELS[number % 5], **in_depot)
    for number in [*range(100, 140), 10, 12, 1150]
}


def objection(form):
    if form["holder"] not in PEOPLE:
        return "Choose an employee."
    if form["location"] not in LOCATIONS:
        return "That location is not known."
    try:
        datetime.strptime(form["due"], "%d/%m/%Y")
    except ValueError:
        return "Give the date as dd/mm/yyyy."
    return None


class Handler(SimpleHTTPRequestHandler):
    def reply(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        address = urlsplit(self.path)
        term = dict(parse_qsl(address.query)).get("term", "").casefold()
        if address.path == "/":
            return self.reply(200, Path(__file__).with_name("index.html").read_text(), "text/html")
        if address.path == "/api/assets":
            return self.reply(200, json.dumps(list(assets.values())))
        if names := {"/api/people": PEOPLE, "/api/locations": LOCATIONS}.get(address.path):
            return self.reply(200, json.dumps([name for name in names if term in name.casefold()]))
        return super().do_GET()

    def do_POST(self):
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        form = {name: sent.get(name, "") for name in FIELDS}
        asset = assets.get(self.path.removeprefix("/api/assets/"))
        if error := objection(form) if asset else "No such asset.":
            return self.reply(422, json.dumps({"error": error}))
        asset.update(form)
        (data / "assets.json").write_text(json.dumps(assets))
        return self.reply(200, json.dumps(asset))


for file in ["seed.json", "assets.json"]:
    (data / file).write_text(json.dumps(assets))
ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=modules)).serve_forever()
