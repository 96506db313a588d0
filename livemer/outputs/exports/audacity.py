"""A label track of mood sections, or of cues, for Audacity's File > Import > Labels."""

from collections.abc import Iterable
from pathlib import Path

from livemer.estimate import Cue
from livemer.outputs.overview import Section, sections
from livemer.tracing import FileTrace


def write(trace: FileTrace, path: Path) -> None:
    labels: Iterable[Section]
    labels = map(_point, trace.rows) if trace.tracing.cues else sections(trace.rows, trace.start)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{x.start:.6f}\t{x.end:.6f}\t{x.label}\n" for x in labels)


def _point(cue: Cue) -> Section:
    return Section(cue.time, cue.time, f"mood: {cue.mood}" if cue.cue == "mood" else cue.cue)
