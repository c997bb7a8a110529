"""Serves a configured Django project, with its static files, on 127.0.0.1."""

from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.servers.basehttp import run
from django.core.wsgi import get_wsgi_application


def serve(port):
    run("127.0.0.1", int(port), StaticFilesHandler(get_wsgi_application()), threading=True)
