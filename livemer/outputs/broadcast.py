"""The WebSocket that clients subscribe to, and the visualiser's page on the same port."""

import asyncio
import json
import math
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from websockets import CloseCode
from websockets.asyncio.server import ServerConnection, broadcast
from websockets.http11 import Request, Response

from livemer import __version__
from livemer.audio.events import InputStatus, Start
from livemer.estimate import LIVE_FIELDS, Cue, Estimate
from livemer.live.sink import Health, Sink
from livemer.web.access import Access
from livemer.web.responses import respond
from livemer.web.server import WebServer

PROTOCOL_VERSION = 1
HISTORY_SECONDS = 60
HEARTBEAT_SECONDS = 5
MOST_CLIENTS = 900
MOST_UNSENT_BYTES = 1 << 19
"""A client that falls this far behind is cut off."""

_POLLING_SECONDS = 120
_SYSTEM_BUFFER_BYTES = 1 << 17
_PAGE = Path(__file__).with_name("visualiser") / "index.html"


class Broadcaster(Sink):
    """Serves from a thread of its own, to which all its state belongs."""

    def __init__(
        self, *, port: int, access: Access, rate: int, report: Callable[[str], None]
    ) -> None:
        self._server = WebServer(
            _PAGE,
            self._subscribe,
            port=port,
            access=access,
            routes={"/state": self._send_state},
            report=report,
        )
        self.url, self.port = self._server.url, self._server.port
        self._rate = rate
        self._clients: set[ServerConnection] = set()
        self._history: deque[dict[str, Any]] = deque(maxlen=HISTORY_SECONDS * rate)
        self._input: InputStatus = "ok"
        self._source: str | None = None
        self._hint: str | None = None
        self._time: float | None = None
        self._sent_at, self._polled_at = time.monotonic(), -math.inf

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self._server.in_background() as self._loop:
            self._loop.call_soon_threadsafe(self._beat)
            yield

    @property
    def clients(self) -> int:
        return len(self._clients)

    @property
    def is_in_use(self) -> bool:
        return bool(self._clients) or time.monotonic() - self._polled_at < _POLLING_SECONDS

    def start(self, start: Start) -> None:
        self._on_loop(self._begin, start)

    def estimate(self, estimate: Estimate) -> None:
        self._on_loop(self._send_estimate, estimate.as_row())

    def cue(self, cue: Cue) -> None:
        self._on_loop(self._send, {"type": "cue", **cue.as_row()})

    def status(self, status: InputStatus) -> None:
        self._on_loop(self._send_status, status)

    def health(self, health: Health) -> None:
        if health.hint != self._hint:
            self._on_loop(self._send_hint, health.hint)

    def _on_loop(self, function: Callable[[Any], None], argument: object) -> None:
        """Waits for it: nothing queues up, and no later output competes with the sending."""
        done = threading.Event()

        def call() -> None:
            try:
                function(argument)
            finally:
                done.set()

        self._loop.call_soon_threadsafe(call)
        done.wait()

    def _begin(self, start: Start) -> None:
        self._history.clear()
        self._time = round(start.time + start.run_up, 6)
        if start.is_seek:
            self._send({"type": "seek", "time": self._time})
        else:
            self._source = start.title.encode(errors="replace").decode()
            self._send({"type": "source", "name": self._source, "time": self._time})

    def _send_estimate(self, row: dict[str, Any]) -> None:
        self._time = row["time"]
        self._history.append(row)
        self._send({"type": "estimate", **row})

    async def _send_state(self, request: Request, _query: dict[str, str]) -> Response:
        self._polled_at = time.monotonic()
        is_current = self._history and self._input in ("ok", "paused")
        latest = self._history[-1] if is_current else dict.fromkeys(LIVE_FIELDS)
        state = latest | {"time": self._time, "input": self._input, "source": self._source}
        response = respond(json.dumps(state).encode(), "application/json")
        for origin in request.headers.get_all("Origin"):  # The server has admitted it.
            response.headers["Access-Control-Allow-Origin"] = origin
        return response

    def _send_status(self, status: InputStatus) -> None:
        self._input = status
        self._send({"type": "status", "input": status})

    def _send_hint(self, hint: str | None) -> None:
        self._hint = hint
        self._send({"type": "hint", "text": hint})

    def _beat(self) -> None:
        """A page cannot see pings, so this is how it tells a quiet server from a broken line."""
        if time.monotonic() - self._sent_at > HEARTBEAT_SECONDS:
            self._send({"type": "heartbeat"})
        self._loop.call_later(1, self._beat)

    def _send(self, message: dict[str, Any]) -> None:
        self._sent_at = time.monotonic()
        broadcast(self._clients, json.dumps(message))
        for client in self._clients:
            if client.transport.get_write_buffer_size() > MOST_UNSENT_BYTES:
                client.transport.abort()

    async def _subscribe(self, client: ServerConnection) -> None:
        if len(self._clients) >= MOST_CLIENTS:
            await client.close(CloseCode.TRY_AGAIN_LATER, "too many clients")
            return
        # The system would otherwise hold megabytes for a stalled client, before we noticed.
        line = client.transport.get_extra_info("socket")
        with suppress(OSError):
            line.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SYSTEM_BUFFER_BYTES)
        hello = {
            "type": "hello",
            "version": PROTOCOL_VERSION,
            "livemer": __version__,
            "rate": self._rate,
            "source": self._source,
            "input": self._input,
            "history": list(self._history),
            "hint": self._hint,
            "time": self._time,
        }
        # With no await between these two, no estimate is missed or sent twice.
        broadcast([client], json.dumps(hello))
        self._clients.add(client)
        try:
            async for _ in client:
                await asyncio.sleep(0.01)  # Messages mean nothing; a flood slows only its sender.
        finally:
            self._clients.discard(client)
