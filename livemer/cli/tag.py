"""`livemer tag`: moods in the songs' own tags."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from livemer.cli import library_options as options
from livemer.cli.messages import say
from livemer.cli.options import add_assume_music
from livemer.cli.progress import progress
from livemer.errors import LivemerError
from livemer.estimate import Estimate
from livemer.outputs.tables import FORMATS, RowWriter

if TYPE_CHECKING:
    from livemer.library.index.collection import Collection

_FIELDS = ("file", "mood", "energy", "valence", "comment", "result")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files or folders")
    parser.add_argument("--write", action="store_true", help="without this, nothing is changed")
    parser.add_argument("--comment", action="store_true", help='put "Energy 7" in the comment too')
    parser.add_argument(
        "--overwrite", action="store_true", help="replace values that someone else wrote"
    )
    parser.add_argument("--remove", action="store_true", help="take out what livemer wrote")
    parser.add_argument("--format", choices=FORMATS, help="default: a table, or CSV when piped")
    add_assume_music(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> int:
    from livemer.audio.search import find_audio

    paths = list({os.path.realpath(path): path for path in find_audio(args.paths)}.values())
    if not paths:
        raise LivemerError(f"there are no audio files in {', '.join(map(str, args.paths))}")
    counts: Counter[str] = Counter()
    with ExitStack() as stack:
        collection = _collection(args, stack)
        rows = RowWriter(sys.stdout, options.chosen_format(args), _FIELDS)
        stack.callback(rows.close)
        estimates = ((x, None) for x in paths) if args.remove else _rated(paths, collection, args)
        for path, estimate in progress(estimates, "Tagging", len(paths)):
            try:
                row = _tagged(path, estimate, collection, args)
            except LivemerError as error:
                say(f"skipped {error}")
                counts["skipped"] += 1
            else:
                rows.write({"file": str(path), **row})
                counts[row["result"].partition(";")[0]] += 1
    say(", ".join(f"{what}: {count}" for what, count in counts.items()))
    if not args.write:
        say("no file was changed: add --write")
    return int("skipped" in counts)


def _collection(args: argparse.Namespace, stack: ExitStack) -> Collection | None:
    """The library saves listening again, but is not needed."""
    from livemer.library.index.collection import Collection
    from livemer.library.index.filters import Filter

    if not options.library_path(args).exists():
        return None
    scores = stack.enter_context(options.opened_scores(args))
    options.rescore(scores)
    return Collection(scores.database, scores.model_id, Filter(folders=args.paths))


def _rated(
    paths: list[Path], collection: Collection | None, args: argparse.Namespace
) -> Iterator[tuple[Path, Estimate | LivemerError]]:
    from livemer.model import load_model
    from livemer.parallel import each_file
    from livemer.song import predict_songs, summarise_file

    model, unknown = load_model(args.model), []
    for path in paths:
        if song := collection and collection.at(path):
            yield path, song.estimate
        else:
            unknown.append(path)
    for path, heard in each_file(summarise_file, unknown, args.model, args.assume_music):
        yield path, heard if isinstance(heard, LivemerError) else predict_songs(model, [heard])[0]


def _tagged(
    path: Path,
    estimate: Estimate | LivemerError | None,
    collection: Collection | None,
    args: argparse.Namespace,
) -> dict[str, Any]:
    """With no estimate, livemer's fields are removed."""
    from livemer.library.index.stamps import stamp_of
    from livemer.tagging import edits
    from livemer.tagging.formats import open_fields
    from livemer.tagging.values import tag_values
    from livemer.tagging.writing import naming, write_fields

    if isinstance(estimate, LivemerError):
        raise estimate
    if estimate and estimate.state != "music":
        return {"result": "not music"}
    values = tag_values(estimate) if estimate else {}
    with naming(path):
        fields = open_fields(path)
        asked = {"comment": args.comment, "overwrite": args.overwrite}
        edit = edits.adding(fields, values, **asked) if values else edits.removing(fields)
        if edit.changes and args.write:
            song = collection and collection.at(path)
            write_fields(path, edit.changes)
            if collection and song:  # Its audio and its title are the same, so no scan is needed.
                query = "UPDATE files SET stamp = ? WHERE id = ?"
                collection.database.execute(query, [stamp_of(path), song.id])
    done, to_do = ("removed", "to remove") if args.remove else ("written", "to write")
    result = "unchanged" if not edit.changes else done if args.write else to_do
    if edit.kept:
        result += f"; kept another's {' and '.join(edit.kept)}"
    comment = edit.changes.get("comment", fields.get("comment")) if args.comment else []
    return {**values, "comment": "; ".join(comment), "result": result}
