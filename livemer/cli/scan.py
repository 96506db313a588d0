"""`livemer scan`: index a music collection."""

import argparse
import os
from collections import Counter
from pathlib import Path

from livemer.audio.search import Walk, as_listed
from livemer.cli import library_options as options
from livemer.cli.messages import say
from livemer.cli.options import add_assume_music
from livemer.cli.progress import progress
from livemer.errors import LivemerError

_SOUND_OF = {"other": "talk or noise", "silence": "silence"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    removal = parser.add_mutually_exclusive_group()
    removal.add_argument(
        "--prune", action="store_true", help="also drop the data of files that are missing"
    )
    removal.add_argument(
        "--forget", action="store_true", help="take the folders out of the library instead"
    )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="PATTERN",
        help='leave out the files and folders that match, such as Podcasts or "*.wav"',
    )
    add_assume_music(parser)
    options.add_library(parser)


def run(args: argparse.Namespace) -> int:
    from livemer.library.index.analysis import Job
    from livemer.library.index.database import shrink
    from livemer.library.index.removal import count_missing, forget, prune
    from livemer.library.index.scan import read_files, survey
    from livemer.model import model_digest

    typed = [Path(os.path.realpath(folder)) for folder in args.folders]
    roots, walk = list(map(as_listed, typed)), Walk(args.exclude)
    library = options.library_path(args).absolute()
    with options.opened_scores(args, create=not args.forget) as scores:
        if args.forget:
            say(f"files forgotten: {forget(scores.database, [*typed, *roots])}")
            shrink(scores.database)
            return 0
        found = survey(scores, roots, walk, assume_music=args.assume_music)
        _say_passed_over(walk)
        unreached = [root for root in roots if root not in found.reached]
        for root in unreached:
            cause = "holds no audio that can be read" if os.path.exists(root) else "is not there"
            say(f"{root} {cause}, so nothing was changed: check the name, or plug in the drive")
        if not found.reached:
            return 1

        model = args.model and args.model.absolute()
        job = Job(
            library, scores.summariser_id, model, model_digest(scores.model), args.assume_music
        )
        counts = Counter({"analysed": 0, "unchanged": found.unchanged})
        results = read_files(scores, found.to_read, job)
        for path, result in progress(results, "Scanning", len(found.to_read)):
            if isinstance(result, LivemerError):
                say(f"skipped {result}")
                counts["skipped"] += 1
            else:
                counts["analysed" if result else "moved, copied or retagged"] += 1
                if result not in (None, "music"):
                    say(f"taken for {_SOUND_OF[str(result)]}, and left out of searches: {path}")
                    counts["not music"] += 1
        if earlier := [path.name for path in found.not_music]:
            say(f"still left out of searches, as not music: {_some(earlier, 5)}")
            counts["not music"] += len(earlier)
        if counts.get("not music") and not args.assume_music:
            say("if one of those is a song, scan it with --assume-music")
        options.rescore(scores)
        if args.prune:
            counts["pruned"], kept = prune(scores.database, found.reached)
            for drive, count in kept.items():
                say(
                    f"kept {count} at {drive}, which may be an unplugged drive: if not, --forget it"
                )
        elif missing := count_missing(scores.database, found.reached):
            counts["no longer there"] = missing
        shrink(scores.database)
    say(", ".join(f"{count} {what}" for what, count in counts.items()) + f"; library: {library}")
    nothing_readable = counts["skipped"] == len(found.to_read) and not found.unchanged
    return int(bool(unreached) or nothing_readable)


def _say_passed_over(walk: Walk) -> None:
    kinds = [f"{count} {suffix}" for suffix, count in walk.other_suffixes.most_common()]
    if kinds:
        say(f"passed over files that are not named as audio: {_some(kinds, 12)}")
    if walk.left_out:
        say(f"left out, as excluded or the system's: {_some([x.name for x in walk.left_out], 5)}")


def _some(items: list[str], most: int) -> str:
    items = list(dict.fromkeys(items))
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if items[most:] else "")
