"""What the benchmarks share."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
import psutil

from livemer.audio.file import AudioFile
from livemer.demo.sound import DemoSound

LIVEMER = [str(Path(sys.executable).with_name("livemer"))]
MEGABYTE = 1e6
SONG_SECONDS = 180


def report(what: str, measured: str, target: str = "") -> None:
    print(f"| {what} | {measured} | {target} |", flush=True)


def timed(*command: object, runs: int = 1, **options: object) -> float:
    """The median seconds of a whole process."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True, **options)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


@contextmanager
def serving(command: str, library: Path) -> Iterator[str]:
    """The link to the page of `browse` or `annotate`."""
    arguments = [*LIVEMER, command, "--no-open", "--library", library]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline()
        finally:
            server.terminate()


def peak_memory(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    _, found, rest = status.partition("VmHWM:")
    return int(rest.split()[0]) * 1024 if found else process.memory_info().rss


def write_mp3(path: Path, seconds: int, music: Path | None = None) -> Path:
    """`music`, or the demo's piece, looped: in stereo at 44.1 kHz and 192 kbit/s."""
    sound = AudioFile(music) if music else DemoSound()
    piece, rate = np.vstack(list(sound.blocks())).astype(np.float32), sound.sample_rate
    frame = av.AudioFrame.from_ndarray(
        np.resize(piece[:, [0, -1]], (1, 2 * seconds * rate)), "flt", "stereo"
    )
    frame.sample_rate = rate
    with av.open(path, "w") as container:
        stream = container.add_stream("libmp3lame", 44_100, layout="stereo", bit_rate=192_000)
        container.mux(stream.encode(frame))  # Not flushed, which can fail in av 19.2.
    return path


def make_songs(folder: Path, count: int, music: Path | None = None) -> Path:
    folder.mkdir()
    song = write_mp3(folder / "0.mp3", SONG_SECONDS, music).read_bytes()
    # Copies would be analysed only once, so each has a different length.
    for number in range(1, count):
        (folder / f"{number}.mp3").write_bytes(song[: -2000 * number])
    return folder
