"""Times the library's commands, each as a whole process, and its map in Chromium.

    python tools/benchmark_library.py [--folder FOLDER] [--songs 100000]

The scan reads FOLDER, or else 3-minute MP3s made from the demo piece. The large index gives empty
files random blends of the scanned songs' summaries. It has no traces, which none of the
timed commands read.
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import LIVEMER, make_songs, report, serving, timed

from livemer.library.index.database import SONG_TABLES, open_library, transaction
from livemer.library.index.stamps import stamp_of
from livemer.library.index.summaries import VECTOR_ROWS, VECTOR_TYPE
from livemer.library.index.words import words_of

GENRES = ("Jazz", "Deep House", "Rock", "Classical")
FRAMES = """() => {
    window.gaps = [];
    let last = performance.now();
    requestAnimationFrame(function tick(now) {
        gaps.push(now - last);
        last = now;
        requestAnimationFrame(tick);
    });
}"""


def make_large_index(library: Path, folder: Path, count: int) -> None:
    random = np.random.default_rng(0)
    with open_library(library) as database, transaction(database):
        query = "SELECT summariser, vectors FROM summaries WHERE state = 'music'"
        summarisers, blobs = zip(*database.execute(query), strict=True)
        real = np.array(
            [np.frombuffer(blob, VECTOR_TYPE).reshape(VECTOR_ROWS, -1) for blob in blobs], "f4"
        )
        parts = real[:, 1:].reshape(-1, real.shape[-1])
        for table in ("files", *SONG_TABLES, "songs"):
            database.execute(f"DELETE FROM {table}")
        for song in range(count):
            path = folder / f"Artist {song // 100}" / f"Album {song // 10}" / f"Song {song}.mp3"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            shares = random.dirichlet([0.5] * 4) + random.uniform(0, 0.2, (real.shape[1], 4))
            vectors = shares @ random.choice(parts, 4) / shares.sum(axis=1, keepdims=True)
            blob, seconds = vectors.astype(VECTOR_TYPE).tobytes(), random.uniform(120, 360)
            file = [os.fsencode(path), stamp_of(path), song, path.stem, *path.parts[-3:-1]]
            file.append(GENRES[song // 10 % len(GENRES)])
            words = words_of(path, file[3:])
            for query, row in [
                ("songs VALUES (?, ?, 0)", [song, song.to_bytes(32)]),
                ("files VALUES (NULL, ?, ?, ?, 0, ?, ?, ?, ?, ?)", [*file, words]),
                ("summaries VALUES (?, ?, 'music', ?, ?)", [summarisers[0], song, seconds, blob]),
            ]:
                database.execute(f"INSERT INTO {query}", row)


def time_map(library: Path, screenshot: Path | None) -> None:
    from playwright.sync_api import sync_playwright

    with serving("browse", library) as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        start = time.perf_counter()
        page.goto(link)
        page.wait_for_selector("#count:has-text('songs')")
        report("map: page load", f"{time.perf_counter() - start:.2f} s")
        page.click("#spread")
        page.mouse.move(150, 600)
        page.wait_for_timeout(500)
        page.evaluate(FRAMES)
        page.mouse.move(700, 150, steps=120)
        page.mouse.down()
        page.mouse.move(200, 400, steps=120)
        page.mouse.up()
        page.wait_for_selector("#songs li")
        typical, slow = np.percentile(page.evaluate("gaps"), [50, 99])
        frames = f"{typical:.0f} ms, 99th percentile {slow:.0f} ms"
        report("map: frame time while hovering and drawing", frames, "smooth")
        if screenshot:
            page.screenshot(path=screenshot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, help="the music to scan")
    parser.add_argument("--songs", type=int, default=100_000, help="in the large index")
    parser.add_argument("--screenshot", type=Path, help="save a picture of the large map")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        library, large = scratch / "library.db", scratch / "large"
        use = ("--library", library)
        print("| What | Measured | Target |\n| --- | --- | --- |")
        seconds = timed(*LIVEMER, "scan", args.folder or make_songs(scratch / "music", 60), *use)
        with open_library(library) as database:
            count, audio = database.execute("SELECT count(*), sum(seconds) FROM ratings").fetchone()
        report(f"scan, {count} songs", f"{audio / seconds:.0f} times real time", "600")
        report("index size", f"{library.stat().st_size / count / 1000:.1f} kB a song", "10 kB")

        make_large_index(library, large, args.songs)
        point = ("--arousal", 0.3, "--valence", -0.2)
        report(
            f"scoring {args.songs} songs with a new model",
            f"{timed(*LIVEMER, 'find', *point, *use):.1f} s",
        )
        for what, arguments, target in [
            ("find", ["find", *point], "0.5 s"),
            ("find --spread", ["find", *point, "--spread"], "0.5 s"),
            ("find --like", ["find", "--like", "Song 77"], "0.5 s"),
            ("playlist, 50 songs", ["playlist", "sad", "tense", "happy", "--songs", 50], "1 s"),
            ("playlist, 3 hours", ["playlist", "calm", "excited", "--minutes", 180], "1 s"),
            (
                "find, by genre and artist",
                ["find", *point, "--genre", "house", "--artist", "7"],
                "0.5 s",
            ),
            (
                "playlist, varied artists",
                ["playlist", "calm", "--vary-artists", "--genre", "jazz"],
                "1 s",
            ),
            ("export, one genre", ["export", "--genre", "jazz"], ""),
            ("export", ["export"], ""),
            ("scan with no changes", ["scan", large], "10 s"),
        ]:
            report(what, f"{timed(*LIVEMER, *arguments, *use, runs=5):.2f} s", target)
        time_map(library, args.screenshot)


if __name__ == "__main__":
    main()
