"""Listening on the loopback address, and nowhere else."""

import socket
from typing import Any

from flask import Flask
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

import magicenum as me

HOST = "127.0.0.1"
USUAL_PORT = 8034


class _Handler(WSGIRequestHandler):
    timeout = 20  # Seconds for which a connection that has stalled may hold a thread.

    def log(self, *_: Any) -> None:
        """A line for every request would bury the address."""


def listen(app: Flask, port: int | None) -> BaseWSGIServer:
    """Without a port, the usual one is taken if it is free, and any other if not."""
    try:
        # Werkzeug would end the process if it could not open the socket itself.
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(app, 0)
        reason = str(error.strerror).partition(" (")[0].lower()
        raise me.EnvironmentFailure(f"Cannot listen on port {port}: {reason}; --port 0 picks a free one.") from None
    with listener:
        return make_server(HOST, 0, app, threaded=True, request_handler=_Handler, fd=listener.fileno())
