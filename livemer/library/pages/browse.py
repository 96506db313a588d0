"""The server behind the map."""

from collections.abc import Callable

import numpy as np
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from livemer.errors import LivemerError
from livemer.library.index.collection import Collection
from livemer.library.index.limits import MOST_MINUTES, MOST_SONGS
from livemer.library.index.m3u import m3u8
from livemer.library.index.scores import Scores
from livemer.library.pages import previews
from livemer.library.pages.common import STATIC, Message, audio_route, converse, describe
from livemer.web.access import Access
from livemer.web.responses import respond
from livemer.web.server import WebServer

_MOST_MATCHES = 100


def browse_server(
    scores: Scores, collection: Collection, port: int, report: Callable[[str], None]
) -> WebServer:
    # Titles stay here until the page asks for one: numbers alone keep a huge map quick to load.
    places = np.column_stack([collection.values, collection.spread]).astype("<f4")
    points = collection.ids.astype("<u4").tobytes() + places.tobytes()

    async def send_points(_: Request, query: dict[str, str]) -> Response:
        return respond(points, "application/octet-stream")

    async def talk(connection: ServerConnection) -> None:
        await converse(connection, lambda message: _answer(scores, collection, message))

    routes = {
        "/points": send_points,
        "/audio": audio_route(collection, None, kept=0),
        "/converted": audio_route(collection, previews.converted, kept=1),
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


def _answer(scores: Scores, collection: Collection, message: Message) -> Message:
    match message:
        case {"type": "song", "id": int(id)} if song := collection.song(id):
            return {"type": "song", "song": describe(song)}
        case {"type": "trace", "id": int(id)} if song := collection.song(id):
            values = scores.trace(song.audio, collection.model_id)[:, :2]
            spread = collection.to_spread(values.T).T
            heard = ~np.isnan(values[:, 0])
            seconds = np.column_stack([np.arange(len(values)) + 1, values, spread])[heard]
            return {"type": "trace", "id": id, "seconds": seconds.round(3).tolist()}
        case {"type": "search", "words": str(words)}:
            songs = collection.named(words, _MOST_MATCHES)
            return {"type": "matches", "words": words, "songs": [*map(describe, songs)]}
        case {"type": "playlist", "path": path, "length": length, "unit": unit, "spread": spread}:
            points = np.array(path, dtype=float).reshape(-1, 2)
            if not (len(points) and (abs(points) <= 1).all()):
                raise LivemerError("draw a path on the plane")
            most = {"songs": MOST_SONGS, "minutes": MOST_MINUTES}[unit]
            if not 1 <= length <= most:
                raise LivemerError(f"ask for 1 to {most} {unit}")
            minutes = length if unit == "minutes" else None
            songs = collection.playlist(points, count=int(length), minutes=minutes, spread=spread)
            return {"type": "playlist", "songs": [*map(describe, songs)], "m3u8": m3u8(songs)}
    raise ValueError(message)
