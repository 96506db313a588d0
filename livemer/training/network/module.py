"""The learned front end in PyTorch. `features/network.py` runs the same network in NumPy."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from livemer.audio import TICKS_PER_SECOND
from livemer.features import network, spectrogram
from livemer.features.layer import Linear
from livemer.features.spectrogram import BINS_PER_SEMITONE, MEL_BANDS, MEL_ROWS, OCTAVES

_MEL_CHANNELS = (MEL_ROWS, 40, 56)
_PITCH_CHANNELS = (16, 24)
_FRAME_WIDTH = 160
_HEAD_WIDTH = 384
_DROPOUT = 0.1
_INPUT_GAINS = {"mel 1": 0.5, "pitch 1": 1.5}  # Which bring the spectrograms to about unit size.
_FIRST_GAINS = {"dilated": 0.4, "head 2": 0.4, "output": 0.1, "gates": 0.1}


class Module(nn.Module):
    def __init__(self, restored: int, embedding: int) -> None:
        super().__init__()
        shapes, bands = {}, MEL_BANDS
        for index, (size, stride) in enumerate(network.PATCHES, 1):
            shapes[f"mel {index}"] = 2 * size * _MEL_CHANNELS[index - 1], _MEL_CHANNELS[index]
            bands = (bands - size) // stride + 1
        notes, keys = _PITCH_CHANNELS
        shapes |= {"pitch 1": (spectrogram.PITCH_BINS, notes), "pitch 2": (3 * 12 * notes, keys)}
        shapes["join"] = bands * _MEL_CHANNELS[-1] + 2 * keys, _FRAME_WIDTH
        shapes |= {f"dilated {lag}": (3 * _FRAME_WIDTH, _FRAME_WIDTH) for lag in network.DILATIONS}
        shapes |= {
            "head 1": (3 * _FRAME_WIDTH + restored, _HEAD_WIDTH),
            "head 2": (_HEAD_WIDTH, _HEAD_WIDTH),
            "output": (_HEAD_WIDTH, restored + embedding + 2),
            "gates": (_HEAD_WIDTH, restored),
        }
        self.weights, self.biases = nn.ParameterDict(), nn.ParameterDict()
        for name, (inputs, outputs) in shapes.items():
            gain = next((g for start, g in _FIRST_GAINS.items() if name.startswith(start)), 1.0)
            self.weights[name] = torch.randn(inputs, outputs) * gain * (1.5 / inputs) ** 0.5
            self.biases[name] = torch.zeros(outputs)

    def forward(self, mel: Tensor, pitch: Tensor, measured: Tensor) -> Tensor:
        """(scenes, seconds, columns) as a window has them, but with the clarity's log odds."""
        frames = self._frames(mel, pitch)
        second = frames[:, 1:].unflatten(1, (-1, TICKS_PER_SECOND))
        mean = second.mean(dim=2)
        std = ((second - mean[:, :, None]).square().mean(dim=2) + network.LEAST_VARIANCE).sqrt()
        ends = slice(TICKS_PER_SECOND, None, TICKS_PER_SECOND)
        long = _moving_mean(frames.shape[1], network.LONG_TICKS)[ends] @ frames
        dropped = functional.dropout(measured, _DROPOUT, self.training)
        hidden = self._apply_layer("head 1", torch.cat([mean, std, long, dropped], dim=2)).relu_()
        hidden = hidden + self._apply_layer("head 2", hidden).relu_()
        hidden = functional.dropout(hidden, _DROPOUT, self.training)
        outputs, width = self._apply_layer("output", hidden), measured.shape[2]
        gates = self._apply_layer("gates", hidden).sigmoid()
        restored = measured + gates * (outputs[..., :width] - measured)
        return torch.cat([restored, outputs[..., width:]], dim=2)

    def exported(self) -> dict[str, Linear]:
        layers = {name: [x.detach().numpy() for x in self._dense(name)] for name in self.weights}
        return {name: Linear(w.astype(np.float16), b.copy()) for name, (w, b) in layers.items()}

    def _frames(self, mel: Tensor, pitch: Tensor) -> Tensor:
        """A frame for a tick of silence, which stands for all earlier ones, then one a tick."""
        mel, pitch = (
            torch.cat([torch.as_tensor(silent).expand(len(x), *silent.shape), x], dim=1)
            for silent, x in zip(spectrogram.silent_tick(), (mel, pitch), strict=True)
        )
        for index, (size, stride) in enumerate(network.PATCHES, 1):
            patches = mel.flatten(2).unfold(2, size * mel.shape[3], stride * mel.shape[3])
            mel = self._apply_layer(f"mel {index}", _taps(patches, 1, 1)).relu_()
        notes = self._apply_layer("pitch 1", pitch).relu_()
        spans = (network.CHORD_TICKS, network.KEY_TICKS)
        means = [_moving_mean(notes.shape[1], span) @ notes for span in spans]
        keys = self._apply_layer("pitch 2", torch.cat([notes, *means], dim=2)).relu_()
        keys = keys.unflatten(2, (12, -1))
        joined = torch.cat([mel.flatten(2), keys.amax(dim=2), keys.mean(dim=2)], dim=2)
        frames = self._apply_layer("join", joined).relu_()
        for lag in network.DILATIONS:
            frames = frames + self._apply_layer(f"dilated {lag}", _taps(frames, lag, 2)).relu_()
        return frames

    def _apply_layer(self, name: str, rows: Tensor) -> Tensor:
        weights, bias = self._dense(name)
        return functional.linear(rows, weights.T, bias)

    def _dense(self, name: str) -> tuple[Tensor, Tensor]:
        """A pitch layer is a convolution around the octave: the same weights for all 12 keys."""
        weights, bias = self.weights[name] * _INPUT_GAINS.get(name, 1), self.biases[name]
        if not name.startswith("pitch"):
            return weights, bias
        groups, within = (OCTAVES, BINS_PER_SEMITONE) if name == "pitch 1" else (3, -1)
        by_class = weights.unflatten(0, (groups, 12, within))
        keys = torch.stack([by_class.roll(key, dims=1) for key in range(12)], dim=3)
        return keys.reshape(len(weights), -1), bias.repeat(12)


def _taps(rows: Tensor, lag: int, count: int) -> Tensor:
    """Each tick beside the `count` that came `lag` apart before it."""
    past = torch.cat([rows[:, :1].expand(-1, lag * count, *rows.shape[2:]), rows], dim=1)
    starts = range(lag * count, -1, -lag)
    return torch.cat([past[:, start : start + rows.shape[1]] for start in starts], dim=-1)


def _moving_mean(ticks: int, span: int) -> Tensor:
    """(ticks, ticks), with the first tick in place of those before it."""
    means = torch.as_tensor(spectrogram.moving_mean(ticks, span, span))
    return torch.cat([means[:, :span].sum(dim=1, keepdim=True), means[:, span:]], dim=1)
