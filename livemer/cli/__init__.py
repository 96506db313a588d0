"""The `livemer` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from livemer import __version__
from livemer.cli import process
from livemer.cli.messages import say
from livemer.errors import LivemerError

COMMANDS = {
    "demo": "watch a synthesised piece move across the plane",
    "listen": "follow a microphone, the computer's output or a pipe",
    "devices": "list the inputs that listen can open",
    "file": "trace audio files, second by second",
    "rank": "give one value for each whole song",
    "scan": "index a music collection",
    "find": "find songs near a point, a mood or another song",
    "playlist": "make a playlist that follows a path on the plane",
    "browse": "open the collection as a map",
    "annotate": "judge songs in tournaments of pairs",
    "adapt": "fit a model to your judgements",
    "train": "fit a model to rated music",
    "evaluate": "measure accuracy on rated music",
}
_TRAIN_EXTRA = ("gpytorch", "scipy", "sklearn", "threadpoolctl", "torch")
_FITTING_COMMANDS = {"train", "evaluate"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(f"{message} (see `{self.prog} --help`)")
        sys.exit(2)


def _run(argv: Sequence[str]) -> int:
    parser = _Parser(prog="livemer", description="Hears music and says how it feels.")
    parser.add_argument("--version", action="version", version=f"livemer {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:  # Only the chosen command pays for its imports.
            if name not in _FITTING_COMMANDS:
                # The matrices are small: more BLAS threads would only spin between blocks.
                os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            module = import_module(f"livemer.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 0
    process.expand_paths(args)
    status = args.run(args)
    sys.stdout.flush()
    return status or 0


def main(argv: Sequence[str] | None = None) -> int:
    with process.as_a_command():
        try:
            return _run(sys.argv[1:] if argv is None else argv)
        except process.Ended as ended:
            return 128 + ended.number
        except KeyboardInterrupt:
            return 130
        except LivemerError as error:
            say(str(error))
        except OSError as error:
            process.abandon_stdout()
            if process.is_closed_pipe(error):
                return 0
            say(f"{error.filename or 'cannot go on'}: {error.strerror or error}")
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] not in _TRAIN_EXTRA:
                raise
            say(f'this needs {error.name}: in livemer\'s folder, run `pip install ".[train]"`')
    return 1
