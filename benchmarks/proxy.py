"""What the egress proxy adds to a plain HTTP request on loopback: `python benchmarks/proxy.py`."""

import asyncio
import http.client
import http.server
import statistics
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from handrail_sandbox.hosts import Rules
from handrail_sandbox.proxy import EgressProxy

CASES = [("GET", 5_000, 1000), ("POST", 5_000, 300), ("GET", 256_000_000, 3)]  # method, bytes of the reply, rounds
HEADERS = {f"x-header-{number}": "v" * 30 for number in range(12)}  # about what a browser sends


class Zeros(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self) -> None:
        size = int(self.path.rpartition("/")[2])
        self.send_response_only(200)
        self.send_header("content-length", str(size))
        self.end_headers()
        self.wfile.write(bytes(size))

    do_GET = do_POST = answer


def median_ms(address: str, method: str, url: str, rounds: int) -> float:
    connection, times = http.client.HTTPConnection(address), []
    for _ in range(rounds):
        start = time.perf_counter()
        connection.request(method, url, headers=HEADERS)
        reply = connection.getresponse()
        while reply.read(1 << 20):
            pass
        times.append(time.perf_counter() - start)
    connection.close()
    return statistics.median(times) * 1000


def measure(proxy: str) -> None:
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Zeros)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    host = f"127.0.0.1:{server.server_port}"
    for method, size, rounds in CASES:
        direct, proxied = (median_ms(via, method, f"http://{host}/{size}", rounds) for via in (host, proxy))
        print(f"{method:4} {size:>11,} bytes: {direct:7.2f} ms direct, {proxied:7.2f} ms through the proxy", flush=True)


async def main() -> None:
    async with EgressProxy(Rules(None, ["127.0.0.1"])) as proxy:
        # The client and the server get a process of their own, as a browser and a site have.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            await asyncio.get_running_loop().run_in_executor(pool, measure, proxy.url.removeprefix("http://"))


if __name__ == "__main__":
    asyncio.run(main())
