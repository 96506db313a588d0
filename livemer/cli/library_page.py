"""Serving one of the library's pages until the user stops it."""

import argparse
from typing import TYPE_CHECKING

from livemer.cli.library_options import model_with_values
from livemer.cli.messages import say
from livemer.cli.process import on_ending
from livemer.cli.ranges import within

if TYPE_CHECKING:
    from livemer.library.index.scores import Scores
    from livemer.library.pages.following import FollowedLibrary
    from livemer.web.server import WebServer


def add_page(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=within(0, 65535, int), default=0, metavar="N", help="default: a free one"
    )
    parser.add_argument("--no-open", action="store_true", help="print the link, and open nothing")


def followed_library(scores: Scores, args: argparse.Namespace) -> FollowedLibrary:
    from livemer.library.pages.following import FollowedLibrary

    return FollowedLibrary(scores, model_with_values(scores, args))


def serve(server: WebServer, args: argparse.Namespace) -> None:
    import asyncio
    import threading
    import webbrowser

    from livemer.web.server import new_event_loop

    async def until_stopped() -> None:
        async with server.serving():
            print(server.url, flush=True)
            say("open that link in a browser; Ctrl-C stops")
            if not args.no_open:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
            while not stopped.is_set():
                await asyncio.sleep(0.2)

    stopped = threading.Event()
    on_ending(stopped.set)  # An exception could land in the middle of saving a choice.
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.run(until_stopped())
