"""What both sites share: their people, their pages, and a server on loopback.

These files run in the environment of `make test-lti`, which has Django and nothing of Warpgrade.
"""

import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.utils.html import format_html

FOLDER, TOOL = Path(sys.argv[1]), sys.argv[2]
TITLE = "Parallel programming"
TEACHER = 1
PEOPLE = {
    number: {"name": f"Person Number{number}", "email": f"person{number}@example.edu"} for number in range(1, 232)
}

_server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
URL = f"http://localhost:{_server.server_port}"
"""Another site than the tool's, which is at 127.0.0.1."""


def configure(**more):
    settings.configure(SECRET_KEY="for tests", ALLOWED_HOSTS=["localhost"], ROOT_URLCONF="__main__", **more)
    django.setup()


def framing(url):
    page = '<!doctype html><link rel="icon" href="data:,"><h1>{}</h1><iframe name="tool" src="{}" style="{}"></iframe>'
    return HttpResponse(format_html(page, TITLE, url, "width: 98%; height: 85vh"))


def serve():
    _server.set_app(get_wsgi_application())
    print(f"The site is at {URL}", flush=True)
    _server.serve_forever()
