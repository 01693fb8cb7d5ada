"""Serving the portal with gunicorn."""

import os
import socket

from flask import Flask
from gunicorn.app.base import BaseApplication

from grader.course import open_installation
from grader.errors import InstallationError
from grader.portal.app import create_app
from grader.settings import CourseSettings

GRACE_SECONDS = 5


def listen(host: str, port: int) -> socket.socket:
    """We bind the port ourselves: gunicorn would retry a taken one for five seconds and then only log it."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "There is no such host"
        raise InstallationError(
            f"Cannot listen on {host}, port {port}. {cause}. Choose another with --port or --host."
        ) from None


def address(listener: socket.socket) -> str:
    """A URL by which this machine reaches the listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve_portal(settings: CourseSettings, listener: socket.socket) -> None:
    """Serve until signalled, and then exit the process."""
    with open_installation(settings) as installation:
        app = create_app(installation)
    # The database's connections are closed now, so each forked web worker makes its own.
    _Gunicorn(app, listener).run()


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Flask, listener: socket.socket) -> None:
        self._app = app
        self._listener = listener
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener.detach()}",
            "workers": min(4, os.cpu_count() or 1),
            "worker_class": "gthread",
            "threads": 4,
            "graceful_timeout": GRACE_SECONDS,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._app
