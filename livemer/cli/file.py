"""`livemer file`."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import TextIO

from livemer.audio.file import AudioFile
from livemer.audio.search import find_audio
from livemer.cli import live_options, options
from livemer.cli.messages import say
from livemer.cli.progress import progress
from livemer.errors import LivemerError
from livemer.files import check_outputs, written_whole
from livemer.outputs.exports import EXPORTERS, ROW_FORMATS, export, row_format
from livemer.outputs.tables import RowWriter
from livemer.tracing import FileTrace, Tracing, each_trace

_NAME = "{name}"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    live_options.add_rate(parser, "1, or 10 with --play or --cues")
    live_options.add_format(parser, "csv")
    target = parser.add_mutually_exclusive_group()
    target.add_argument(
        "-o",
        "--output",
        type=Path,
        help=f"write .csv, .jsonl, .jams, .txt (Audacity labels), .svl (Sonic Visualiser), .png or "
        f".svg; with {_NAME} in the path, one file for each input",
    )
    target.add_argument("--play", action="store_true", help="play, with the UI and live outputs")
    parser.add_argument(
        "--start", type=live_options.seconds, default=0.0, metavar="TIME", help="such as 90 or 1:30"
    )
    parser.add_argument(
        "--duration", type=live_options.duration, metavar="TIME", help="(default: to the end)"
    )
    parser.add_argument("--cues", action="store_true", help="give cues in place of the trace")
    parser.add_argument(
        "--offline", action="store_true", help="use what follows each moment too: no lag"
    )
    options.add_explain(parser)
    options.add_assume_music(parser)
    options.add_overwrite(parser)
    options.add_model(parser)
    live_options.add_playback(parser)
    live_options.add_outputs(parser)


def run(args: argparse.Namespace) -> int:
    paths = list(find_audio(args.paths))
    if not paths:
        raise LivemerError(f"there is no audio or video in {', '.join(map(str, args.paths))}")
    _refuse_idle_options(args)
    if args.play:
        return _play(paths, args)
    if option := live_options.first_live_option(args):
        raise LivemerError(f"{option} works in real time: add --play")
    if args.duration and args.duration < 1:
        raise LivemerError("--duration must be at least 1 second, which one estimate needs")
    failures: list[LivemerError] = []
    traces = _good_traces(paths, args, failures)
    if args.output:
        _write_files(traces, paths, args)
    elif args.format or not sys.stdout.isatty():
        _write_rows(traces, sys.stdout, args.format or "csv")
    elif args.cues or args.explain:
        _write_rows(traces, sys.stdout, "table")
    else:
        _print_charts(traces)
    return 1 if failures else 0


def _refuse_idle_options(args: argparse.Namespace) -> None:
    for one, other in product(("play", "cues"), ("cues", "offline", "explain")):
        if one != other and getattr(args, one) and getattr(args, other):
            raise LivemerError(f"--{other} does not go with --{one}: leave one of them out")
    suffix = args.output.suffix.lower() if args.output and not args.format else ""
    for option, suffixes in (("cues", (".txt",)), ("explain", (".png", ".svg"))):
        if getattr(args, option) and suffix in EXPORTERS.keys() - suffixes:
            choices = " ".join([*ROW_FORMATS, *suffixes])
            raise LivemerError(f"{suffix} cannot hold what --{option} gives: use one of {choices}")


def _good_traces(
    paths: list[Path], args: argparse.Namespace, failures: list[LivemerError]
) -> Iterator[FileTrace]:
    settings = {field.name: getattr(args, field.name) for field in fields(Tracing)}
    settings["rate"] = args.rate or (live_options.LIVE_RATE if args.cues else 1)
    results = each_trace(paths, Tracing(**settings))
    for result in progress(results, "Tracing", len(paths)) if len(paths) > 1 else results:
        if isinstance(result, LivemerError):
            say(str(result))
            failures.append(result)
        else:
            yield result


def _write_rows(traces: Iterable[FileTrace], stream: TextIO, format: str) -> None:
    rows = None
    for trace in traces:
        rows = rows or RowWriter(stream, format, ("file", *trace.tracing.fields))
        name = str(trace.audio)
        for each in trace.rows:
            rows.write({"file": name, **each.as_row()})
    if rows:
        rows.close()


def _print_charts(traces: Iterable[FileTrace]) -> None:
    from rich.console import Console

    from livemer.outputs.overview import Overview
    from livemer.outputs.terminal.chart import print_chart

    for trace in traces:
        print_chart(Console(), str(trace.audio), Overview.of(trace.rows, trace.start))


def _write_files(traces: Iterator[FileTrace], paths: list[Path], args: argparse.Namespace) -> None:
    output, one_each = args.output, _NAME in str(args.output)
    outputs = {path: Path(str(output).replace(_NAME, path.stem)) for path in paths}
    check_outputs(dict.fromkeys(outputs.values()), [*paths, args.model], overwrite=args.overwrite)
    format = None
    if output.suffix.lower() not in EXPORTERS or args.format:
        format = row_format(output, args.format, [*ROW_FORMATS, *EXPORTERS])
    if one_each:
        shared, count = Counter(str(o).casefold() for o in outputs.values()).most_common(1)[0]
        if count > 1:
            raise LivemerError(f"{count} inputs would be written to {shared}: trace them apart")
    elif len(paths) > 1 and not format:
        example = output.with_name(_NAME + output.suffix)
        raise LivemerError(f'a {output.suffix} file holds one trace: use -o "{example}"')
    for trace in traces:  # With no good trace, nothing is written, and nothing replaced.
        with written_whole(outputs[trace.audio]) as draft:
            if format:
                with draft.open("w", encoding="utf-8", newline="") as stream:
                    _write_rows(chain([trace], () if one_each else traces), stream, format)
            else:
                export(trace, draft, output.suffix)


def _play(paths: list[Path], args: argparse.Namespace) -> int:
    from livemer.audio.player import Piece, Player
    from livemer.cli.show import live_session, show

    if len(paths) == 1:
        AudioFile(paths[0]).close()  # If it is bad, nothing needs to start.
    pieces = [Piece(str(path), partial(_from, path)) for path in paths]
    player = partial(
        Player, pieces, start=args.start, duration=args.duration, mute=args.mute, loop=args.loop
    )
    with live_session(args, player) as live:
        show(live, args.format, piped="csv", named=True)
    source = live.session.source
    return 1 if isinstance(source, Player) and source.failures else 0


def _from(path: Path, start: float) -> AudioFile:
    return AudioFile(path, start=start)
