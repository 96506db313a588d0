"""Times every interface, on short and long inputs, beside a floor and two peers.

    python tools/benchmark.py [--music FILE] [--corpus FOLDER] [--vibenet PROGRAM] [--only PART...]

It runs on Linux, with the `dev` extra; the `live` and `library` parts need what their own
scripts do. vibenet (PyPI) belongs in an environment of its own.
"""

import argparse
import os
import pickle
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from measuring import (
    LIVEMER,
    MEGABYTE,
    SONG_SECONDS,
    make_songs,
    peak_memory,
    report,
    timed,
    write_mp3,
)

from livemer import Tracker
from livemer.audio.file import AudioFile

TOOLS = Path(__file__).parent
PARTS = ("file", "folder", "push", "memory", "train", "live", "library")
FOLDER_SONGS = 60
FLOOR = """
import sys, av
with av.open(sys.argv[1]) as file:
    resampler = av.AudioResampler("flt", "mono", 22050)
    for frame in file.decode(audio=0):
        for part in resampler.resample(frame):
            part.to_ndarray()
"""
FIT = """
import pickle, sys, time
from livemer.training.recipe import Recipe
from livemer.training.fitting.model import fit_model
dataset = pickle.load(open(sys.argv[1], "rb"))
fit_model(dataset, Recipe())
"""


def watched(*command: object) -> tuple[float, float]:
    """A process's seconds and peak megabytes."""
    start, peak = time.perf_counter(), 0.0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                peak = max(peak, peak_memory(process))
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, peak / MEGABYTE


def lengthened(song: Path, times: int) -> Path:
    """MP3 frames can simply follow one another."""
    with AudioFile(song) as source:
        frames = b"".join(map(bytes, source.packets()))
    with (path := song.parent.with_name(f"{times}.mp3")).open("wb") as file:
        for _ in range(times):
            file.write(frames)
    return path


def time_files(songs: Path, args: argparse.Namespace) -> None:
    report("`livemer --help`", f"{timed(*LIVEMER, '--help', runs=9):.2f} s", "0.2 s")
    song = songs / "0.mp3"
    short = write_mp3(songs.with_name("short.mp3"), 10, args.music)
    for name, path, runs in (
        ("10 s", short, 7),
        ("3 min", song, 7),
        ("1 h", lengthened(song, 20), 1),
    ):
        commands = {
            "the floor: decode and resample": [sys.executable, "-c", FLOOR, path],
            "`file`": [*LIVEMER, "file", path],
            "`file --rate 10`": [*LIVEMER, "file", path, "--rate", 10],
            "`file --cues`": [*LIVEMER, "file", path, "--cues"],
            "`file --offline`": [*LIVEMER, "file", path, "--offline"],
            "`file --explain`": [*LIVEMER, "file", path, "--explain"],
            "`rank`": [*LIVEMER, "rank", path],
            "`livemer.track`": [
                sys.executable,
                "-c",
                f"import livemer; list(livemer.track({str(path)!r}))",
            ],
        }
        # In turns, so that a slow spell of the machine falls on all alike.
        turns = [[timed(*command) for command in commands.values()] for _ in range(runs)]
        seconds = dict(zip(commands, map(statistics.median, zip(*turns, strict=True)), strict=True))
        if runs > 1:
            seconds["the features alone, in librosa"] = timed(
                sys.executable, TOOLS / "plain_librosa.py", path, runs=3
            )
            if args.vibenet:
                seconds["vibenet, one value"] = timed(args.vibenet, path, runs=3)
        floor = next(iter(seconds.values()))
        for what, taken in seconds.items():
            target = "at most 2×; the goal is 1.5×" if (name, what) == ("3 min", "`file`") else ""
            report(f"{name} MP3, {what}", f"{taken:.2f} s, {taken / floor:.1f}× the floor", target)


def time_folder(songs: Path) -> None:
    length = sum(path.stat().st_size for path in songs.iterdir()) / (192_000 / 8)
    for command in ("file", "rank"):
        speed = length / timed(*LIVEMER, command, songs)
        report(f"`{command}`, a folder of {FOLDER_SONGS} MP3s", f"{speed:.0f}× real time", "700×")
    copy = shutil.copytree(songs, songs.with_name("tagged"))
    library = ("--library", songs.with_name("tagged.db"))
    timed(*LIVEMER, "scan", copy, *library)
    for what in ("the first time", "again"):
        taken = timed(*LIVEMER, "tag", copy, "--write", *library)
        report(f"`tag --write`, {FOLDER_SONGS} scanned MP3s, {what}", f"{taken:.1f} s")


def time_push(song: Path) -> None:
    with AudioFile(song, duration=60) as file:
        samples = np.vstack(list(file.blocks()))
    for size, rate in ((128, 1), (128, 10), (len(samples), 1)):
        tracker, start = Tracker(file.sample_rate, file.channels, rate), time.perf_counter()
        for at in range(0, len(samples), size):
            tracker.push(samples[at : at + size])
        what = f"`Tracker.push`, stereo, blocks of {size:,}, {rate} a second"
        report(what, f"{60 / (time.perf_counter() - start):.0f}× real time", "100×" * (size == 128))


def measure_memory(song: Path) -> None:
    for name, path in (("3 minutes", song), ("10 hours", lengthened(song, 36_000 // SONG_SECONDS))):
        for command, *more in (["file"], ["scan", "--library", song.parent.with_name("memory.db")]):
            peak = watched(*LIVEMER, command, path, *more)[1]
            report(f"`{command}`, {name}: peak memory", f"{peak:.0f} MB", "under 200 MB")


def time_training(corpus: Path, scratch: Path) -> None:
    """Extraction is linear by construction, so the larger set is made from jittered windows."""
    from livemer.training.corpora import read_corpora
    from livemer.training.dataset import prepare
    from livemer.training.recipe import Recipe

    env = os.environ | {"XDG_CACHE_HOME": str(scratch / "cache")}
    for cache in ("empty", "full"):
        taken = timed(
            *LIVEMER, "train", corpus, "-o", scratch / "model.npz", "--overwrite", env=env
        )
        report(f"`train`, with the feature cache {cache}", f"{taken:.0f} s")
    taken = timed(*LIVEMER, "adapt", corpus, "-o", scratch / "adapted.npz")
    report("`adapt`", f"{taken:.0f} s")
    dataset, rng = prepare(read_corpora([corpus]), Recipe()), np.random.default_rng(0)
    jitter = 0.2 * np.concatenate(dataset.windows).std(axis=0)
    for copies in (1, 3, 10):
        examples = [
            e._replace(
                clip=e.clip + copy * len(dataset.clips),
                windows=e.windows + jitter * rng.standard_normal(len(jitter), np.float32),
            )
            for copy in range(copies)
            for e in dataset.examples
        ]
        larger = replace(
            dataset,
            clips=dataset.clips * copies,
            folds=np.tile(dataset.folds, copies),
            examples=examples,
        )
        (path := scratch / "dataset").write_bytes(pickle.dumps(larger))
        taken, peak = watched(sys.executable, "-c", FIT, path)
        report(
            f"fitting {len(larger.clips):,} clips", f"{taken:.0f} s, {peak:,.0f} MB", "about linear"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--music", type=Path, help="what the MP3s hold (default: the demo's piece)")
    parser.add_argument(
        "--corpus", type=Path, help="rated music, without which `train` is left out"
    )
    parser.add_argument("--vibenet", default=shutil.which("vibenet"), help="its program")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    print("| What | Measured | Target |\n| --- | --- | --- |", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        songs = make_songs(Path(scratch) / "songs", FOLDER_SONGS, args.music)
        parts = {
            "file": lambda: time_files(songs, args),
            "folder": lambda: time_folder(songs),
            "push": lambda: time_push(songs / "0.mp3"),
            "memory": lambda: measure_memory(songs / "0.mp3"),
            "train": lambda: args.corpus and time_training(args.corpus, Path(scratch)),
            "live": lambda: subprocess.run(
                [sys.executable, TOOLS / "benchmark_live.py"], check=True
            ),
            "library": lambda: subprocess.run(
                [sys.executable, TOOLS / "benchmark_library.py", "--folder", songs], check=True
            ),
        }
        for part in args.only:
            parts[part]()


if __name__ == "__main__":
    main()
