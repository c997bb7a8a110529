"""Pages on which an action turns a lamp green after a known delay. A frame with a red lamp is stale."""

import http.server
import io
import threading
import time
from pathlib import Path

from PIL import Image

BUTTON, FIELD, LAMP = (90, 36), (340, 36), (1200, 36)
TEXT = "Pack my box with five dozen liquor jugs, order 2026/4471 now"
DELAYS = {  # The milliseconds that each page itself needs; browser_page.html has their scripts.
    "instant": 0,
    "fetch": 300,
    "slowfetch": 1200,
    "debounce": 350,
    "transition": 300,
    "navigate": 200,
    "neverquiet": 0,
    "type": 0,
}
_ROWS = "".join(
    f"<tr><td>PO-{7000 + row * 13}<td>Warehouse {row % 9}, aisle {row}<td>{row * 83 % 997}.00<td>{row} days<td>Sent"
    for row in range(40)
)
_PAGE = Path(__file__).with_name("browser_page.html").read_text().replace("<!-- rows -->", _ROWS).encode()


class _Handler(http.server.BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_GET(self):
        path, _, delay = self.path.partition("?")
        time.sleep(int(delay or 0) / 1000)
        self.send_response(200)
        self.send_header("content-type", "text/html; charset=utf-8")
        self.send_header("cache-control", "no-store")
        self.end_headers()
        self.wfile.write(b"{}" if path == "/data" else _PAGE)

    def log_message(self, *args):
        pass


class _Server(http.server.ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        pass  # A long poll outlives its page.


def serve():
    server = _Server(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def judge(name, began, frame):
    """The step's overhead in milliseconds, or None if its frame is stale."""
    overhead = (time.perf_counter() - began) * 1000 - DELAYS[name]
    red, green, _ = Image.open(io.BytesIO(frame)).convert("RGB").getpixel(LAMP)
    return overhead if green > 150 and red < 60 else None
