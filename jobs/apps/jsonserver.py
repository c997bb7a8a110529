"""The back end of the widget-kit applications: static files, and a list of records kept in DATA/records.json."""

import json
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Invalid(Exception):
    """A submission that breaks a business rule. The message is shown to the user."""


def serve(seed, save):
    """Serve by the arguments PORT DATA PUBLIC. `save(records, submitted)` changes the list, or raises Invalid."""
    port, data, public = sys.argv[1:]
    store, lock = Path(data, "records.json"), threading.Lock()
    store.parent.mkdir(parents=True, exist_ok=True)
    for file in (store, store.with_name("seed.json")):
        file.write_text(json.dumps(seed))

    class Handler(SimpleHTTPRequestHandler):
        def answer(self, status, value):
            body = json.dumps(value).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            if self.path != "/api/records":
                super().do_GET()
                return
            with lock:
                self.answer(200, json.loads(store.read_text()))

        def do_POST(self):
            if self.path != "/api/records":
                self.send_error(404)
                return
            submitted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                records = json.loads(store.read_text())
                try:
                    save(records, submitted)
                except Invalid as error:
                    self.answer(422, {"message": str(error)})
                    return
                store.write_text(json.dumps(records))
            self.answer(200, records)

    ThreadingHTTPServer(("127.0.0.1", int(port)), partial(Handler, directory=public)).serve_forever()
