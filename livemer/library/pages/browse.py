"""The server behind the map."""

import asyncio
import json
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from livemer.errors import LivemerError
from livemer.library.index.collection import Song
from livemer.library.index.database import data_version
from livemer.library.index.limits import MOST_MINUTES, MOST_SONGS
from livemer.library.index.m3u import m3u8
from livemer.library.index.playlist import playlist_of
from livemer.library.index.summaries import followed
from livemer.library.pages import previews
from livemer.library.pages.common import STATIC, Message, audio_route, converse, describe
from livemer.library.pages.following import FollowedLibrary
from livemer.model import model_digest
from livemer.song import file_windows
from livemer.text import printable
from livemer.web.access import Access
from livemer.web.responses import respond
from livemer.web.server import WebServer

_MOST_MATCHES = 100
_MOST_TRACE_POINTS = 2000
_LONGEST_FRESH_TRACE = 1200  # Seconds of a song that are worth following again for the map.
_LOOKING_SECONDS, _LONGEST_STALE_SECONDS = 0.5, 15


def browse_server(
    library: FollowedLibrary, model_name: str, port: int, report: Callable[[str], None]
) -> WebServer:
    async def send_points(_: Request, query: dict[str, str]) -> Response:
        # Titles stay here until the page asks for one: numbers alone keep a huge map quick to load.
        collection = library.collection
        audio, rows = np.unique(collection.audio, return_index=True)
        places = np.column_stack([collection.values, collection.spread])[rows].astype("<f4")
        return respond(audio.astype("<u4").tobytes() + places.tobytes(), "application/octet-stream")

    async def talk(connection: ServerConnection) -> None:
        watcher = asyncio.create_task(_tell_of_changes(connection, library))
        try:
            await converse(connection, partial(_answer, library, model_name))
        finally:
            watcher.cancel()

    routes = {
        "/points": send_points,
        "/audio": audio_route(library, None, kept=0),
        "/converted": audio_route(library, previews.converted, kept=1),
    }
    return WebServer(
        STATIC / "browse.html",
        talk,
        port=port,
        access=Access.private(),
        routes=routes,
        largest_message=2**17,
        report=report,
    )


async def _tell_of_changes(connection: ServerConnection, library: FollowedLibrary) -> None:
    """Once a scan has gone quiet, and now and then during a long one."""
    told = seen = library.version
    told_at = time.monotonic()
    while True:
        await asyncio.sleep(_LOOKING_SECONDS)
        with suppress(sqlite3.OperationalError, ConnectionClosed):
            before, seen = seen, data_version(library.database)
            is_overdue = time.monotonic() - told_at > _LONGEST_STALE_SECONDS
            if seen != told and (seen == before or is_overdue):
                told, told_at = seen, time.monotonic()
                await connection.send(json.dumps({"type": "changed"}))


async def _answer(library: FollowedLibrary, model_name: str, message: Message) -> Message:
    collection = library.collection
    match message:
        case {"type": "hello"}:
            is_current = library.current().model_id == library.scores.model_id
            name = f"{printable(model_name)}, {model_digest(library.scores.model)[:8]}"
            earlier = "an earlier release’s model: scan to renew"
            return {"type": "hello", "model": name if is_current else earlier}
        case {"type": "song", "id": int(id)}:
            song = collection.song_of(id)
            return {"type": "songs", "songs": [describe(song)] if song else []}
        case {"type": "trace", "id": int(id)}:
            song = collection.song_of(id)
            return {
                "type": "trace",
                "id": id,
                "seconds": await _trace(library, song) if song else [],
            }
        case {"type": "search", "words": str(words)}:
            songs, count = collection.named(words, _MOST_MATCHES)
            return {
                "type": "matches",
                "words": words,
                "count": count,
                "songs": [*map(describe, songs)],
            }
        case {"type": "save", "ids": list(ids)}:
            found = (collection.song_of(int(id)) for id in ids[:MOST_SONGS])
            songs = [song for song in found if song and song.path.is_file()]
            return {"type": "file", "m3u8": m3u8(songs), "missing": len(ids) - len(songs)}
        case {"type": "playlist", "path": path, "length": length, "unit": unit, "spread": spread}:
            points = np.array(path, dtype=float).reshape(-1, 2)
            if not (len(points) and (abs(points) <= 1).all()):
                raise LivemerError("draw a path on the plane")
            most = {"songs": MOST_SONGS, "minutes": MOST_MINUTES}[unit]
            if not 1 <= length <= most:
                raise LivemerError(f"ask for 1 to {most} {unit}")
            minutes = length if unit == "minutes" else None
            made = playlist_of(
                collection, points, count=int(length), minutes=minutes, spread=spread
            )
            return {"type": "playlist", "songs": [*map(describe, made.songs)], "notes": made.notes}
    raise ValueError(message)


async def _trace(library: FollowedLibrary, song: Song) -> list[list[float]]:
    """For each second of music: its time, its values, and those spread."""
    collection, model = library.collection, library.scores.model
    values = library.scores.trace(song.audio, collection.model_id)
    if values is None:
        is_current = collection.model_id == library.scores.model_id
        if not (is_current and song.unchanged and song.seconds <= _LONGEST_FRESH_TRACE):
            return []
        _, values = await asyncio.to_thread(
            followed, model, file_windows(song.path, model.front_ends)
        )
    rows = np.column_stack([np.arange(len(values)) + 1, values, collection.to_spread(values.T).T])
    return rows[~np.isnan(values[:, 0])][:: len(rows) // _MOST_TRACE_POINTS + 1].round(3).tolist()
