"""Reading one file for the index. This is the part of a scan that runs on every core."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from livemer.arrays import Array
from livemer.audio import TAGS
from livemer.audio.file import AudioFile
from livemer.audio.tags import read_tags
from livemer.errors import LivemerError
from livemer.library.index.database import open_library
from livemer.library.index.stamps import stamp_of
from livemer.library.index.summaries import Summaries, followed
from livemer.model import load_model, model_digest
from livemer.song import file_windows

_LONGEST_TAG = 500


@dataclass(frozen=True)
class Job:
    """What a worker needs, in few enough bytes to send with every file."""

    library: Path
    summariser_id: int
    model: Path | None
    model_digest: str
    assume_music: bool


@dataclass(frozen=True)
class Analysis:
    stamp: str | None
    fingerprint: bytes
    tags: list[str]
    heard: tuple[Summaries, Array] | None = None
    """Summaries and trace; None if the library has this audio already."""
    assumed_music: bool = False


def analyse(path: Path, job: Job) -> Analysis:
    stamp = stamp_of(path)  # First, so that a file still being written is read again next time.
    fingerprint, tags = identify(path)
    query = """
        SELECT state, assumed_music FROM songs
        LEFT JOIN summaries ON song = id AND summariser = ? WHERE fingerprint = ?
    """
    with open_library(job.library) as database:
        known = database.execute(query, [job.summariser_id, fingerprint]).fetchone()
    state, assumed = known or (None, False)
    assumed = assumed or job.assume_music
    if state and not (assumed and state == "other"):
        return Analysis(stamp, fingerprint, tags)
    model = load_model(job.model)
    if model_digest(model) != job.model_digest:
        raise LivemerError(f"{path}: the model changed during the scan, so scan again")
    if not state:
        heard = followed(model, file_windows(path, model.front_ends))
        if not (assumed and heard[0].whole.context.state == "other"):
            return Analysis(stamp, fingerprint, tags, heard)
    heard = followed(model.assuming_music, file_windows(path, model.front_ends))
    return Analysis(stamp, fingerprint, tags, heard, assumed_music=True)


def identify(path: Path) -> tuple[bytes, list[str]]:
    """A hash of the audio alone, which survives moving and retagging, and the tags."""
    with AudioFile(path) as audio:
        digest = hashlib.sha256(f"{audio.sample_rate} {audio.channels}".encode())
        for packet in audio.packets():
            digest.update(packet)
    tags = read_tags(path)
    texts = (tags[name][:_LONGEST_TAG] for name in TAGS)
    return digest.digest(), [text.encode(errors="replace").decode() for text in texts]
