"""Using every core: a job for each file, or within one file, decoding beside the analysis."""

import os
import queue
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from livemer.errors import LivemerError, LivemerWarning

_WORTH_WORKERS_BYTES = 12_000_000  # Less is done before the workers would have started.
_ITEMS_AHEAD = 4
_every_core_is_busy = threading.Event()


def made_ahead[Result](items: Iterator[Result]) -> Generator[Result]:
    """The same items, made on another thread, which has ended once this is closed."""
    if _every_core_is_busy.is_set():
        yield from items
        return
    ready: queue.SimpleQueue[Any] = queue.SimpleQueue()
    room, closed = threading.Semaphore(_ITEMS_AHEAD), threading.Event()

    def make() -> None:
        try:
            while room.acquire() and not closed.is_set():
                ready.put(next(items))
        except BaseException as error:
            ready.put(error)

    (thread := threading.Thread(target=make, daemon=True)).start()
    try:
        while not isinstance(item := ready.get(), BaseException):
            room.release()
            yield item
        if not isinstance(item, StopIteration):
            raise item
    finally:
        closed.set()
        room.release()
        if not sys.is_finalizing():
            thread.join()


def each_file[Result](
    function: Callable[..., Result], paths: Iterable[Path], *arguments: Any
) -> Iterator[tuple[Path, Result | LivemerError]]:
    """`function(path, *arguments)` for each path, in order. A bad file's result is its error."""
    paths = list(paths)
    if len(paths) < 2 or not _worth_workers(paths):
        yield from (_attempt(function, path, arguments) for path in paths)
    else:
        yield from on_every_core(_attempt, ((function, path, arguments) for path in paths))


def on_every_core[Result](
    function: Callable[..., Result], calls: Iterable[tuple]
) -> Iterator[Result]:
    """`function(*call)` for each call, in order."""
    import logging
    import signal

    from joblib import Parallel, delayed

    # Neither a reader that stops early nor a worker that joblib renews is the user's concern.
    warnings.filterwarnings("ignore", ".*(adjusting the input task iterator|A worker stopped)")
    logging.getLogger("concurrent.futures").disabled = True
    workers = Parallel(-1, return_as="generator", initializer=_serve, initargs=_lifeline()[:1])
    # Workers ignore Ctrl-C; the parent stops them. The first ones inherit that, since they spend
    # a while importing before their initializer runs.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        results = workers(delayed(_with_warnings)(function, call) for call in calls)
    finally:
        signal.signal(signal.SIGINT, handler)
    for result, messages in results:
        for message in messages:
            warnings.warn(message, stacklevel=1)
        yield result


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that nothing is written to. Only this process holds the end that would."""
    from multiprocessing import Pipe

    return Pipe(duplex=False)


def _serve(lifeline: Any) -> None:
    """A worker ends with its parent, even one that was killed."""
    import signal

    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _every_core_is_busy.set()
    threading.Thread(target=end_with_parent, daemon=True).start()


def _with_warnings[Result](
    function: Callable[..., Result], call: tuple
) -> tuple[Result, list[Warning]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", LivemerWarning)
        result = function(*call)
    return result, [each.message for each in caught if isinstance(each.message, LivemerWarning)]


def _worth_workers(paths: list[Path]) -> bool:
    if len(paths) > 50:
        return True
    return sum(map(os.path.getsize, filter(os.path.isfile, paths))) > _WORTH_WORKERS_BYTES


def _attempt[Result](
    function: Callable[..., Result], path: Path, arguments: tuple
) -> tuple[Path, Result | LivemerError]:
    try:
        return path, function(path, *arguments)
    except LivemerError as error:
        return path, error
