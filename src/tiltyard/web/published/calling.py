"""Calls to the application with no network in between, each made as the host."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from fastapi import FastAPI
from starlette.types import Message

from tiltyard.web.published.app import within_folder
from tiltyard.web.routing import request_executor


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: str


async def request(
    app: FastAPI, method: str, address: str, headers: Mapping[str, str] = {}, body: str = ""
) -> Reply:
    sent: list[Message] = []

    async def receive() -> Message:
        return {"type": "http.request", "body": body.encode()}

    async def send(message: Message) -> None:
        sent.append(message)

    await app(_scope(app, "http", address, headers) | {"method": method}, receive, send)
    given = {name.decode(): value.decode("latin-1") for name, value in sent[0]["headers"]}
    text = b"".join(message["body"] for message in sent[1:]).decode()
    is_page = given.get("content-type", "").startswith("text/html")
    return Reply(sent[0]["status"], given, within_folder(text) if is_page else text)


class Socket:
    """It hands each message to `deliver`, and then the code with which it has closed."""

    def __init__(
        self, app: FastAPI, address: str, deliver: Callable[[str | int], Awaitable[None]]
    ) -> None:
        self._inbox = asyncio.Queue[Message]()
        self._inbox.put_nowait({"type": "websocket.connect"})

        async def send(message: Message) -> None:
            if message["type"] != "websocket.accept":
                await deliver(message.get("text") or message["code"])

        scope = _scope(app, "websocket", address, {})
        self._serving = asyncio.create_task(app(scope, self._inbox.get, send))

    def send(self, text: str) -> None:
        self._inbox.put_nowait({"type": "websocket.receive", "text": text})

    def close(self) -> None:
        self._inbox.put_nowait({"type": "websocket.disconnect", "code": 1000})


def _scope(app: FastAPI, kind: str, address: str, headers: Mapping[str, str]) -> dict[str, Any]:
    request_executor.set(app.state.tables.workers.blocking)
    path, _, query = address.partition("?")
    sent = {**headers, "host": "page", "authorization": f"Bearer {app.state.tables.host_token}"}
    pairs = [(name.lower().encode(), value.encode()) for name, value in sent.items()]
    return {"type": kind, "path": unquote(path), "query_string": query.encode(), "headers": pairs}
