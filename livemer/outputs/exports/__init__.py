"""One file's trace in another tool's format. Each module has `write(trace, path)`."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from livemer.errors import LivemerError
from livemer.tracing import FileTrace

ROW_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
"""The extensions of plain rows, which can hold many files."""
EXPORTERS = {
    ".jams": "jams",
    ".txt": "audacity",
    ".svl": "sonic_visualiser",
    ".png": "figure",
    ".svg": "figure",
}


def row_format(path: Path, asked: str | None, choices: Iterable[str] = ROW_FORMATS) -> str:
    """The format of rows written to `path`: its extension's, or else the one asked for."""
    suffix = path.suffix.lower()
    if suffix in ROW_FORMATS:
        return ROW_FORMATS[suffix]
    if asked and suffix in ("", ".txt", ".json", ".log"):
        return asked
    if asked and suffix in EXPORTERS:
        raise LivemerError(f"{path} cannot hold {asked}: end it in .{asked}")
    raise LivemerError(f"cannot tell a format from {path}: end it in one of {' '.join(choices)}")


def export(trace: FileTrace, path: Path, suffix: str) -> None:
    import_module(f"{__name__}.{EXPORTERS[suffix.lower()]}").write(trace, path)
