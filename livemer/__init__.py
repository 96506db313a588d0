"""Arousal and valence of music, as it plays."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from livemer.cueing.tracker import CueTracker, cues
    from livemer.errors import LivemerError, LivemerWarning
    from livemer.estimate import Cue, Estimate
    from livemer.feature_table import Windows, windows
    from livemer.song import rank
    from livemer.tracker import Tracker, track

__version__ = "0.2.0"
__all__ = [
    "Cue",
    "CueTracker",
    "Estimate",
    "LivemerError",
    "LivemerWarning",
    "Tracker",
    "Windows",
    "cues",
    "rank",
    "track",
    "windows",
]

_HOMES = {
    "cueing.tracker": ("CueTracker", "cues"),
    "errors": ("LivemerError", "LivemerWarning"),
    "estimate": ("Cue", "Estimate"),
    "feature_table": ("Windows", "windows"),
    "song": ("rank",),
    "tracker": ("Tracker", "track"),
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `livemer --help` loads neither NumPy nor FFmpeg.
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"livemer.{home}"), name)
    raise AttributeError(f"module 'livemer' has no attribute {name!r}")
