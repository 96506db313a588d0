"""The library's SQLite file: its schema, its version and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from livemer.errors import LivemerError
from livemer.files import LIBRARY_MARK

Database = sqlite3.Connection

SCHEMA_VERSION = 2
_APPLICATION_ID = int.from_bytes(LIBRARY_MARK)
_PATIENCE = 60.0  # Seconds to wait for another command's transaction.

SONG_TABLES = ("features", "summaries", "traces", "ratings")

# A song is a piece of audio, and a file is a place where it was seen. What was computed or judged
# belongs to the song. Blobs have tables of their own, so that a search reads only small rows.
# `features` holds the windows that schema 1 stored, until a scan renews their song.
_SCHEMA = """
CREATE TABLE songs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint BLOB NOT NULL UNIQUE,
    assumed_music INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    song INTEGER NOT NULL REFERENCES songs,
    missing INTEGER NOT NULL DEFAULT 0,
    title TEXT NOT NULL,
    artist TEXT NOT NULL,
    album TEXT NOT NULL,
    genre TEXT NOT NULL,
    words TEXT NOT NULL
);
CREATE INDEX files_by_song ON files (song, missing);
CREATE TABLE keys (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE
);
CREATE TABLE features (
    descriptors INTEGER NOT NULL REFERENCES keys,
    song INTEGER NOT NULL REFERENCES songs,
    windows BLOB NOT NULL,
    UNIQUE (descriptors, song)
);
CREATE TABLE summaries (
    summariser INTEGER NOT NULL REFERENCES keys,
    song INTEGER NOT NULL REFERENCES songs,
    state TEXT NOT NULL,
    seconds REAL NOT NULL,
    vectors BLOB NOT NULL,
    UNIQUE (summariser, song)
);
CREATE TABLE traces (
    model INTEGER NOT NULL REFERENCES keys,
    song INTEGER NOT NULL REFERENCES songs,
    trace BLOB NOT NULL,
    UNIQUE (model, song)
);
CREATE TABLE ratings (
    model INTEGER NOT NULL REFERENCES keys,
    song INTEGER NOT NULL REFERENCES songs,
    state TEXT NOT NULL,
    seconds REAL NOT NULL,
    arousal REAL, valence REAL,
    arousal_std REAL, valence_std REAL,
    arousal_rank REAL, valence_rank REAL,
    opening_arousal REAL, opening_valence REAL,
    closing_arousal REAL, closing_valence REAL,
    clarity REAL,
    PRIMARY KEY (model, song)
) WITHOUT ROWID;
CREATE TABLE judgements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    a INTEGER NOT NULL REFERENCES songs,
    b INTEGER NOT NULL REFERENCES songs,
    axis TEXT NOT NULL CHECK (axis IN ('arousal', 'valence')),
    winner TEXT NOT NULL CHECK (winner IN ('a', 'b', 'tie')),
    rater TEXT NOT NULL,
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
)
"""
# Deleting a song looks for the rows that refer to it.
ADDED_IN_SCHEMA_2 = (
    "CREATE TABLE mounts (path BLOB PRIMARY KEY)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    *(f"CREATE INDEX {table}_by_song ON {table} (song)" for table in SONG_TABLES),
    *(f"CREATE INDEX judgements_by_{side} ON judgements ({side})" for side in "ab"),
)


def default_path() -> Path:
    import platformdirs

    return platformdirs.user_data_path("livemer", appauthor=False) / "library.db"


@contextmanager
def open_library(path: Path, *, create: bool = False) -> Iterator[Database]:
    """A connection on which any SQLite error becomes one line that names the library."""
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        raise LivemerError(f"there is no library at {path}: run `livemer scan FOLDER` first")
    try:
        with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as database:
            if create:
                _create_if_empty(database)
            _check_version(database, path)
            _upgrade(database)
            database.execute("PRAGMA foreign_keys = ON")
            yield database
    except sqlite3.Error as error:
        raise LivemerError(f"cannot use the library {path}: {error}") from error


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    # Taking the write lock first makes a second writer wait, where upgrading a read would fail.
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def key_id(database: Database, key: str) -> int:
    """The small number that stands for a model's, or a feature set's, hash in other tables."""
    while not (row := database.execute("SELECT id FROM keys WHERE hash = ?", [key]).fetchone()):
        database.execute("INSERT OR IGNORE INTO keys (hash) VALUES (?)", [key])
    return int(row[0])


def data_version(database: Database) -> int:
    """Changes whenever another connection has written."""
    return int(database.execute("PRAGMA data_version").fetchone()[0])


def shrink(database: Database) -> None:
    """Gives the space back, once a third of the file is free."""
    free, size = (database.execute(f"PRAGMA {x}_count").fetchone()[0] for x in ("freelist", "page"))
    if 3 * free > size:
        with suppress(sqlite3.OperationalError):  # It needs room, and the library to itself.
            database.execute("VACUUM")


def _create_if_empty(database: Database) -> None:
    with transaction(database):
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in (*_SCHEMA.split(";"), *ADDED_IN_SCHEMA_2):
                database.execute(statement)
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def _check_version(database: Database, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise LivemerError(f"{path} is not a livemer library: name another with --library")
    if _version(database) > SCHEMA_VERSION:
        raise LivemerError(f"{path} was made by a later livemer: upgrade to open it")


def _upgrade(database: Database) -> None:
    if _version(database) < SCHEMA_VERSION:
        from livemer.library.index.schema_1 import migrate

        with transaction(database):
            if _version(database) == 1:  # Another command may have been first.
                migrate(database)
                database.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")


def _version(database: Database) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
