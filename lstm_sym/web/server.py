"""Serve the practice pages on the loopback address."""

import logging
import socket

from flask import Flask
from werkzeug.serving import BaseWSGIServer, make_server

from lstm_sym.errors import InputError
from lstm_sym.exercises.topics import topic_names
from lstm_sym.web.app import create_app

HOST = "127.0.0.1"
USUAL_PORT = 8491


def _listening_socket(port: int | None) -> socket.socket:
    """Open a socket on `port`. For None, take the usual port, or any free one if that is busy.

    The usual port keeps a learner's links working from one run to the next.
    """
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening_socket(0)
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise InputError(f"port {port} cannot be used ({cause}); give another, or leave --port out") from None


def practice_server(port: int | None, lang: str) -> BaseWSGIServer:
    """Make the practice server, listening on `port` and ready to `serve_forever`."""
    app = create_app(lang)
    with _listening_socket(port) as listening:
        server = make_server(HOST, listening.getsockname()[1], app, threaded=True, fd=listening.fileno())
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    _warm_up(app)
    return server


def _warm_up(app: Flask) -> None:
    """Open an exercise of each topic, so that no learner waits for modules, templates or derivatives to load."""
    visitor = app.test_client()
    for topic in topic_names():
        visitor.post("/", data={"topic": topic, "difficulty": "hard"}, follow_redirects=True)
