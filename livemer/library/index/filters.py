"""Narrowing a collection by words, genre, artist and folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from livemer.library.index.database import Database
from livemer.library.index.places import UNDER, spellings, under
from livemer.library.index.words import searchable

_MOST_WORDS = 20


@dataclass(frozen=True)
class Filter:
    """A song needs all of the words, and from each list that is not empty, any one entry."""

    words: str = ""
    genres: Sequence[str] = ()
    artists: Sequence[str] = ()
    folders: Sequence[Path] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def condition(self, database: Database) -> tuple[str, list[object]]:
        """On the table of files, with its parameters."""
        database.create_function("searchable", 1, _remembered, deterministic=True)
        words = searchable(self.words).split()[:_MOST_WORDS]
        tests, parameters = ["instr(words, ?)"] * len(words), list[object](words)
        for column, names in (("genre", self.genres), ("artist", self.artists)):
            if names:
                # The words hold every tag, and rule out most files at a tenth of the cost.
                test = f"instr(words, ?) AND instr(searchable({column}), ?)"
                tests.append(" OR ".join([test] * len(names)))
                parameters += [searchable(name).strip() for name in names for _ in range(2)]
        if folders := [each for folder in self.folders for each in spellings(folder)]:
            tests.append(" OR ".join([UNDER] * len(folders)))
            parameters += [bound for folder in folders for bound in under(folder)]
        return " AND ".join(f"({test})" for test in tests) or "1", parameters


_remembered = cache(searchable)
