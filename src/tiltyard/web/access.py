"""Who is asking: the host, a guest or a spectator.

A program sends a bearer token, and a guest's browser a cookie that scripts cannot read. Browsers
send a cookie to every port of a machine, so the host's is only half of their proof. The other half
is a key that their browser keeps for this port alone, and `static/key.js` sends.
"""

import hmac
import io
from functools import lru_cache
from hashlib import sha256
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Request, Response
from pydantic import BaseModel, Field
from starlette.requests import HTTPConnection

from tiltyard.table.errors import ForbiddenError
from tiltyard.table.people import HOST
from tiltyard.table.registry import TableRegistry, Visitor
from tiltyard.web.site import Site

KEY_HEADER = "Tiltyard-Key"
KEY_PARAMETER = "host_key"

_COOKIE_SECONDS = 90 * 24 * 3600


class Links(BaseModel):
    guest: str
    host: str | None = Field(description="Given to the host alone.")
    others: list[str] = Field(description="The guests' link on this machine's other networks.")
    local_only: bool = Field(description="No other device can reach the server.")

    @staticmethod
    def picture(link: str) -> str:
        """Make a link's QR code a data address, since a fetched picture could send no key."""
        return f"data:image/svg+xml,{quote(qr_code(link))}"


def comes_from_host(connection: HTTPConnection) -> bool:
    tables: TableRegistry = connection.app.state.tables
    if (token := _bearer_token(connection)) is not None:
        return tables.is_host(token)
    key = connection.headers.get(KEY_HEADER) or connection.query_params.get(KEY_PARAMETER, "")
    return _has_host_cookie(connection) and _is(key, host_key(tables))


def lacks_only_the_key(connection: HTTPConnection) -> bool:
    """Say whether the host's browser is opening a page by itself, as on a reload."""
    return (
        connection.scope.get("method") == "GET"
        and "text/html" in connection.headers.get("accept", "")
        and KEY_PARAMETER not in connection.query_params
        and connection.url.path != "/enter"
        and _has_host_cookie(connection)
    )


def host_cookie(tables: TableRegistry) -> tuple[str, str]:
    """Give the host's cookie's name and value. Two servers on one machine need two names."""
    name = f"tiltyard-host-{sha256(tables.host_token.encode()).hexdigest()[:8]}"
    return name, _derived(tables, "cookie")


def host_key(tables: TableRegistry) -> str:
    return _derived(tables, "key")


def guest_cookie(table_id: str) -> str:
    return f"tiltyard-{table_id}"


def set_cookie(request: Request, response: Response, cookie: str, token: str) -> None:
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(cookie, token, _COOKIE_SECONDS, httponly=True, secure=secure)


def host_link(base: str, token: str, table_id: str | None = None) -> str:
    # Browsers never send what follows the #, so the token reaches no log and no Referer.
    return f"{base}/enter{f'?table={table_id}' if table_id else ''}#{token}"


def links_for(request: HTTPConnection, table_id: str | None, is_host: bool) -> Links:
    site: Site = request.app.state.site
    base, token = site.shared_url, request.app.state.tables.host_token
    path = f"/t/{table_id}" if table_id else "/"
    return Links(
        guest=base + path,
        others=[other + path for other in site.shared_urls[1:] if is_host],
        host=host_link(base, token, table_id) if is_host else None,
        local_only=site.local_only,
    )


@lru_cache(maxsize=256)
def qr_code(link: str) -> bytes:
    import segno

    drawing = io.BytesIO()
    segno.make(link, error="m").save(drawing, kind="svg", scale=6, light="#fff", xmldecl=False)
    return drawing.getvalue()


def _bearer_token(connection: HTTPConnection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def _has_host_cookie(connection: HTTPConnection) -> bool:
    name, value = host_cookie(connection.app.state.tables)
    return _is(connection.cookies.get(name, ""), value)


def _derived(tables: TableRegistry, purpose: str) -> str:
    """Derive a secret from the host's token. It tells nothing of that, or of any other."""
    return hmac.new(tables.host_token.encode(), purpose.encode(), "sha256").hexdigest()[:32]


def _is(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


# These are coroutines so that they run on the event loop, where the tables live.


async def _tables(connection: HTTPConnection) -> TableRegistry:
    tables: TableRegistry = connection.app.state.tables
    return tables


async def _is_host(connection: HTTPConnection) -> bool:
    return comes_from_host(connection)


async def _host_only(connection: HTTPConnection) -> None:
    if not comes_from_host(connection):
        raise ForbiddenError("that is for the host. Open the link that 'tiltyard serve' printed.")


async def _visit(connection: HTTPConnection, table_id: str) -> Visitor:
    return visitor(connection, table_id)


def visitor(connection: HTTPConnection, table_id: str, *, catch_up: bool = True) -> Visitor:
    tables: TableRegistry = connection.app.state.tables
    runner = tables.runner(table_id, catch_up=catch_up)
    if comes_from_host(connection):
        return Visitor(tables, runner, HOST)
    token = _bearer_token(connection) or connection.cookies.get(guest_cookie(table_id), "")
    return Visitor(tables, runner, runner.table.people.guest_with(token))


Tables = Annotated[TableRegistry, Depends(_tables)]
IsHost = Annotated[bool, Depends(_is_host)]
HostOnly = Depends(_host_only)
Visit = Annotated[Visitor, Depends(_visit)]
