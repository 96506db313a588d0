"""The level and clarity of the input, and what they suggest is wrong."""

import numpy as np

from livemer.arrays import Array
from livemer.audio.events import SourceKind
from livemer.estimate import Estimate

_FULL_SCALE = 0.999
_CLIPPED_SHARE = 0.002  # A loud master touches full scale too, but only now and then.
_HINT_SECONDS = 3.0
_ZEROS_HINTS: dict[SourceKind, str] = {
    "device": "the input is exactly zero: check its mute switch and the microphone permission",
    "system": "the input is exactly zero: play something, or check mute and the audio permission",
    "pipe": "the input is exactly zero: check the sender's mute switch and microphone permission",
}
_CLIPPING_HINT = "the input is clipping: turn its gain down"
_UNCLEAR_HINT = "the music is hard to hear: move the microphone nearer to it, or use --system"
_UNCLEAR, _CLEAR_AGAIN = 0.4, 0.5


class Meter:
    def __init__(self, kind: SourceKind) -> None:
        self._kind = kind
        self._peak = self._zeros_for = self._clipping_for = self._unclear_for = 0.0

    def hear(self, block: Array, seconds: float) -> None:
        magnitudes = np.abs(block)
        peak = float(magnitudes.max())
        self._peak = max(self._peak, peak)  # A NaN is passed over.
        self._zeros_for = self._zeros_for + seconds if peak == 0 else 0.0
        self._clipping_for -= seconds
        if peak >= _FULL_SCALE and (magnitudes >= _FULL_SCALE).mean() > _CLIPPED_SHARE:
            self._clipping_for = _HINT_SECONDS

    def watch(self, estimate: Estimate, seconds: float) -> None:
        """Takes each estimate, and the time since the one before."""
        limit = _CLEAR_AGAIN if self._unclear_for >= _HINT_SECONDS else _UNCLEAR
        unclear = estimate.clarity is not None and estimate.clarity < limit
        self._unclear_for = self._unclear_for + seconds if unclear else 0.0

    def take_peak(self) -> float:
        """The largest magnitude since the last call."""
        peak, self._peak = self._peak, 0.0
        return min(peak, 1.0)

    @property
    def hint(self) -> str | None:
        if self._kind == "playback":
            return None
        if self._zeros_for >= _HINT_SECONDS:
            return _ZEROS_HINTS[self._kind]
        if self._clipping_for > 0:
            return _CLIPPING_HINT
        unclear = self._unclear_for >= _HINT_SECONDS and self._kind != "system"
        return _UNCLEAR_HINT if unclear else None
