"""Putting on a live session, for `listen`, `demo` and `file --play`."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import NamedTuple

from livemer.audio.events import Source
from livemer.audio.portaudio import native_errors_hidden
from livemer.cli.desks import check_desk_options, open_desks
from livemer.cli.live_options import DEFAULT_PORT, LIVE_RATE
from livemer.cli.messages import said, say
from livemer.cli.process import on_ending, show_warnings_with
from livemer.errors import LivemerError
from livemer.live.session import Session
from livemer.model import load_model
from livemer.outputs.broadcast import Broadcaster
from livemer.outputs.commentary import Commentary
from livemer.outputs.lines import Lines, write_all
from livemer.outputs.spool import Spool
from livemer.web.access import LOOPBACK, Access, is_loopback, new_token


class Live(NamedTuple):
    session: Session
    server: Broadcaster


@contextmanager
def live_session(
    args: argparse.Namespace, open_source: Callable[[], Source], duration: float | None = None
) -> Iterator[Live]:
    """A session with its server and desks, ready to be shown."""
    check_desk_options(args)
    rate, host = args.rate or LIVE_RATE, args.host or LOOPBACK
    model = load_model(args.model, assume_music=getattr(args, "assume_music", False))
    token = args.token or (None if is_loopback(host) else new_token())
    with ExitStack() as stack:
        stack.enter_context(native_errors_hidden())
        source = stack.enter_context(closing(open_source()))
        session = Session(source, model, rate=rate, smooth=args.smooth or 0, duration=duration)
        show_warnings_with(session.notice)
        server = Broadcaster(
            port=DEFAULT_PORT if args.port is None else args.port,
            access=Access(host, token, tuple(args.allow_origin)),
            rate=rate,
            report=session.notice,
        )
        stack.enter_context(server.serving())
        session.sinks += [server, *open_desks(args, stack, session.notice)]
        yield Live(session, server)


def show(live: Live, format: str | None, *, piped: str, named: bool = False) -> None:
    """Runs the session to its end: in the terminal UI, or as rows in `format` or else `piped`."""
    session, server = live
    say(f"visualiser at {server.url}  WebSocket at {server.url.replace('http', 'ws', 1)}")
    if not format and sys.stdout.isatty() and sys.stderr.isatty() and _take_keyboard():
        _show_in_terminal(session, server)
        return
    has_others = len(session.sinks) > 1
    verb = "playing" if session.source.kind == "playback" else "listening to"
    with _unblocked_say() as tell:
        lines = Lines(
            format or piped,
            named=named,
            report=tell,
            is_alone=lambda: not (has_others or server.is_in_use),
        )
        session.sinks += [lines, Commentary(tell, verb)]
        with closing(lines), suppress(KeyboardInterrupt):  # This is how a show is meant to end.
            session.run()
    session.sinks[-1] = Commentary(say, verb)  # A recording may yet report as it closes.


@contextmanager
def _unblocked_say() -> Iterator[Callable[[str], None]]:
    """Standard error can stall or close too, as when it shares the rows' pipe."""

    def write(data: bytes) -> None:
        with suppress(OSError):
            write_all(sys.stderr.fileno(), data)

    def tell(message: str) -> None:
        spool.put(f"{said(message)}\n".encode(sys.stderr.encoding, "replace"))

    spool = Spool(write)
    try:
        yield tell
    finally:
        spool.finish()


def _show_in_terminal(session: Session, server: Broadcaster) -> None:
    from livemer.outputs.terminal.app import LiveApp

    app = LiveApp(session, url=server.url, clients=lambda: server.clients)
    on_ending(session.stop)
    app.run(mouse=False)  # Leaves the link free to be selected and clicked.
    for message in list(app.scene.notices):
        say(message)
    session.sinks.append(Commentary(say, ""))
    if app.failure:
        raise app.failure
    if app.return_code:
        raise LivemerError("the terminal UI failed: add --format jsonl to run without it")


def _take_keyboard() -> bool:
    """The UI reads keys from standard input, which may be the audio's pipe, read by a duplicate."""
    if not os.isatty(0):
        try:
            with open("CONIN$" if os.name == "nt" else "/dev/tty", "r+b", 0) as terminal:
                os.dup2(terminal.fileno(), 0)
        except OSError:
            return False
    return True
