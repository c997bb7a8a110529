"""A small HTTP server on loopback, in a thread. The emulator and the demo's web application both stand on it."""

import contextlib
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


class HttpExchange(BaseHTTPRequestHandler):
    """One request, and the means to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Loopback"
    body: bytes

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def answer(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.answer(self)

    do_GET = do_POST = do_DELETE = answer

    def reply(self, status: int, content: bytes | None, **headers: object) -> None:
        """Send the response. With no content, the body follows as chunks."""
        self.send_response(status)
        length = {"transfer_encoding": "chunked"} if content is None else {"content_length": len(content)}
        for name, value in {**headers, **length}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content or b"")

    def chunk(self, data: bytes) -> None:
        """Send one chunk of the body. An empty one ends it."""
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Loopback(ThreadingHTTPServer):
    """An HTTP server on 127.0.0.1 that hands each request to a function."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, answer: Callable[[HttpExchange], None]) -> None:
        super().__init__(("127.0.0.1", 0), HttpExchange)
        self.answer = answer
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()
