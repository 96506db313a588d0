"""A label track of mood sections, for Audacity's File > Import > Labels."""

from pathlib import Path

from livemer.outputs.overview import sections
from livemer.tracing import FileTrace


def write(trace: FileTrace, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for section in sections(trace.estimates, trace.start):
            file.write(f"{section.start:.6f}\t{section.end:.6f}\t{section.label}\n")
