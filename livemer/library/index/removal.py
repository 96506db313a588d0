"""Taking files out of the index, and never those of a drive that is only unplugged."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from livemer.library.index.database import SONG_TABLES, Database, transaction
from livemer.library.index.places import UNDER, under

_UNWANTED = """
    SELECT id FROM songs EXCEPT SELECT song FROM files
    EXCEPT SELECT a FROM judgements EXCEPT SELECT b FROM judgements
"""


def count_missing(database: Database, roots: Sequence[Path]) -> int:
    """How many songs that were in these folders are now nowhere."""
    query = f"""
        SELECT song FROM files WHERE missing AND {UNDER}
        EXCEPT SELECT song FROM files WHERE NOT missing
    """
    return len({song for root in roots for song in database.execute(query, under(root))})


def forget(database: Database, roots: Sequence[Path]) -> int:
    """The number of files removed."""
    with transaction(database):
        count = database.executemany(f"DELETE FROM files WHERE {UNDER}", map(under, roots)).rowcount
        database.executemany(f"DELETE FROM mounts WHERE {UNDER}", map(under, roots))
        _drop_unwanted_songs(database)
    return max(count, 0)


def prune(database: Database, roots: Sequence[Path]) -> tuple[int, Counter[Path]]:
    """The number of missing files removed, and how many were kept below each unplugged drive."""
    mounts = {Path(os.fsdecode(path)) for (path,) in database.execute("SELECT path FROM mounts")}

    @cache
    def unplugged_at(folder: Path) -> Path | None:
        if folder in roots or folder == folder.parent:
            return None
        is_away = (folder in mounts and not os.path.ismount(folder)) or _is_hollow(folder)
        return unplugged_at(folder.parent) or (folder if is_away else None)

    query, gone, kept = f"SELECT path FROM files WHERE missing AND {UNDER}", [], Counter[Path]()
    with transaction(database):
        for (name,) in {row for root in roots for row in database.execute(query, under(root))}:
            path = Path(os.fsdecode(name))
            if drive := path not in roots and unplugged_at(path.parent):
                kept[drive] += 1
            elif os.path.islink(path) and not os.path.exists(path):
                kept[path] += 1
            else:
                gone.append([name])
        database.executemany("DELETE FROM files WHERE path = ?", gone)
        _drop_unwanted_songs(database)
    return len(gone), kept


def _is_hollow(folder: Path) -> bool:
    """As a mount point or a link is without its drive: there, but with nothing to be seen in it."""
    try:
        return all(name.startswith(".") for name in os.listdir(folder))
    except FileNotFoundError:
        return os.path.lexists(folder)
    except OSError:
        return True


def _drop_unwanted_songs(database: Database) -> None:
    """Those with no file and no judgement."""
    songs = database.execute(_UNWANTED).fetchall()
    for table in SONG_TABLES:
        database.executemany(f"DELETE FROM {table} WHERE song = ?", songs)
    database.executemany("DELETE FROM songs WHERE id = ?", songs)
