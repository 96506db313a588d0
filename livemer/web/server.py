"""One port that serves a page, its files, its routes and its WebSocket."""

import asyncio
import errno
import json
import logging
import os
import socket
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.http11 import Request, Response

from livemer.errors import LivemerError
from livemer.estimate import MOODS, NEUTRAL_RADIUS
from livemer.palette import AXIS_COLOURS, MOOD_COLOURS, VIVID_RADIUS
from livemer.web.access import LOOPBACK, Access, is_loopback
from livemer.web.responses import refuse, respond

Handler = Callable[[ServerConnection], Awaitable[None]]
Route = Callable[[Request, dict[str, str]], Awaitable[Response]]
"""Answers a request, given also its query."""

HANDSHAKE_SECONDS = 10
MOST_CONNECTIONS = 480 if os.name == "nt" else 1 << 20
"""On Windows, the event loop fails with over 512 sockets."""
_REFUSED_PAGE = Path(__file__).with_name("shared") / "refused.html"
_MOST_REFUSALS_REPORTED = 20
_IN_USE = (errno.EADDRINUSE, 10048)  # Windows has a number of its own.
# Not `mimetypes`: on Windows it follows the registry, which often has .js wrong.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}


def _is_our_fault(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    return error is not None and not isinstance(
        error, InvalidHandshake | ConnectionClosed | ConnectionError | TimeoutError | EOFError
    )


_logger = logging.getLogger(__name__)
_logger.addFilter(_is_our_fault)  # A broken client is no reason to print a traceback.


class WebServer:
    """Takes the port when made, so that a busy one is reported before any other work.

    `page` is served at /, the files beside it at /NAME and the shared ones at /shared/NAME. Those
    files are public; the page, the `routes` and the WebSocket are guarded by `access`.
    """

    def __init__(
        self,
        page: Path,
        handler: Handler,
        *,
        port: int,
        access: Access,
        routes: Mapping[str, Route] | None = None,
        largest_message: int = 2**12,
        report: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._page = page
        self._handler = handler
        self._access = access
        self._routes = routes or {}
        self._largest_message = largest_message
        self._report = report
        self._refused: set[str] = set()
        self._files = _files_in(page.parent, "/") | _shared_files()
        self._socket = _bind(access.host, port)
        self.port: int = self._socket.getsockname()[1]

    @property
    def url(self) -> str:
        """The link to open, token included."""
        host = self._access.host
        if host in ("0.0.0.0", "::"):
            host = _address_on_network()
        query = f"?token={quote(self._access.token, safe='')}" if self._access.token else ""
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}/{query}"

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        opened: set[ServerConnection] = set()

        class Tracked(ServerConnection):
            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                opened.add(self)
                if len(opened) > MOST_CONNECTIONS:
                    self.transport.abort()

            def connection_lost(self, exc: Exception | None) -> None:
                opened.discard(self)
                super().connection_lost(exc)

        async with serve(
            self._talk,
            sock=self._socket,
            backlog=socket.SOMAXCONN,
            create_connection=Tracked,
            process_request=self._answer,
            compression=None,
            max_size=self._largest_message,
            open_timeout=HANDSHAKE_SECONDS,
            close_timeout=HANDSHAKE_SECONDS,
            server_header=None,
            logger=_logger,
        ) as server:
            try:
                yield
            finally:
                # Say goodbye, but let no stalled or half-open client hold up the exit.
                server.close()
                with suppress(TimeoutError):
                    await asyncio.wait_for(server.wait_closed(), 0.5)
                for connection in list(opened):
                    connection.transport.abort()

    @contextmanager
    def in_background(self) -> Iterator[asyncio.AbstractEventLoop]:
        """Serves from a thread of its own, whose event loop it gives."""
        loop, stop = new_event_loop(), asyncio.Event()

        async def serve_until_stopped() -> None:
            async with self.serving():
                await stop.wait()

        thread = threading.Thread(
            target=loop.run_until_complete, args=[serve_until_stopped()], daemon=True
        )
        thread.start()
        try:
            yield loop
        finally:
            loop.call_soon_threadsafe(stop.set)
            thread.join()
            loop.close()

    async def _talk(self, connection: ServerConnection) -> None:
        with suppress(ConnectionClosed):
            await self._handler(connection)

    async def _answer(self, _: ServerConnection, request: Request) -> Response | None:
        path, _mark, query_text = request.path.partition("?")
        query = dict(parse_qsl(query_text))
        host, origin, upgrade = (
            ", ".join(request.headers.get_all(name)) for name in ("Host", "Origin", "Upgrade")
        )
        if not self._access.allows_host(host):
            return refuse(HTTPStatus.FORBIDDEN, f"Open this page as {LOOPBACK} or localhost.")
        if path in self._files and not upgrade:
            return respond(*self._files[path])
        if not self._access.allows_origin(origin or None, host):
            return self._refuse_origin(origin)
        if not self._access.allows_token(query.get("token", "")):
            if path == "/" and not upgrade:
                return respond(_REFUSED_PAGE.read_bytes(), _TYPES[".html"], HTTPStatus.FORBIDDEN)
            return refuse(HTTPStatus.FORBIDDEN, "Use the whole link that livemer printed.")
        if upgrade.lower() == "websocket":
            return None
        if path == "/":
            return respond(self._page.read_bytes(), _TYPES[".html"])
        if path in self._routes:
            return await self._routes[path](request, query)
        return refuse(HTTPStatus.NOT_FOUND)

    def _refuse_origin(self, origin: str) -> Response:
        origin = origin[:200]
        message = f"refused a page from {origin}"
        if not self._access.own_page_only:
            message += f": to let it connect, add --allow-origin {origin}"
        # A refused page usually retries for ever.
        if origin not in self._refused and len(self._refused) < _MOST_REFUSALS_REPORTED:
            self._refused.add(origin)
            self._report(message)
        return refuse(HTTPStatus.FORBIDDEN, message)


def new_event_loop() -> asyncio.AbstractEventLoop:
    """Not Windows's default, which closes a server for good if a client resets as it connects."""
    loop = asyncio.SelectorEventLoop()
    loop.set_exception_handler(_ignore_too_many_open_files)
    return loop


def _ignore_too_many_open_files(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """With no file descriptor left, asyncio lets new clients wait, which needs no traceback."""
    if getattr(context.get("exception"), "errno", None) != errno.EMFILE:
        loop.default_exception_handler(context)


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=socket.SOMAXCONN)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) in _IN_USE:
            raise LivemerError(
                f"port {port} is in use, perhaps by another livemer: choose another with --port"
            ) from error
        raise LivemerError(f"cannot serve on {host}, port {port}: {error}") from error
    # Accepted sockets inherit this. asyncio sets it only on sockets that it made itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address_on_network() -> str:
    """An address, or failing that a name, by which other computers can reach this one."""
    name = socket.gethostname()
    with suppress(OSError):
        for address in socket.gethostbyname_ex(name)[2]:
            if not is_loopback(address):
                return address
    return name if "." in name else f"{name}.local"


def _files_in(folder: Path, prefix: str) -> dict[str, tuple[bytes, str]]:
    return {
        prefix + path.name: (path.read_bytes(), _TYPES[path.suffix])
        for path in folder.iterdir()
        if path.suffix in _TYPES and path.suffix != ".html"
    }


def _shared_files() -> dict[str, tuple[bytes, str]]:
    constants = {
        "AXIS_COLOURS": AXIS_COLOURS,
        "MOODS": MOODS,
        "MOOD_COLOURS": MOOD_COLOURS,
        "NEUTRAL_RADIUS": NEUTRAL_RADIUS,
        "VIVID_RADIUS": VIVID_RADIUS,
    }
    module = "".join(f"export const {k} = {json.dumps(v)};\n" for k, v in constants.items())
    files = _files_in(Path(__file__).with_name("shared"), "/shared/")
    return files | {"/shared/constants.js": (module.encode(), _TYPES[".js"])}
