"""A trace of any length, reduced to what a chart, a figure or a label track shows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from livemer.estimate import Estimate

SHORTEST_SECTION = 3.0
"""Seconds that a mood must hold to begin a section."""
_MOST_POINTS = 2000


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds + 1e-6), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def label_of(estimate: Estimate) -> str:
    return estimate.mood or estimate.state


@dataclass
class Section:
    start: float
    end: float
    label: str


def sections(estimates: Iterable[Estimate], start: float) -> Iterator[Section]:
    """Stretches of one mood, or of silence or other sound, that cover the trace without a gap."""
    current: Section | None = None
    run = Section(start, start, "")
    early: Counter[str] = Counter()
    for estimate in estimates:
        if label_of(estimate) != run.label:
            run = Section(run.end, run.end, label_of(estimate))
        run.end = estimate.time
        holds = run.end - run.start >= SHORTEST_SECTION - 1e-6
        if current is None:
            early[run.label] += 1
            current = Section(start, run.end, run.label) if holds else None
        elif holds and run.label != current.label:
            yield Section(current.start, run.start, current.label)
            current = Section(run.start, run.end, run.label)
    if current:
        yield Section(current.start, run.end, current.label)
    elif early:
        yield Section(start, run.end, early.most_common(1)[0][0])


@dataclass
class Overview:
    start: float
    end: float
    points: list[Estimate] = field(default_factory=list)
    """Evenly spaced estimates: all of them, unless there are thousands."""
    counts: Counter[str] = field(default_factory=Counter)
    """How many estimates have each label."""
    mean: tuple[float, float] | None = None
    """Arousal and valence over the music."""

    @classmethod
    def of(cls, estimates: Iterable[Estimate], start: float) -> Overview:
        overview, stride = cls(start, start), 1
        arousal = valence = music = 0.0
        for index, estimate in enumerate(estimates):
            overview.end = estimate.time
            overview.counts[label_of(estimate)] += 1
            if estimate.arousal is not None and estimate.valence is not None:
                arousal, valence = arousal + estimate.arousal, valence + estimate.valence
                music += 1
            if index % stride == 0:
                overview.points.append(estimate)
            if len(overview.points) > _MOST_POINTS:
                overview.points, stride = overview.points[::2], stride * 2
        overview.mean = (arousal / music, valence / music) if music else None
        return overview
