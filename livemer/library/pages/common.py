"""What the servers of the map and of the tournaments share."""

import asyncio
import json
import sqlite3
from collections.abc import Awaitable, Callable
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from livemer.errors import LivemerError
from livemer.library.index.collection import Song
from livemer.library.pages.following import FollowedLibrary
from livemer.text import printable
from livemer.web.responses import refuse, respond_in_parts
from livemer.web.server import Route

STATIC = Path(__file__).with_name("static")

Message = dict[str, Any]


def describe(song: Song) -> Message:
    row = song.as_row()
    shown = {name: printable(text) for name, text in row.items() if isinstance(text, str)}
    return row | shown | {"id": song.audio}  # Which stays the same when its file moves.


async def converse(
    connection: ServerConnection, answer: Callable[[Message], Awaitable[Message]]
) -> None:
    """Replies to each of a page's messages. One that makes no sense changes nothing."""
    async for text in connection:
        try:
            reply = await answer(json.loads(text))
        except LivemerError as error:
            reply = {"type": "error", "message": printable(str(error))}
        except sqlite3.OperationalError as error:
            reply = {"type": "error", "message": f"cannot use the library: {error}"}
        except ValueError, TypeError, LookupError, OverflowError, RecursionError:
            reply = {"type": "error", "message": "that request makes no sense"}
        await connection.send(json.dumps(reply))


def audio_route(
    library: FollowedLibrary, render: Callable[[Song], bytes] | None, kept: int
) -> Route:
    """Serves the song `?id=N` as it is, or the WAV that `render` makes, the last `kept` cached."""
    content = lru_cache(kept)(render) if render else lambda song: song.path

    def respond(song: Song, wanted: str | None) -> Response:
        if not song.unchanged:
            return refuse(HTTPStatus.NOT_FOUND, "The file is gone or has changed: scan again.")
        kind = "audio/wav" if render else "application/octet-stream"
        return respond_in_parts(content(song), kind, wanted)

    async def route(request: Request, query: dict[str, str]) -> Response:
        try:
            song = library.collection.song_of(int(query["id"]))
            if song:
                wanted = ", ".join(request.headers.get_all("Range"))
                return await asyncio.to_thread(respond, song, wanted)
        except KeyError, ValueError, OverflowError, OSError, LivemerError:
            pass
        return refuse(HTTPStatus.NOT_FOUND)

    return route
