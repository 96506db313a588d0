"""Bringing the index up to date with the files in some folders."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from livemer.audio import TAGS
from livemer.audio.search import Walk
from livemer.errors import LivemerError
from livemer.estimate import State
from livemer.library.index.analysis import Analysis, Job, analyse
from livemer.library.index.database import transaction
from livemer.library.index.places import UNDER, under
from livemer.library.index.scores import Scores
from livemer.library.index.stamps import stamp_of
from livemer.library.index.words import words_of
from livemer.parallel import each_file


@dataclass
class Survey:
    """How folders differ from the index."""

    unchanged: int = 0
    not_music: list[Path] = field(default_factory=list)
    """Among the unchanged."""
    to_read: list[Path] = field(default_factory=list)
    reached: list[Path] = field(default_factory=list)
    """The folders that held any audio. Nothing is concluded about the others."""


def survey(scores: Scores, roots: Sequence[Path], walk: Walk, *, assume_music: bool) -> Survey:
    """Lists what needs reading, and notes which known files have gone or come back."""
    database, result = scores.database, Survey()
    query = f"""
        SELECT path, stamp, missing, coalesce(
            (SELECT state FROM ratings WHERE model = ? AND song = files.song AND EXISTS (
                SELECT 1 FROM summaries WHERE summariser = ?2 AND song = files.song)),
            (SELECT state FROM summaries WHERE summariser = ?2 AND song = files.song))
        FROM files WHERE {UNDER}
    """
    found: dict[bytes, Path] = {}
    known: dict[bytes, list] = {}
    for root in roots:
        # An empty or unreadable folder may be the mount point of a drive that is unplugged.
        below = {os.fsencode(path): path for path in walk.files(root)}
        within_another = any(root.is_relative_to(other) for other in result.reached)
        if os.path.isfile(root) or within_another or below.keys() - {os.fsencode(root)}:
            result.reached.append(root)
            found |= below
            rows = database.execute(query, [scores.model_id, scores.summariser_id, *under(root)])
            known |= {path: rest for path, *rest in rows}
    flips = []
    left_out = tuple(os.fsencode(os.path.join(path, "")) for path in walk.left_out)
    for name, (stamp, was_missing, state) in known.items():
        # A changed file stays hidden until it is read: its data may be another song's.
        hidden = name not in found and (name + os.fsencode(os.sep)).startswith(left_out)
        if was_missing != (missing := hidden or stamp_of(name) != stamp):
            flips.append((missing, name, stamp))
        if not missing and state and not (assume_music and state == "other"):
            result.unchanged += 1
            found.pop(name, None)
            if state != "music":
                result.not_music.append(Path(os.fsdecode(name)))
    with transaction(database):
        database.executemany("UPDATE files SET missing = ? WHERE path = ? AND stamp = ?", flips)
    result.to_read = list(found.values())
    return result


def read_files(
    scores: Scores, paths: list[Path], job: Job
) -> Iterator[tuple[Path, State | LivemerError | None]]:
    """Saves each file as it is read, and yields what it holds: None for audio that was known."""
    folders = {
        folder for parent in {x.parent for x in paths} for folder in (parent, *parent.parents)
    }
    mounts = [[os.fsencode(folder)] for folder in folders if os.path.ismount(folder)]
    with transaction(scores.database):
        scores.database.executemany("INSERT OR IGNORE INTO mounts VALUES (?)", mounts)
    for path, analysis in each_file(analyse, paths, job):
        if isinstance(analysis, LivemerError):
            yield path, analysis
        else:
            with transaction(scores.database):
                _record(scores, path, analysis)
            yield path, analysis.heard[0].whole.context.state if analysis.heard else None


def _record(scores: Scores, path: Path, analysis: Analysis) -> None:
    database, fingerprint = scores.database, [analysis.fingerprint]
    database.execute("INSERT OR IGNORE INTO songs (fingerprint) VALUES (?)", fingerprint)
    [song] = database.execute("SELECT id FROM songs WHERE fingerprint = ?", fingerprint).fetchone()
    if analysis.heard:
        scores.store(song, *analysis.heard)
    if analysis.assumed_music:
        database.execute("UPDATE songs SET assumed_music = 1 WHERE id = ?", [song])
    others = database.execute("SELECT path FROM files WHERE song = ?", [song]).fetchall()
    moved_from = [row for row in others if stamp_of(row[0]) is None]
    database.executemany("UPDATE files SET missing = 1 WHERE path = ?", moved_from)
    words = words_of(path, analysis.tags)
    row = [os.fsencode(path), analysis.stamp or "", song, *analysis.tags, words]
    columns = ", ".join(["path, stamp, song", *TAGS, "words"])
    database.execute(f"REPLACE INTO files ({columns}) VALUES ({', '.join('?' * len(row))})", row)
