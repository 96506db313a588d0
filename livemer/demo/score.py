"""The demo's piece: four short movements, one for each quarter of the plane."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from livemer.arrays import Array
from livemer.demo import instruments as band

Instrument = Callable[[float, float], Array]
Chord = tuple[int, ...]
BEATS = 4
"""In every bar."""


class Note(NamedTuple):
    instrument: Instrument
    pitch: int
    beat: float
    beats: float
    level: float
    pan: float = 0.0


@dataclass(frozen=True)
class Movement:
    name: str
    tempo: float
    chords: tuple[Chord, ...]
    """One to a bar, root first."""
    accompany: Callable[[Chord, int], Iterator[Note]]
    soloist: Instrument
    tune: str
    """Bars between |; in each, evenly spaced pitches, where - holds a note and . is a rest."""
    tune_level: float
    gain: float
    reverb: float

    @property
    def bar_seconds(self) -> float:
        return BEATS * 60 / self.tempo

    def notes(self, bar: int) -> Iterator[Note]:
        yield from self.accompany(self.chords[bar], bar)
        tunes = self.tune.split("|")
        steps = tunes[bar % len(tunes)].split()
        step = BEATS / len(steps)
        for index, word in enumerate(steps):
            if word.isdigit():
                held = next(n for n, w in enumerate([*steps[index + 1 :], "."], 1) if w != "-")
                yield Note(self.soloist, int(word), index * step, held * step, self.tune_level, 0.1)


def _hits(
    instrument: Instrument, pitch: int, pattern: str, beats: float, level: float, pan: float = 0.0
) -> Iterator[Note]:
    """A bar of X for a stroke, x for a light one and . for none."""
    for index, mark in enumerate(pattern):
        if mark != ".":
            beat = index * BEATS / len(pattern)
            yield Note(instrument, pitch, beat, beats, level * (1 if mark == "X" else 0.6), pan)


def _morning(chord: Chord, _bar: int) -> Iterator[Note]:
    root, third, fifth = chord
    yield from _hits(band.bass, root - 12, "X.x.", 1.9, 0.3)
    for index, pitch in enumerate((root, fifth, root + 12, third + 12) * 2):
        yield Note(band.guitar, pitch, index / 2, 1.5, 0.22 if index % 2 else 0.3, -0.3)
    yield from _hits(band.cymbal, 0, ".x.X.x.X", 0.1, 0.04, 0.4)


def _dance(chord: Chord, bar: int) -> Iterator[Note]:
    root, _, fifth = chord
    yield from _hits(band.kick, 0, "X.X.X.X.", 1, 0.75)
    yield from _hits(band.snare, 0, "....X.......X.xx" if bar % 4 == 3 else ".X.X", 1, 0.6)
    yield from _hits(band.cymbal, 0, "xxXx" * 4, 0.15, 0.3, 0.3)
    for index, pitch in enumerate((root, root + 12, fifth, root + 12) * 2):
        yield Note(band.bass, pitch - 24, index / 2, 0.35, 0.42)
    for pitch in chord:
        yield from _hits(band.piano, pitch, "X..x..X.", 0.3, 0.2, -0.3)
        yield from _hits(band.guitar, pitch + 12, ".X.X.X.X", 0.2, 0.26, 0.4)


def _storm(chord: Chord, bar: int) -> Iterator[Note]:
    root, clash = chord
    yield from _hits(band.kick, 0, "XxxxXxxxXxxxXxXx", 1, 0.5)
    yield from _hits(band.snare, 0, "..X...X...X.XXXX" if bar % 4 == 3 else ".X.X", 1, 0.55)
    yield from _hits(band.cymbal, 0, "XxXx", 3, 0.3, -0.2)
    for pitch, pattern in ((root, "XXX.XX.."), (clash, "...X..XX")):
        yield from _hits(band.overdrive, pitch, pattern, 0.5, 0.55, -0.3)
        yield from _hits(band.bass, pitch - 12, pattern, 0.5, 0.35)
    yield Note(band.strings, root + 37, 0, BEATS, 0.12, 0.4)


def _lament(chord: Chord, _bar: int) -> Iterator[Note]:
    yield Note(band.piano, chord[0] - 12, 0, BEATS, 0.3, -0.1)
    for index, pitch in enumerate(chord):
        yield Note(band.strings, pitch, 0, BEATS, 0.1, 0.3 * (index - 1))
        yield Note(band.piano, pitch + 12, index + 1, 2, 0.11, -0.2)


_C, _F, _G = (48, 52, 55), (53, 57, 60), (55, 59, 62)
_D_HIGH, _G_HIGH, _A_HIGH = (62, 66, 69), (55, 59, 62), (57, 61, 64)

MOVEMENTS = (
    Movement(
        "morning",
        tempo=92,
        chords=(_C, _F, _C, _G, _F, _C),
        accompany=_morning,
        soloist=band.piano,
        tune="76 - 79 76 | 77 - 81 - | 79 76 72 76 | 74 - - 71 | 72 77 81 77 | 76 - 72 -",
        tune_level=0.3,
        gain=0.3,
        reverb=0.3,
    ),
    Movement(
        "dance",
        tempo=126,
        chords=(_D_HIGH, _G_HIGH, _A_HIGH, _D_HIGH) * 2 + (_G_HIGH, _D_HIGH),
        accompany=_dance,
        soloist=band.brass,
        tune="74 . 78 81 . 78 81 . | 83 . 79 . 74 79 83 . | 81 . 76 . 73 76 81 79 | "
        "78 . 81 78 74 - . .",
        tune_level=0.24,
        gain=0.55,
        reverb=0.12,
    ),
    Movement(
        "storm",
        tempo=160,
        chords=((40, 41), (40, 46), (40, 41), (43, 46)) * 3,
        accompany=_storm,
        soloist=band.overdrive,
        tune="64 - - 65 | 70 - 64 - | 65 - 64 58 | 67 - 70 -",
        tune_level=0.22,
        gain=0.8,
        reverb=0.25,
    ),
    Movement(
        "lament",
        tempo=54,
        chords=((45, 48, 52), (50, 53, 57), (45, 48, 52), (52, 55, 59), (45, 48, 52)),
        accompany=_lament,
        soloist=band.cello,
        tune="64 - - 60 | 65 - 64 62 | 60 - 59 57 | 59 - - 55 | 57 - - .",
        tune_level=0.17,
        gain=0.3,
        reverb=0.7,
    ),
)
