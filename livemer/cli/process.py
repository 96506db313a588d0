"""Making a command behave alike in every shell, terminal and pipe."""

import argparse
import atexit
import errno
import gc
import glob
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from livemer.cli.messages import say
from livemer.errors import LivemerWarning

_ENDING_SIGNALS = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


class Ended(KeyboardInterrupt):
    """A signal that asks the command to end. As with Ctrl-C, everything is cleaned up."""

    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def as_a_command() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("always", LivemerWarning)
        show_warnings_with(say)
        if threading.current_thread() is threading.main_thread():
            for number in _ENDING_SIGNALS:
                if signal.getsignal(number) is signal.SIG_DFL:  # Not under `nohup`.
                    stack.callback(signal.signal, number, signal.signal(number, _end))
        yield


def hurry() -> None:
    """For a command whose whole run may take half a second."""
    sys.setswitchinterval(1e-4)  # The decoder's thread needs the interpreter after every packet.
    gc.set_threshold(50_000)  # Imports make many objects, and no garbage.
    atexit.register(gc.freeze)  # Nor is there any need to look for some on the way out.


def on_ending(stop: Callable[[], None]) -> None:
    """Makes Ctrl-C, and each signal that asks the command to end, call `stop` and not raise."""
    for number in (signal.SIGINT, *_ENDING_SIGNALS):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, lambda *_: stop())


def show_warnings_with(report: Callable[[str], None]) -> None:
    earlier = warnings.showwarning

    def show(message: Warning | str, *details: Any, **more: Any) -> None:
        if isinstance(message, LivemerWarning):
            report(str(message))
        else:
            earlier(message, *details, **more)

    warnings.showwarning = show


def expand_paths(args: argparse.Namespace) -> None:
    """Does what Windows's shells leave to the program: `~`, and patterns such as `*.wav`."""
    for name, value in vars(args).items():
        if isinstance(value, Path):
            setattr(args, name, _at_home(value))
        elif isinstance(value, list) and all(isinstance(item, Path) for item in value):
            setattr(args, name, [match for path in value for match in _matches(_at_home(path))])


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports a write to a closed pipe as an invalid argument."""
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def abandon_stdout() -> None:
    """Keeps Python's own flush at exit from failing a second time on a closed or full output."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _end(number: int, _frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # A second one must not cut the cleaning short.
    raise Ended(number)


def _at_home(path: Path) -> Path:
    return Path(os.path.expanduser(path)) if path.parts[:1] == ("~",) else path


def _matches(path: Path) -> list[Path]:
    if os.name != "nt" or os.path.exists(path):
        return [path]
    # Brackets are common in names, and are no pattern on Windows.
    return sorted(map(Path, glob.glob(str(path).replace("[", "[[]")))) or [path]
