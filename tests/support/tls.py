"""nginx as the HTTPS front of a `Site`, with a certificate of its own."""

import os
import signal
import socket
import subprocess
import time
from pathlib import Path

CONFIG = """daemon off; pid nginx.pid; error_log error.log; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port} ssl {protocol};
    ssl_certificate site.pem; ssl_certificate_key key.pem; ssl_protocols TLSv1.2 TLSv1.3;
    keepalive_requests {requests};
    location / {{ proxy_pass {site}; proxy_intercept_errors on; error_page 599 = @goodbye; }}
    location @goodbye {{ return 444; }}
  }}
}}"""
GOODBYE = 599
"""When the site answers with this, nginx closes the connection or the stream in good order, with no answer."""


class TlsFront:
    def __init__(self, site, folder, *, http2, requests_per_connection=1000):
        folder.mkdir()
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site -keyout key.pem"
        subprocess.run([*make.split(), "-out", "site.pem"], cwd=folder, check=True, capture_output=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        settings = {"port": port, "protocol": "http2" * http2, "site": site.url, "requests": requests_per_connection}
        (folder / "nginx.conf").write_text(CONFIG.format(**settings))
        self._nginx = subprocess.Popen(["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"])
        self.url = f"https://127.0.0.1:{port}"
        while not self._workers():
            assert self._nginx.poll() is None, (folder / "error.log").read_text()
            time.sleep(0.01)

    def _workers(self):
        return Path(f"/proc/{self._nginx.pid}/task/{self._nginx.pid}/children").read_text().split()

    def crash(self):
        """Break every connection. nginx goes on with a new worker."""
        for worker in self._workers():
            os.kill(int(worker), signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._nginx.terminate()
        self._nginx.wait()
