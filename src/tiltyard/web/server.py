"""Listening on a port, and running the application there."""

import errno
import gc
import logging
import signal
import socket

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tiltyard.engine.errors import InputError

USUAL_PORTS = range(8000, 8020)
HEADER_BYTES = 64_000
_RESERVED_ON_WINDOWS = 10013


def listen(host: str, port: int | None) -> socket.socket:
    """Listen on a port, or with none on the first of the usual ones that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in USUAL_PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, number), family=family, backlog=1024)
        except (OSError, TypeError, UnicodeError) as error:
            in_use = getattr(error, "errno", None) == errno.EADDRINUSE
            if not (in_use or getattr(error, "winerror", None) == _RESERVED_ON_WINDOWS):
                cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
                raise InputError(f"cannot listen on {host}, port {number} ({cause}).") from None
        else:
            # Connections inherit this. Without it, a small message can wait 40 ms for another.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise InputError(f"port {port or USUAL_PORTS[0]} is in use. Choose another with --port.")


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until interrupted."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        # A table's address is its invitation.
        access_log=False,
        server_header=False,
        http=HeaderLimit,
        ws="websockets-sansio",
        # Compression is worth its time only beyond the home network.
        ws_per_message_deflate=app.state.site.public_url is not None,
        ws_max_size=4096,
        # Longer than proxies keep a connection, or one may be closed just as it is used.
        timeout_keep_alive=120,
        timeout_graceful_shutdown=2,
    )
    # What has been imported stays for good, so the collector need not pause play to go through it.
    gc.freeze()
    # Play leaves hardly any cycles. Going through the old objects is a long pause, so it is rare.
    gc.set_threshold(10_000, 5, 400)
    server = uvicorn.Server(config)
    # Uvicorn takes Ctrl-C over only once its loop runs, and raises it again when it has stopped.
    signal.signal(signal.SIGINT, server.handle_exit)
    # Requests that still wait for a worker are cancelled, and each would be logged as a crash.
    logging.getLogger("uvicorn.error").addFilter(lambda record: not server.should_exit)
    server.run([listener])


class HeaderLimit(HttpToolsProtocol):
    """Limits a request's address and headers, which the parser would gather without end."""

    _gathered = 0

    def data_received(self, data: bytes) -> None:
        self._gathered += len(data)
        super().data_received(data)
        if self._gathered > HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are over the limit of {HEADER_BYTES:,} bytes.")

    def on_body(self, body: bytes) -> None:
        self._gathered = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._gathered = 0
        super().on_message_complete()
