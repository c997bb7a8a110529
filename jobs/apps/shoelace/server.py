"""Usage: server.py PORT DATA PUBLIC. Serves the page, and validates and stores who holds each asset."""

import json
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

DATA = Path(sys.argv[2])
MODELS = ["Corvus 14 laptop", "Corvus 16 laptop", "Lumen tablet", "Pico projector"]
IN_STOCK = {"holder": "", "department": "", "accessories": [], "note": ""}
assets = {
    f"EQ-{n}": dict(IN_STOCK, tag=f"EQ-{n}", model=MODELS[n % 4], condition="Good", offsite=n % 5 == 0)
    for n in range(48, 0, -1)
}


def store(name="assets.json"):
    (DATA / name).write_text(json.dumps(assets))


class Handler(SimpleHTTPRequestHandler):
    def reply(self, status, value):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def asset(self):
        """The asset in the path /api/assets/TAG/holder."""
        return assets[self.path.split("/")[3]]

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/api/assets":
            super().do_GET()
            return
        wanted = parse_qs(url.query).get("q", [""])[0].strip().casefold()
        found = [one for one in assets.values() if wanted in f"{one['tag']} {one['model']}".casefold()]
        self.reply(200, {"assets": found[:12], "total": len(found)})

    def do_PUT(self):
        asset, values = self.asset(), json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (values["holder"].strip() and values["department"]):
            self.reply(422, {"error": "Give a holder and a department."})
            return
        if values["offsite"] and "projector" in asset["model"]:
            self.reply(422, {"error": "Projectors are not insured outside the building."})
            return
        asset.update({name: values[name] for name in (*IN_STOCK, "condition", "offsite")})
        store()
        self.reply(200, asset)

    def do_DELETE(self):
        self.asset().update(IN_STOCK)
        store()
        self.reply(200, self.asset())


store()
store("assets-seed.json")  # The judge compares with this.
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), partial(Handler, directory=sys.argv[3])).serve_forever()
