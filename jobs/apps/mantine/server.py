"""server.py PORT DATA PUBLIC: serve the page, and keep its contracts in DATA/contracts.json."""

import json
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock

STORE = Path(sys.argv[2], "contracts.json")
SUPPLIERS = [
    "Alder Cleaning Services",
    "Alder Cleaning",
    "Birch & Vale",
    "Café Lumière",
    "Harbour Lifts",
    "Kestrel Security",
    "Norrby Print",
    "O'Keefe Couriers",
    "Quill Software",
]
contracts = [
    {"reference": f"C-{number}", "supplier": supplier, "starts": "2024-07-01", "fee": 4800, "billing": "Monthly"}
    for number, supplier in enumerate(SUPPLIERS[4:8], 310)
]
lock = Lock()


def errors_in(contract):
    errors = {}
    if any(contract["reference"] == other["reference"] for other in contracts):
        errors["reference"] = "Another contract has this reference"
    if contract["supplier"] not in SUPPLIERS:
        errors["supplier"] = "Unknown supplier"
    if not 0 < float(contract["fee"]) <= 250_000:
        errors["fee"] = "Must be above €0 and at most €250,000"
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
        if self.path == "/api/suppliers":
            self.reply(200, SUPPLIERS)
        elif self.path == "/api/contracts":
            self.reply(200, contracts)
        else:
            super().do_GET()

    def do_POST(self):
        contract = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with lock:
            if errors := errors_in(contract):
                return self.reply(422, {"errors": errors})
            contracts.append(contract)
            STORE.write_text(json.dumps(contracts))
        return self.reply(201, contract)


STORE.write_text(json.dumps(contracts))
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), partial(Handler, directory=sys.argv[3])).serve_forever()
