"""The contract register's server. Arguments: PORT, the JSON file to keep contracts in, the folder of the site."""

import json
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

SUPPLIERS = [
    "Alder Cleaning North",
    "Alder Cleaning",
    "Brightline Telecom",
    "Café Dubreuil",
    "Harlow & Finch",
    "Kestrel Security",
    "Müller Aufzüge",
    "O'Rourke Freight",
]
CENTRES = {
    "Facilities": ["Buildings", "Catering", "Security"],
    "Technology": ["Hardware", "Networks", "Software"],
    "Operations": ["Legal", "Shipping"],
}
port, store, site = int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
contracts = [
    {
        "number": "C-2",
        "title": "Night patrol",
        "supplier": "Kestrel Security",
        "centre": "Security",
        "start": "2025-07-01",
    },
    {
        "number": "C-1",
        "title": "Office lines",
        "supplier": "Brightline Telecom",
        "centre": "Networks",
        "start": "2025-02-01",
    },
]


def objection(contract):
    if any(contract["title"] == other["title"] for other in contracts):
        return "A contract with this title already exists"
    if not contract["title"].strip() or not contract["start"]:
        return "The title and the start date are required"
    if contract["supplier"] not in SUPPLIERS or not any(contract["centre"] in some for some in CENTRES.values()):
        return "Unknown supplier or cost centre"
    if not 0 < contract["value"] <= 250_000:
        return "The yearly value must be above 0 and at most 250,000"
    return None


class Handler(SimpleHTTPRequestHandler):
    def reply(self, status, value):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        address = urlsplit(self.path)
        text = parse_qs(address.query).get("q", [""])[0].casefold()
        lists = {
            "/api/contracts": contracts,
            "/api/centres": CENTRES,
            "/api/suppliers": [name for name in SUPPLIERS if text in name.casefold()],
        }
        if address.path in lists:
            return self.reply(200, lists[address.path])
        return super().do_GET()

    def do_POST(self):
        contract = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if error := objection(contract):
            return self.reply(422, {"error": error})
        contracts.insert(0, contract | {"number": f"C-{len(contracts) + 1}"})
        store.write_text(json.dumps(contracts))
        return self.reply(201, contracts[0])


store.write_text(json.dumps(contracts))
ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, directory=site)).serve_forever()
