"""The server behind the tournaments. A sitting belongs to a name, or without one, to a tab."""

import json
from collections.abc import Callable
from functools import partial

from websockets.asyncio.server import ServerConnection, broadcast

from livemer.errors import LivemerError
from livemer.estimate import AXES
from livemer.library.learning import judgements
from livemer.library.learning.judgements import WINNERS
from livemer.library.learning.sitting import Sitting
from livemer.library.learning.tournament import ENTRANTS
from livemer.library.pages import previews
from livemer.library.pages.common import STATIC, Message, audio_route, converse, describe
from livemer.library.pages.following import FollowedLibrary
from livemer.text import printable
from livemer.web.access import Access
from livemer.web.server import WebServer

_LONGEST_NAME = 100
_RESULTS = (*WINNERS, "skip")


class Raters:
    def __init__(self, library: FollowedLibrary, axis: str | None, rater: str | None) -> None:
        self._library, self._axis, self._given = library, axis, rater
        self._sittings: dict[tuple[str, str], Sitting] = {}
        self._seated: dict[ServerConnection, Sitting] = {}
        Sitting(library.current, axis, "")  # Too few songs are refused before any page opens.

    async def talk(self, tab: ServerConnection) -> None:
        try:
            await converse(tab, partial(self._answer, tab))
        finally:
            self._seated.pop(tab, None)

    async def _answer(self, tab: ServerConnection, message: Message) -> Message:
        match message:
            case {
                "type": "hello" | "rater" as kind,
                "tab": str(key),
                "rater": str() | None as name,
            }:
                return _state(self._seat(tab, key, name, is_typed=kind == "rater"))
        sitting, alarm = self._seated[tab], ""
        try:
            _act(sitting, message)
        except LivemerError as error:
            alarm = f"Not saved: {printable(str(error))}."
        state = _state(sitting)
        others = [x for x, own in self._seated.items() if own is sitting and x is not tab]
        broadcast(others, json.dumps(state))
        return state | {"alarm": alarm}

    def _seat(
        self, tab: ServerConnection, key: str, name: str | None, *, is_typed: bool
    ) -> Sitting:
        database = self._library.database
        if name is None:
            name = judgements.last_rater(database) if self._given is None else self._given
        name = printable(name.strip())[:_LONGEST_NAME]
        if is_typed:
            judgements.remember_rater(database, name)
        if (owner := (name, "" if name else key)) not in self._sittings:
            before = self._seated.get(tab)
            axis = before.axis if before else self._axis
            self._sittings[owner] = Sitting(self._library.current, axis, name, before)
        self._seated[tab] = self._sittings[owner]
        return self._seated[tab]


def _act(sitting: Sitting, message: Message) -> None:
    match message:
        case {"type": "choose", "result": result, "pair": pair, "axis": axis} if result in _RESULTS:
            if (pair, axis) != ([song.audio for song in sitting.now.pair], sitting.now.axis):
                raise LivemerError("that was not the pair in hand. This one is")
            sitting.choose(result)
        case {"type": "undo" | "next", "turn": turn} if turn != sitting.turn:
            pass  # A key that bounced, or a second tab that was behind.
        case {"type": "undo", "turn": _}:
            sitting.undo()
        case {"type": "next", "turn": _}:
            sitting.next()
        case {"type": "axis", "axis": axis} if axis in (*AXES, None):
            sitting.keep_to(axis)
        case _:
            raise ValueError(message)


def _state(sitting: Sitting) -> Message:
    notes, now = [], sitting.now
    if missing := [printable(song.title) for song in sitting.pass_over_missing()]:
        notes.append(f"Passed over, as missing or changed since the scan: {', '.join(missing)}.")
    if sitting.has_nothing_new():
        notes.append(f"You have judged every pair of these {len(now.songs)} songs on {now.axis}.")
    if len(now.songs) < ENTRANTS:
        notes.append(f"Only {len(now.songs)} songs can be played: scan more, or plug in a drive.")
    return {
        "type": "state",
        "turn": sitting.turn,
        "axis": now.axis,
        "fixed_axis": sitting.axis,
        "rater": sitting.rater,
        "songs": [describe(song) for song in now.songs],
        "queue": now.bracket.queue,
        "results": now.bracket.results,
        "pair": now.bracket.pair,
        "can_undo": sitting.can_undo,
        "saved": {axis: len(sitting.made(axis)) for axis in AXES},
        "note": " ".join(notes),
    }


def annotate_server(
    library: FollowedLibrary,
    axis: str | None,
    rater: str | None,
    port: int,
    report: Callable[[str], None],
) -> WebServer:
    return WebServer(
        STATIC / "annotate.html",
        Raters(library, axis, rater).talk,
        port=port,
        access=Access.private(),
        routes={"/excerpt": audio_route(library, previews.excerpt, kept=ENTRANTS)},
        report=report,
    )
