"""Reading one file for the index. This is the part of a scan that runs on every core."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.audio import TAGS
from livemer.audio.file import AudioFile
from livemer.audio.tags import read_tags
from livemer.errors import LivemerError
from livemer.library.index.database import open_library
from livemer.library.index.scores import Summaries, summaries_of, trace_array
from livemer.library.index.stamps import stamp_of
from livemer.model import load_model, model_digest
from livemer.song import file_windows

_LONGEST_TAG = 500


@dataclass(frozen=True)
class Job:
    """What a worker needs, in few enough bytes to send with every file."""

    library: Path
    front_ends_id: int
    model: Path | None
    model_digest: str


@dataclass(frozen=True)
class Analysis:
    stamp: str | None
    fingerprint: bytes
    tags: list[str]
    features: tuple[Array, Summaries, Array] | None
    """Windows, summaries and trace; None if the library has this audio already."""


def analyse(path: Path, job: Job) -> Analysis:
    stamp = stamp_of(path)  # First, so that a file still being written is read again next time.
    fingerprint, tags = identify(path)
    query = """
        SELECT 1 FROM songs JOIN features ON song = id WHERE fingerprint = ? AND descriptors = ?
    """
    with open_library(job.library) as database:
        if database.execute(query, [fingerprint, job.front_ends_id]).fetchone():
            return Analysis(stamp, fingerprint, tags, None)
    model = load_model(job.model)
    if model_digest(model) != job.model_digest:
        raise LivemerError(f"{path}: the model changed during the scan, so scan again")
    windows = np.vstack(list(file_windows(path, model.front_ends)))
    contexts = model.context_filter().push(windows)
    features = (
        windows.astype(np.float16),
        summaries_of(model, contexts),
        trace_array(model, contexts),
    )
    return Analysis(stamp, fingerprint, tags, features)


def identify(path: Path) -> tuple[bytes, list[str]]:
    """A hash of the audio alone, which survives moving and retagging, and the tags."""
    with AudioFile(path) as audio:
        digest = hashlib.sha256(f"{audio.sample_rate} {audio.channels}".encode())
        for packet in audio.packets():
            digest.update(packet)
    tags = read_tags(path)
    texts = (tags[name][:_LONGEST_TAG] for name in TAGS)
    return digest.digest(), [text.encode(errors="replace").decode() for text in texts]
