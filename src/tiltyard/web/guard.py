"""What every request passes first, and the headers that every response carries."""

import time
from collections import Counter, OrderedDict
from collections.abc import Callable

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tiltyard.files.maps import MAX_MAP_BYTES
from tiltyard.files.text import MAX_FILE_BYTES
from tiltyard.web.access import comes_from_host, lacks_only_the_key
from tiltyard.web.errors import error_reply
from tiltyard.web.routing import request_executor
from tiltyard.web.site import Site

HOST_BODY_BYTES = 2 * MAX_FILE_BYTES
"""Room for any file that the terminal would read, once it is quoted as JSON."""
GUEST_BODY_BYTES = 64_000
REQUESTS_A_SECOND = 30
REQUESTS_AT_ONCE = 300
SOCKETS_AT_ONCE = 250

_MOST_CLIENTS = 10_000
_AGAINST_POLICY = 1008
_ASKS_FOR_KEY = """<!doctype html>
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<script src="/static/key.js" data-asks-for-key></script>
"""
"""A page that opens its own address again, with the host's key."""
_HEADERS = {
    b"content-security-policy": (
        b"default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline'; "
        b"object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    b"referrer-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
    b"cross-origin-resource-policy": b"same-origin",
}


class RateLimit:
    """A bucket of requests for each client, which refills at a steady rate."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def allows(self, client: str) -> bool:
        now = self._clock()
        left, then = self._buckets.pop(client, (REQUESTS_AT_ONCE, now))
        left = min(REQUESTS_AT_ONCE, left + (now - then) * REQUESTS_A_SECOND)
        self._buckets[client] = left - (left >= 1), now
        if len(self._buckets) > _MOST_CLIENTS:
            self._buckets.popitem(last=False)
        return left >= 1


class Guard:
    def __init__(self, app: ASGIApp, site: Site, rate: RateLimit) -> None:
        self._app, self._site, self._rate = app, site, rate
        self._sockets = Counter[str]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        request_executor.set(connection.app.state.tables.workers.blocking)
        is_host = comes_from_host(connection)
        refusal = self._refusal(connection, is_host)
        if scope["type"] == "websocket":
            crowded = not is_host and self._sockets[_client(connection)] >= SOCKETS_AT_ONCE
            if refusal or crowded:
                return await send({"type": "websocket.close", "code": _AGAINST_POLICY})
            return await self._socket(connection, receive, send)
        if not (refusal or is_host) and lacks_only_the_key(connection):
            return await HTMLResponse(_ASKS_FOR_KEY)(scope, receive, _with_headers(send))
        limit = HOST_BODY_BYTES if is_host else GUEST_BODY_BYTES
        if is_host and scope["path"].endswith("/drafts/from-map"):
            limit = MAX_MAP_BYTES
        too_long = int(connection.headers.get("content-length", 0)) > limit
        body = None if refusal or too_long else await _body(receive, limit)
        if body is None:
            refusal = refusal or (413, f"the request is over the limit of {limit:,} bytes.")
            return await error_reply(*refusal)(scope, receive, _with_headers(send))
        return await self._app(scope, _replaying(body, receive), _with_headers(send))

    async def _socket(self, connection: HTTPConnection, receive: Receive, send: Send) -> None:
        """Serve a socket, counting each message that it is sent as a request."""
        client = _client(connection)

        async def receive_limited() -> Message:
            message = await receive()
            if message["type"] == "websocket.receive" and not self._rate.allows(client):
                await send({"type": "websocket.close", "code": _AGAINST_POLICY})
                return {"type": "websocket.disconnect", "code": _AGAINST_POLICY}
            return message

        self._sockets[client] += 1
        try:
            await self._app(connection.scope, receive_limited, send)
        finally:
            self._sockets[client] -= 1
            if not self._sockets[client]:
                del self._sockets[client]

    def _refusal(self, connection: HTTPConnection, is_host: bool) -> tuple[int, str] | None:
        host = connection.headers.get("host", "")
        if not self._site.answers_to(host):
            return 403, "this server does not answer to that name. Start it with --public-url."
        if not self._is_from_own_page(connection, host):
            return 403, "another site cannot use this table. Behind a proxy, give --public-url."
        # A page has dozens of these, and friends behind one router all fetch them at once.
        is_static = connection.scope["type"] == "http" and connection.scope["path"].startswith(
            "/static/"
        )
        if not (is_host or is_static or self._rate.allows(_client(connection))):
            limit = f"the limit is {REQUESTS_A_SECOND} a second"
            return 429, f"too many requests: {limit}. Wait a moment."
        return None

    def _is_from_own_page(self, connection: HTTPConnection, host: str) -> bool:
        if origin := connection.headers.get("origin"):
            return self._site.is_own_origin(origin, host)
        only_looks = connection.scope.get("method") in ("GET", "HEAD")
        return only_looks or connection.headers.get("sec-fetch-site") in (None, "same-origin")


def _client(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else ""


async def _body(receive: Receive, limit: int) -> bytes | None:
    """Read a body, or give None if it breaks off or is too long, whatever its header says."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > limit:
            break
        if not message.get("more_body"):
            return bytes(body)
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _with_headers(send: Send) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            own = dict(message["headers"])
            # Only files have an ETag. All else depends on who asks.
            usual = _HEADERS | {b"cache-control": b"no-cache" if b"etag" in own else b"no-store"}
            added = [header for header in usual.items() if header[0] not in own]
            message["headers"] = [*message["headers"], *added]
        await send(message)

    return send_with_headers
