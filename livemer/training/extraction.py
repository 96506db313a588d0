"""Windows for many versions of clips, on every core, and kept in the user's cache folder."""

import ast
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

import av
import numpy as np
from platformdirs import user_cache_path

from livemer import audio
from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.errors import LivemerError
from livemer.features.front_end import FrontEnd, digest_of, short_hash
from livemer.features.stream import WindowStream
from livemer.files import written_whole
from livemer.parallel import on_every_core
from livemer.song import file_windows
from livemer.training import augmentation
from livemer.training.augmentation.augmentation import Augmentation
from livemer.training.progress import Progress, no_progress

_JOB_SIZE = 24  # Each job is sent the network's weights.


def extract(
    versions: Sequence[Augmentation],
    front_ends: Sequence[FrontEnd],
    progress: Progress = no_progress,
) -> list[Array | LivemerError]:
    """Each version's (seconds, D) windows, or the reason why its file cannot be read."""
    entries = cache_entries(versions, front_ends)
    results: dict[Path, Array | LivemerError] = {}
    for entry in entries:
        with suppress(OSError, ValueError, EOFError):
            results[entry] = np.load(entry)
    missing = [*{e: v for e, v in zip(entries, versions, strict=True) if e not in results}.items()]
    jobs = [(missing[i : i + _JOB_SIZE], front_ends) for i in range(0, len(missing), _JOB_SIZE)]
    done = on_every_core(_job, jobs) if len(jobs) > 1 else (_job(*job) for job in jobs)
    results.update(progress(chain.from_iterable(done), "Extracting features", len(missing)))
    return [results[entry] for entry in entries]


def cache_entries(versions: Iterable[Augmentation], front_ends: Sequence[FrontEnd]) -> list[Path]:
    """A file for each, named after the signal, in a folder named after the front ends."""
    folder = user_cache_path("livemer") / "features" / digest_of(front_ends)
    stamps = cache(lambda sounds: short_hash([*map(_stamp, (*sounds.rooms, *sounds.noises))]))
    resolved = (replace(x, path=Path(os.path.realpath(x.path))) for x in versions)
    keys = ([_stamp(x.path), ascii(x), stamps(x.sounds), _signal_code()] for x in resolved)
    return [folder / f"{short_hash(key)}.npy" for key in keys]


def signal_windows(signal: Array, front_ends: Sequence[FrontEnd]) -> Iterator[Array]:
    return (windows for _, windows in WindowStream(front_ends, SAMPLE_RATE, 1).push(signal))


def _job(
    wanted: Sequence[tuple[Path, Augmentation]], front_ends: Sequence[FrontEnd]
) -> list[tuple[Path, Array | LivemerError]]:
    return [(entry, _extracted(version, front_ends, entry)) for entry, version in wanted]


def _extracted(
    version: Augmentation, front_ends: Sequence[FrontEnd], entry: Path
) -> Array | LivemerError:
    try:
        if version.is_original:
            blocks = list(file_windows(version.path, front_ends))
        else:
            blocks = list(signal_windows(version.signal(), front_ends))
    except LivemerError as error:
        return error
    if not blocks:
        return LivemerError(f"{version.path}: is too short")
    windows = np.concatenate(blocks)
    with suppress(OSError, LivemerError):  # A cache that cannot be written costs only time.
        entry.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(entry) as draft:
            np.save(draft, windows)
    return windows


def _stamp(path: Path) -> tuple[str, int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return os.path.realpath(path), status.st_size, status.st_mtime_ns
    return None


@cache
def _signal_code() -> str:
    """Changes with any code that decodes or alters a signal. Front ends have their own digests."""
    sources = (sorted(Path(each.__path__[0]).glob("*.py")) for each in (audio, augmentation))
    code = [ast.dump(ast.parse(source.read_bytes())) for source in chain(*sources)]
    return short_hash([av.__version__, code])
