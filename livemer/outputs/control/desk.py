"""A show as a control desk has it: faders from 0 to 1, and buttons pressed for a moment."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from livemer.audio.events import InputStatus
from livemer.estimate import AXES, CUES, MOOD_WORDS, Cue, Estimate
from livemer.live.sink import Health, Sink
from livemer.palette import colour_at

COLOURS = ("red", "green", "blue")
_SHARES = (*(f"{axis}_{kind}" for kind in ("rank", "show_rank", "std") for axis in AXES), "clarity")
FADERS = (*AXES, *_SHARES, "energy", *COLOURS, "music")
BUTTONS = (*(f"cue/{cue}" for cue in CUES), *(f"mood/{mood}" for mood in MOOD_WORDS))
"""MIDI and DMX number both in this order, so new ones go last."""

_PRESS_SECONDS = 0.15  # Long enough for a receiver that looks only once in each of its frames.


class Desk(Sink, ABC):
    """Without music the faders hold, except for `energy` and `music`, which fall to 0."""

    def __init__(self) -> None:
        self.faders: dict[str, float] = {}
        self.mood: str | None = None
        self._pressed: dict[str, float] = {}
        self._input: InputStatus = "ok"

    @abstractmethod
    def move(self, faders: Mapping[str, float], state: str) -> None: ...

    @abstractmethod
    def press(self, buttons: Sequence[str], *, down: bool) -> None: ...

    def estimate(self, estimate: Estimate) -> None:
        self._release()
        if estimate.arousal is not None and estimate.valence is not None:
            colour = colour_at(estimate.arousal, estimate.valence)
            shares = (
                {axis: (getattr(estimate, axis) + 1) / 2 for axis in AXES}
                | {name: getattr(estimate, name) for name in (*_SHARES, "energy")}
                | {name: level / 255 for name, level in zip(COLOURS, colour, strict=True)}
            )
            self.faders = {name: min(1.0, max(0.0, float(v))) for name, v in shares.items()}
            self.mood = estimate.mood
        self._move(estimate.state if self._input == "ok" else self._input)

    def cue(self, cue: Cue) -> None:
        buttons = [f"cue/{cue.cue}", *[f"mood/{cue.mood}"] * (cue.cue in ("start", "mood"))]
        if held := [button for button in buttons if button in self._pressed]:
            self.press(held, down=False)
        self._pressed |= dict.fromkeys(buttons, time.monotonic())
        self.press(buttons, down=True)

    def health(self, health: Health) -> None:
        self._release()

    def status(self, status: InputStatus) -> None:
        self._input = status
        if status != "ok":
            if self._pressed:  # No estimate will come to release them.
                time.sleep(_PRESS_SECONDS)
                self._release()
            self._move(status)

    def _move(self, state: str) -> None:
        if state != "music" and "energy" in self.faders:
            self.faders["energy"] = 0.0
        self.faders["music"] = float(state == "music")
        self.move(self.faders, state)

    def _release(self) -> None:
        pressed_by = time.monotonic() - 0.9 * _PRESS_SECONDS
        if due := [button for button, at in self._pressed.items() if at <= pressed_by]:
            self._pressed = {x: at for x, at in self._pressed.items() if x not in due}
            self.press(due, down=False)
