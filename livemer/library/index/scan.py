"""Bringing the index up to date with the files in some folders."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from livemer.audio import TAGS
from livemer.audio.search import Walk
from livemer.errors import LivemerError
from livemer.library.index.analysis import Analysis, Job, analyse
from livemer.library.index.collection import searchable
from livemer.library.index.database import Database, transaction
from livemer.library.index.scores import Scores
from livemer.library.index.stamps import stamp_of
from livemer.parallel import each_file

_UNDER = "(path = :root OR path > :first AND path < :beyond)"


@dataclass
class Survey:
    """How folders differ from the index."""

    unchanged: int = 0
    to_read: list[Path] = field(default_factory=list)
    reached: list[Path] = field(default_factory=list)
    """The folders that held any audio. Nothing is concluded about the others."""


def survey(scores: Scores, roots: Sequence[Path], walk: Walk) -> Survey:
    """Lists what needs reading, and notes which known files have gone or come back."""
    database, result = scores.database, Survey()
    query = f"""
        SELECT path, stamp, missing,
            EXISTS (SELECT 1 FROM features WHERE descriptors = :descriptors AND song = files.song)
        FROM files WHERE {_UNDER}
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
            rows = database.execute(query, _under(root) | {"descriptors": scores.front_ends_id})
            known |= {path: rest for path, *rest in rows}
    flips = []
    left_out = tuple(os.fsencode(os.path.join(path, "")) for path in walk.left_out)
    for name, (stamp, was_missing, has_features) in known.items():
        # A changed file stays hidden until it is read: its data may be another song's.
        hidden = name not in found and (name + os.fsencode(os.sep)).startswith(left_out)
        if was_missing != (missing := hidden or stamp_of(name) != stamp):
            flips.append((missing, name, stamp))
        if not missing and has_features:
            result.unchanged += 1
            found.pop(name, None)
    with transaction(database):
        database.executemany("UPDATE files SET missing = ? WHERE path = ? AND stamp = ?", flips)
    result.to_read = list(found.values())
    return result


def read_files(scores: Scores, paths: list[Path], job: Job) -> Iterator[bool | LivemerError]:
    """Saves each file as it is read. Yields whether its audio was new, or what is wrong with it."""
    for path, analysis in each_file(analyse, paths, job):
        if isinstance(analysis, LivemerError):
            yield analysis
        else:
            with transaction(scores.database):
                _record(scores, path, analysis)
            yield analysis.features is not None


def count_missing(database: Database, roots: Sequence[Path]) -> int:
    """How many songs that were in these folders are now nowhere."""
    query = f"""
        SELECT song FROM files WHERE missing AND {_UNDER}
        EXCEPT SELECT song FROM files WHERE NOT missing
    """
    return len({song for root in roots for song in database.execute(query, _under(root))})


def forget(database: Database, roots: Sequence[Path], *, only_missing: bool) -> int:
    """Removes files from the index, and the data of songs left with no file and no judgement."""
    query = f"DELETE FROM files WHERE {_UNDER} AND missing >= {int(only_missing)}"
    with transaction(database):
        count = database.executemany(query, map(_under, roots)).rowcount
        database.execute("""
            DELETE FROM songs WHERE id NOT IN (
                SELECT song FROM files UNION SELECT a FROM judgements UNION SELECT b FROM judgements
            )
        """)
        for table in ("features", "summaries", "traces", "ratings"):
            database.execute(f"DELETE FROM {table} WHERE song NOT IN (SELECT id FROM songs)")
    return max(count, 0)


def _under(root: Path) -> dict[str, bytes]:
    first = os.fsencode(os.path.join(root, ""))
    return {
        "root": os.fsencode(root),
        "first": first,
        "beyond": first[:-1] + bytes([first[-1] + 1]),
    }


def _record(scores: Scores, path: Path, analysis: Analysis) -> None:
    database, fingerprint = scores.database, [analysis.fingerprint]
    database.execute("INSERT OR IGNORE INTO songs (fingerprint) VALUES (?)", fingerprint)
    [song] = database.execute("SELECT id FROM songs WHERE fingerprint = ?", fingerprint).fetchone()
    if analysis.features:
        scores.store(song, *analysis.features)
    others = database.execute("SELECT path FROM files WHERE song = ?", [song]).fetchall()
    moved_from = [row for row in others if stamp_of(row[0]) is None]
    database.executemany("UPDATE files SET missing = 1 WHERE path = ?", moved_from)
    words = searchable(" ".join([*analysis.tags, *path.parts[-3:]]))
    row = [os.fsencode(path), analysis.stamp or "", song, *analysis.tags, words]
    columns = ", ".join(["path, stamp, song", *TAGS, "words"])
    database.execute(f"REPLACE INTO files ({columns}) VALUES ({', '.join('?' * len(row))})", row)
