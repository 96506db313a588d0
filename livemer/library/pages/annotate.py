"""The server behind the tournaments."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from websockets.asyncio.server import ServerConnection

from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.library.index.collection import Collection, Song
from livemer.library.learning import judgements
from livemer.library.learning.judgements import WINNERS, Judgement
from livemer.library.learning.tournament import ENTRANTS, Bracket, choose_entrants
from livemer.library.pages import previews
from livemer.library.pages.common import STATIC, Message, audio_route, converse, describe
from livemer.text import printable
from livemer.web.access import Access
from livemer.web.server import WebServer

_LONGEST_NAME = 100


@dataclass
class _Tournament:
    axis: str
    songs: list[Song]
    bracket: Bracket
    saved: list[int | None] = field(default_factory=list)
    """For each match so far, its judgement's id, unless it was skipped."""


class Sitting:
    """One listener's tournaments. It outlives the page, so reloading that loses nothing."""

    def __init__(self, collection: Collection, axis: str | None, rater: str) -> None:
        """Without an `axis`, the same songs are judged on each in turn."""
        self._collection, self._axis, self._rater = collection, axis, rater
        self._random = np.random.default_rng()
        self._eligible = np.ones(len(collection.ids), dtype=bool)
        self._turn = 0
        self._tournaments: list[_Tournament] = []
        self._tournaments.append(self._draw())

    def answer(self, message: Message) -> Message:
        now = self._tournaments[-1]
        match message:
            case {"turn": turn} if turn != self._turn:
                return self._state()  # A key that repeated, or a second tab: it saw another pair.
            case {"type": "hello"}:
                return self._state()
            case {"type": "rater", "name": str(name)}:
                self._rater = printable(name.strip())[:_LONGEST_NAME]
                return self._state()
            case {"type": "choose", "result": result, "turn": _} if result in (*WINNERS, "skip"):
                self._choose(now, result)
            case {"type": "undo", "turn": _}:
                self._undo()
            case {"type": "next", "turn": _}:
                self._tournaments.append(self._draw())
            case {"type": "axis", "axis": axis, "turn": _} if axis in (*AXES, None):
                self._axis = axis
                if axis not in (None, now.axis):
                    self._tournaments.append(self._draw())
            case _:
                raise ValueError(message)
        self._turn += 1
        return self._state()

    def _choose(self, now: _Tournament, result: str) -> None:
        a, b = (now.songs[entrant].audio for entrant in now.bracket.pair)
        made = Judgement(a, b, now.axis, result, self._rater)
        saved = None if result == "skip" else judgements.save(self._collection.database, made)
        now.saved.append(saved)
        now.bracket.results.append(result)

    def _undo(self) -> None:
        while len(self._tournaments) > 1 and not self._tournaments[-1].saved:
            self._tournaments.pop()
        if (now := self._tournaments[-1]).saved:
            judgements.withdraw(self._collection.database, now.saved[-1])
            now.saved.pop()
            now.bracket.results.pop()

    def _draw(self) -> _Tournament:
        collection = self._collection
        pairs = {
            axis: np.array([made[:2] for made in self._made(axis)], dtype=int).reshape(-1, 2)
            for axis in AXES
        }
        # The axis that is behind. When they are level, they take turns to bring in new songs.
        turns = AXES[:: -1 if len(self._tournaments) // 2 % 2 else 1]
        axis = self._axis or min(turns, key=lambda axis: len(pairs[axis]))
        own, other = pairs.pop(axis), *pairs.values()
        deviations = collection.deviations(axis)
        while True:
            rows = np.flatnonzero(self._eligible)
            audio, first = np.unique(collection.audio[rows], return_index=True)
            if len(rows := rows[first]) < 2:
                raise LivemerError("a tournament needs two songs: plug in their drive, or scan")
            compared = np.searchsorted(audio, own[np.isin(own, audio).all(axis=1)])
            elsewhere = np.flatnonzero(np.isin(audio, other))
            rows = rows[choose_entrants(deviations[rows], compared, self._random, elsewhere)]
            songs = collection.songs(collection.ids[rows])
            if len(songs) == len(rows) and all(song.unchanged for song in songs):
                return _Tournament(axis, songs, Bracket(range(len(songs))))
            # Perhaps a whole drive is unplugged: one pass over the files beats drawing for ever.
            self._eligible = collection.unchanged()

    def _made(self, axis: str) -> list[Judgement]:
        return judgements.load(self._collection.database, axis, self._rater)

    def _state(self) -> Message:
        now = self._tournaments[-1]
        return {
            "type": "state",
            "turn": self._turn,
            "axis": now.axis,
            "fixed_axis": self._axis,
            "rater": self._rater,
            "songs": [describe(song) for song in now.songs],
            "queue": now.bracket.queue,
            "results": now.bracket.results,
            "pair": now.bracket.pair,
            "can_undo": any(tournament.saved for tournament in self._tournaments),
            "saved": {axis: len(self._made(axis)) for axis in AXES},
        }


def annotate_server(
    collection: Collection, axis: str | None, rater: str, port: int, report: Callable[[str], None]
) -> WebServer:
    sitting = Sitting(collection, axis, rater)

    async def talk(connection: ServerConnection) -> None:
        await converse(connection, sitting.answer)

    return WebServer(
        STATIC / "annotate.html",
        talk,
        port=port,
        access=Access.private(),
        routes={"/excerpt": audio_route(collection, previews.excerpt, kept=ENTRANTS)},
        report=report,
    )
