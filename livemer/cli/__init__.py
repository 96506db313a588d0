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

GROUPS = {
    "for a show": {
        "demo": "watch a synthesised piece move across the plane",
        "listen": "follow a microphone, the computer's output or a pipe",
        "devices": "list the inputs that listen can open",
    },
    "for a collection": {
        "scan": "index a music collection",
        "find": "find songs near a point, a mood or another song",
        "playlist": "make a playlist that follows a path on the plane",
        "browse": "open the collection as a map",
        "export": "print every song in the collection",
        "tag": "write moods into the songs' tags",
        "annotate": "judge songs in tournaments of pairs",
    },
    "for a study": {
        "file": "trace audio files, second by second",
        "rank": "give one value for each whole song",
        "adapt": "fit the model to your ratings or judgements",
        "train": "fit a new model to rated music",
        "evaluate": "measure accuracy on rated music",
    },
}
COMMANDS = {name: summary for group in GROUPS.values() for name, summary in group.items()}
_EXTRA_OF = dict.fromkeys(("gpytorch", "scipy", "sklearn", "threadpoolctl", "torch"), "train")
_EXTRA_OF["rtmidi"] = "midi"
_DECODING_COMMANDS = {"file", "rank", "scan", "tag"}
_FITTING_COMMANDS = {"train", "evaluate"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        say(f"{message} (see `{self.prog} --help`)")
        sys.exit(2)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from livemer.model import load_model, model_digest

        print(f"livemer {__version__}\nmodel {model_digest(load_model())}")
        parser.exit()


def _overview() -> str:
    groups = (
        "\n".join([f"{title}:", *(f"  {name:10}{summary}" for name, summary in group.items())])
        for title, group in GROUPS.items()
    )
    return "\n\n".join(["Hears music and says how it feels.", *groups])


def _run(argv: Sequence[str]) -> int:
    parser = _Parser(
        prog="livemer",
        usage="livemer COMMAND [options]",
        description=_overview(),
        epilog="`livemer COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--version", action=_Version, nargs=0, help="show the release and its model's hash"
    )
    commands = parser.add_subparsers(
        prog="livemer", dest="command", metavar="COMMAND", help=argparse.SUPPRESS
    )
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, description=summary)
        if name in argv[:1]:  # Only the chosen command pays for its imports.
            if name not in _FITTING_COMMANDS:
                # The matrices are small: more BLAS threads would only spin between blocks.
                os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            if name in _DECODING_COMMANDS:
                process.hurry()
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
            if not (extra := _EXTRA_OF.get((error.name or "").partition(".")[0])):
                raise
            say(f'this needs {error.name}: in livemer\'s folder, run `pip install ".[{extra}]"`')
    return 1
