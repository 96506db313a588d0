"""A song's title, artist, album and genre."""

from pathlib import Path

from tinytag import TinyTag, TinyTagException

from livemer.audio import TAGS


def read_tags(path: Path) -> dict[str, str]:
    """Each of `TAGS`, empty if the file lacks it. Several values are joined by "; "."""
    try:
        found = TinyTag.get(path, duration=False).as_dict()
    except TinyTagException, OSError:
        found = {}
    values = {name: found.get(name) for name in TAGS}
    return {name: "; ".join(x).strip() if isinstance(x, list) else "" for name, x in values.items()}
