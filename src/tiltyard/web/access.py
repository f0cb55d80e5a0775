"""Who is asking. A token comes in a cookie that scripts cannot read, or as a bearer token."""

from hashlib import sha256
from typing import Annotated

from fastapi import Depends, Request, Response
from pydantic import BaseModel, Field
from starlette.requests import HTTPConnection

from tiltyard.table.hall import Hall, Visitor
from tiltyard.table.refusals import ForbiddenError
from tiltyard.table.roster import HOST
from tiltyard.web.site import Site

_COOKIE_SECONDS = 90 * 24 * 3600


class Links(BaseModel):
    guest: str
    host: str | None = Field(description="Given to the host alone.")
    local_only: bool = Field(description="No other device can reach the server.")


def comes_from_host(connection: HTTPConnection) -> bool:
    hall: Hall = connection.app.state.hall
    return hall.is_host(_token(connection, host_cookie(hall)))


def visitor(connection: HTTPConnection, table_id: str) -> Visitor:
    hall: Hall = connection.app.state.hall
    table = hall.table(table_id)
    if comes_from_host(connection):
        return Visitor(hall, table, HOST)
    guest = table.shared.roster.guest_with(_token(connection, guest_cookie(table_id)))
    return Visitor(hall, table, guest)


def host_cookie(hall: Hall) -> str:
    """Cookies ignore ports, so two servers on one machine need two names."""
    return f"tiltyard-host-{sha256(hall.host_token.encode()).hexdigest()[:8]}"


def guest_cookie(table_id: str) -> str:
    return f"tiltyard-{table_id}"


def remember(request: Request, response: Response, cookie: str, token: str) -> None:
    secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(cookie, token, _COOKIE_SECONDS, httponly=True, secure=secure)


def host_link(base: str, token: str, table_id: str | None = None) -> str:
    """Browsers never send what follows the #, so the token reaches no log and no Referer."""
    return f"{base}/enter{f'?table={table_id}' if table_id else ''}#{token}"


def links_for(request: HTTPConnection, table_id: str | None, is_host: bool) -> Links:
    site: Site = request.app.state.site
    base, token = site.shared_url, request.app.state.hall.host_token
    return Links(
        guest=f"{base}/t/{table_id}" if table_id else f"{base}/",
        host=host_link(base, token, table_id) if is_host else None,
        local_only=site.local_only,
    )


def _token(connection: HTTPConnection, cookie: str) -> str:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else connection.cookies.get(cookie, "")


# These are coroutines so that they run on the event loop, where the tables live.


async def _hall(connection: HTTPConnection) -> Hall:
    hall: Hall = connection.app.state.hall
    return hall


async def _is_host(connection: HTTPConnection) -> bool:
    return comes_from_host(connection)


async def _host_only(connection: HTTPConnection) -> None:
    if not comes_from_host(connection):
        raise ForbiddenError("that is for the host. Open the link that 'tiltyard serve' printed.")


async def _visit(connection: HTTPConnection, table_id: str) -> Visitor:
    return visitor(connection, table_id)


TheHall = Annotated[Hall, Depends(_hall)]
IsHost = Annotated[bool, Depends(_is_host)]
HostOnly = Depends(_host_only)
Visit = Annotated[Visitor, Depends(_visit)]
