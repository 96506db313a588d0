"""One listener's tournaments: what is asked, what was answered, and taking an answer back."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.library.index.collection import Collection, Song
from livemer.library.index.stamps import is_as_scanned
from livemer.library.learning import judgements
from livemer.library.learning.judgements import Judgement
from livemer.library.learning.tournament import ENTRANTS, Bracket, choose_entrants


@dataclass
class Tournament:
    axis: str
    songs: list[Song]
    bracket: Bracket
    answers: dict[int, int | None] = field(default_factory=dict)
    """For each match that the listener answered, its judgement's id, unless it was skipped."""

    @property
    def pair(self) -> list[Song]:
        return [self.songs[entrant] for entrant in self.bracket.pair]


class Sitting:
    """It outlives the page, so reloading that loses nothing."""

    def __init__(
        self,
        collection: Callable[[], Collection],
        axis: str | None,
        rater: str,
        after: Sitting | None = None,
    ) -> None:
        """Without an `axis`, the same songs are judged on each in turn.

        One who gives their name in the middle of the sitting `after` keeps the pair in hand.
        """
        self.axis, self.rater = axis, rater
        self.turn = 0
        """Counts the changes, so that a request made before one can be told."""
        self._collection, self._random = collection, np.random.default_rng()
        self._tournaments: list[Tournament] = []
        if after and (pair := after.now.pair):
            songs = [*pair, *(song for song in after.now.songs if song not in pair)]
            self._tournaments.append(Tournament(after.now.axis, songs, Bracket(range(len(songs)))))
        else:
            self.next()

    @property
    def now(self) -> Tournament:
        return self._tournaments[-1]

    @property
    def can_undo(self) -> bool:
        return any(tournament.answers for tournament in self._tournaments)

    def made(self, axis: str) -> list[Judgement]:
        return judgements.load(self._collection().database, axis, self.rater)

    def choose(self, result: str) -> None:
        now, saved = self.now, None
        a, b = (song.audio for song in now.pair)
        if result != "skip":
            try:
                made = Judgement(a, b, now.axis, result, self.rater)
                saved = judgements.save(self._collection().database, made)
            except sqlite3.IntegrityError:
                raise LivemerError("one of those songs was taken out of the library") from None
        elif self._is_there(now.pair[1]) > self._is_there(now.pair[0]):
            result = "b"
        now.answers[len(now.bracket.results)] = saved
        now.bracket.results.append(result)
        self.turn += 1

    def undo(self) -> None:
        while len(self._tournaments) > 1 and not self.now.answers:
            self._tournaments.pop()
        if answers := self.now.answers:
            judgements.withdraw(self._collection().database, answers[match := max(answers)])
            del answers[match], self.now.bracket.results[match:]
        self.turn += 1

    def next(self) -> None:
        self._tournaments.append(self._draw())
        self.turn += 1

    def keep_to(self, axis: str | None) -> None:
        self.axis = axis
        if axis not in (None, self.now.axis):
            self.next()

    def pass_over_missing(self) -> list[Song]:
        """A song that cannot be played loses its match, and nothing is saved. Gives those songs."""
        missing = []
        while pair := self.now.pair:
            there = [self._is_there(song) for song in pair]
            if all(there):
                break
            missing += [song for song, found in zip(pair, there, strict=True) if not found]
            self.now.bracket.results.append("a" if there[0] else "b")
            self.turn += 1
        return list(dict.fromkeys(missing))

    def has_nothing_new(self) -> bool:
        """Whether there are so few songs that every pair of them has been judged on this axis."""
        songs = [song.audio for song in self.now.songs]
        judged = {frozenset(made[:2]) for made in self.made(self.now.axis)}
        return len(songs) < ENTRANTS and judged.issuperset(map(frozenset, combinations(songs, 2)))

    def _is_there(self, song: Song) -> bool:
        current = self._collection().song_of(song.audio)
        return bool(current and current.unchanged)

    def _draw(self) -> Tournament:
        collection = self._collection()
        pairs = {
            axis: np.array([made[:2] for made in self.made(axis)], dtype=int).reshape(-1, 2)
            for axis in AXES
        }
        # The axis that is behind. When they are level, they take turns to bring in new songs.
        turns = AXES[:: -1 if len(self._tournaments) // 2 % 2 else 1]
        axis = self.axis or min(turns, key=lambda axis: len(pairs[axis]))
        own, other = pairs.pop(axis), *pairs.values()
        deviations, eligible = collection.deviations(axis), np.ones(len(collection.ids), bool)
        while True:
            rows = np.flatnonzero(eligible)
            audio, first = np.unique(collection.audio[rows], return_index=True)
            if len(rows := rows[first]) < 2:
                raise LivemerError("a tournament needs two songs: plug in their drive, or scan")
            compared = np.searchsorted(audio, own[np.isin(own, audio).all(axis=1)])
            elsewhere = np.flatnonzero(np.isin(audio, other))
            rows = rows[choose_entrants(deviations[rows], compared, self._random, elsewhere)]
            songs = collection.songs(collection.ids[rows])
            if len(songs) == len(rows) and all(song.unchanged for song in songs):
                return Tournament(axis, songs, Bracket(range(len(songs))))
            # Perhaps a whole drive is unplugged: one pass over the files beats drawing for ever.
            eligible = collection.passing(is_as_scanned)
