"""Usage: server.py TRACKER PORT. Serves the tracker under /desk/ through Roundup's WSGI handler."""

import sys
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server
from wsgiref.util import shift_path_info

from roundup.cgi.wsgi_handler import RequestDispatcher

tracker = RequestDispatcher(sys.argv[1])


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


def application(environ, start_response):
    if shift_path_info(environ) != "desk":
        start_response("404 Not Found", [])
        return []
    return tracker(environ, start_response)


make_server("127.0.0.1", int(sys.argv[2]), application, Server).serve_forever()
