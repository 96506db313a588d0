"""Bringing a library of schema 1, which release 0.1.0 wrote, up to schema 2."""

import hashlib
import json
import os
import sqlite3
from itertools import chain, permutations
from pathlib import Path

from livemer.audio import TAGS
from livemer.features import DESCRIPTOR_TYPES, STANDARD
from livemer.features.front_end import digest_of
from livemer.library.index.database import ADDED_IN_SCHEMA_2
from livemer.library.index.words import words_of

_OPTIONAL = ("mfcc", "scf", "sfm", "ssd", "chroma")


def migrate(database: sqlite3.Connection) -> None:
    """Songs, files, judgements, ratings, traces and windows all stay."""
    database.execute("ALTER TABLE ratings ADD COLUMN clarity REAL")
    database.execute("ALTER TABLE songs ADD COLUMN assumed_music INTEGER NOT NULL DEFAULT 0")
    database.execute("DELETE FROM summaries")  # They are remade from the windows when wanted.
    for statement in ADDED_IN_SCHEMA_2:
        database.execute(statement)
    database.create_function("words_of", 1 + len(TAGS), _words)
    database.execute(f"UPDATE files SET words = words_of(path, {', '.join(TAGS)})")
    # Windows were stored under a hash of their descriptors' settings, which could be any of these.
    optional = [DESCRIPTOR_TYPES[name]() for name in _OPTIONAL]  # type: ignore[call-arg]
    for extra in chain.from_iterable(permutations(optional, n) for n in range(len(optional) + 1)):
        descriptors = (*STANDARD, *extra)
        settings = [
            {"name": d.name, "size": d.size, "hop": d.hop, "span": d.span} for d in descriptors
        ]
        old = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]
        keys = [f"features {key}" for key in (digest_of(descriptors), old)]
        database.execute("UPDATE keys SET hash = ? WHERE hash = ?", keys)


def _words(path: bytes, *tags: str) -> str:
    return words_of(Path(os.fsdecode(path)), tags)
