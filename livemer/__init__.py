"""Arousal and valence of music, as it plays."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from livemer.errors import LivemerError, LivemerWarning
    from livemer.estimate import Estimate
    from livemer.tracker import Tracker, track

__version__ = "0.1.0"
__all__ = ["Estimate", "LivemerError", "LivemerWarning", "Tracker", "track"]

_HOMES = {
    "Estimate": "estimate",
    "LivemerError": "errors",
    "LivemerWarning": "errors",
    "Tracker": "tracker",
    "track": "tracker",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `livemer --help` loads neither NumPy nor FFmpeg.
    if name not in _HOMES:
        raise AttributeError(f"module 'livemer' has no attribute {name!r}")
    return getattr(import_module(f"livemer.{_HOMES[name]}"), name)
