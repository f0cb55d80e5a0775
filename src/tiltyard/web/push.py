"""The socket that pushes updates. Answers come by POST, so that each is acknowledged."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect
from pydantic_core import to_json

from tiltyard.engine.errors import InputError
from tiltyard.table.errors import MissingError
from tiltyard.table.registry import Visitor
from tiltyard.web.access import visitor
from tiltyard.web.pages.fight import fragments
from tiltyard.web.routing import Router

GONE = 4404
TRY_AGAIN_LATER = 1013

router = Router()


@router.websocket("/api/tables/{table_id}/socket")
async def socket(connection: WebSocket, table_id: str, send: str = "table") -> None:
    await connection.accept()
    with suppress(WebSocketDisconnect):
        try:
            await _serve(connection, visitor(connection, table_id), send.split(","))
        except InputError as error:
            await connection.close(GONE if isinstance(error, MissingError) else TRY_AGAIN_LATER)


async def _serve(connection: WebSocket, visit: Visitor, parts: Collection[str]) -> None:
    sent: dict[str, Sequence[str]] = {}
    with visit.runner.watch(visit.person) as changed:
        leaving = asyncio.create_task(_until_closed(connection))
        leaving.add_done_callback(lambda _: changed.set())
        try:
            # A slow reader falls behind by skipping updates, so nothing piles up for it.
            while await changed.wait() and not leaving.done():
                changed.clear()
                player = visit.view()
                update = {
                    "type": "update",
                    "version": player.public.version,
                    "moment": player.public.moment,
                    "table": player.snapshot if "table" in parts else None,
                    "html": _changes(fragments(player), sent) if "html" in parts else {},
                }
                await connection.send_text(to_json(update).decode())
        finally:
            leaving.cancel()


def _changes(
    drawn: Mapping[str, Sequence[str]], sent: dict[str, Sequence[str]]
) -> dict[str, list[str | int]]:
    """Give the pieces of the fragments that differ from those `sent`, and note them as sent.

    A piece that the same fragment had last time is replaced by its index there.
    """
    changes: dict[str, list[str | int]] = {}
    for name, pieces in drawn.items():
        if pieces != (before := sent.get(name)):
            known = {piece: index for index, piece in enumerate(before or ())}
            changes[name] = [known.get(piece, piece) for piece in pieces]
        sent[name] = pieces
    return changes


async def _until_closed(connection: WebSocket) -> None:
    """Answer a page's pings, which it sends because it cannot see the protocol's own."""
    with suppress(WebSocketDisconnect):
        while (message := await connection.receive())["type"] != "websocket.disconnect":
            if message.get("text") == "ping":
                await connection.send_text('{"type":"pong"}')
