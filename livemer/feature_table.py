"""The 1-second windows of a recording, with a name for each column."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from livemer.arrays import Array
from livemer.audio.sound import Audio, open_audio
from livemer.model import Model, load_model
from livemer.song import windows_of


@dataclass(frozen=True, eq=False)
class Windows:
    times: Array
    """(seconds,): where each window ends."""
    names: tuple[str, ...]
    """Such as "level.mean_db", and "timbre.envelope#3" for one column of a wider part."""
    values: Array
    """(seconds, names)"""

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, name: str) -> Array:
        """(seconds,) for one of `names`; (seconds, width) for a part such as "timbre.envelope"."""
        if name in self.names:
            return self.values[:, self.names.index(name)]
        if not (part := [i for i, x in enumerate(self.names) if x.startswith(f"{name}#")]):
            raise KeyError(name)
        return self.values[:, part]

    def as_columns(self) -> dict[str, Array]:
        """What `pandas.DataFrame` takes."""
        return {"time": self.times, **dict(zip(self.names, self.values.T, strict=True))}


def windows(
    path: Audio,
    *,
    sample_rate: float | None = None,
    model: Model | str | Path | None = None,
    start: float = 0.0,
    duration: float | None = None,
) -> Windows:
    """What the model's front ends make of each whole second of a file or of samples."""
    model = load_model(model)
    with open_audio(path, sample_rate, start=start, duration=duration) as audio:
        values = np.concatenate([*windows_of(audio, model.front_ends)])
    names = (
        f"{part}#{column}" if width > 1 else part
        for part, width in model.window_columns.widths.items()
        for column in range(width)
    )
    return Windows(start + 1.0 + np.arange(len(values)), tuple(names), values)
