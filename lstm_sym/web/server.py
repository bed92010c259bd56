"""Serving the practice pages on the loopback address."""

import logging
import socket

from werkzeug.serving import BaseWSGIServer, make_server

from lstm_sym.errors import InputError
from lstm_sym.exercises.topics import topic_names
from lstm_sym.web.app import create_app

HOST, USUAL_PORT = "127.0.0.1", 8491


def _listening(port: int | None) -> socket.socket:
    """The usual port keeps links working from one evening to the next. If it is busy, any port does."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise InputError(f"port {port} cannot be used ({cause}); give another, or leave --port out") from None


def practice_server(port: int | None, lang: str) -> BaseWSGIServer:
    """Ready to `serve_forever`."""
    app = create_app(lang)
    with _listening(port) as listening:
        server = make_server(HOST, listening.getsockname()[1], app, threaded=True, fd=listening.fileno())
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    # Modules, templates and SymPy's derivatives load now, so that no exercise waits for them.
    visitor = app.test_client()
    for topic in topic_names():
        visitor.post("/", data={"topic": topic, "difficulty": "hard"}, follow_redirects=True)
    return server
