"""musicnn (Pons and Serra, 2019), trained on the Million Song Dataset, as a teacher."""

from pathlib import Path

import numpy as np
import torch
from scipy import fft
from torch.nn import functional

from livemer.arrays import Array
from livemer.audio import SAMPLE_RATE
from livemer.features.descriptor import triangles

_SAMPLE_RATE = 16_000
_SIZE, _HOP, _BANDS = 512, 256, 96
_PATCH_SECONDS = 3
_UNUSED = 1e-4  # Weight decay left nine in ten of the first filters at zero: they are skipped.


class Musicnn:
    """It hears the volume, and was checked at an RMS of 0.1."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as archive:
            self._weights = {name: torch.as_tensor(array) for name, array in archive.items()}
        self._mels = torch.as_tensor(_slaney_bank())

    @torch.no_grad()
    def __call__(self, signal: Array) -> tuple[Array, Array, Array]:
        """For each second: the middle layers' maxima and means (384), the embedding (200), and
        the tags' probabilities (50). The last two describe the three seconds that end with it."""
        seconds = len(signal) // SAMPLE_RATE
        layers = self._layers(self._spectrogram(signal[: seconds * SAMPLE_RATE]))[None]
        highest = functional.adaptive_max_pool1d(layers, seconds)
        mean = functional.adaptive_avg_pool1d(layers, seconds)
        middle = torch.cat([highest[0, -192:], mean[0, -192:]]).T

        highest, mean = (
            functional.pad(x, (_PATCH_SECONDS - 1, 0), "replicate")[0].unfold(1, _PATCH_SECONDS, 1)
            for x in (highest, mean)
        )
        pooled = torch.stack([highest.amax(dim=2), mean.mean(dim=2)], dim=1).flatten(0, 1)
        embedding = self._dense("dense", self._normalised(9, pooled))
        tags = self._dense("dense_1", self._normalised(10, embedding.relu())).sigmoid()
        return middle.numpy(), embedding.T.numpy(), tags.T.numpy()

    def _spectrogram(self, signal: Array) -> torch.Tensor:
        length = len(signal) * _SAMPLE_RATE // SAMPLE_RATE
        samples = torch.as_tensor(
            fft.irfft(fft.rfft(signal, norm="forward"), length, norm="forward")
        )
        taper = torch.hann_window(_SIZE)
        power = torch.stft(samples, _SIZE, _HOP, window=taper, return_complex=True).abs().square()
        return self._normalised(0, torch.log10(1 + 10_000 * power.T @ self._mels)[None])

    def _layers(self, spectrogram: torch.Tensor) -> torch.Tensor:
        """(1, frames, bands) to (753, frames)."""
        front = torch.cat([self._convolved(number, spectrogram) for number in range(5)])
        layers = [front, self._convolved(5, front.T[None])]
        for number in (6, 7):
            layers.append(layers[-1] + self._convolved(number, layers[-1].T[None]))
        return torch.cat(layers)

    def _convolved(self, number: int, image: torch.Tensor) -> torch.Tensor:
        """Convolution, ReLU, batch norm and a maximum over frequency: (channels, frames)."""
        name = f"conv2d_{number}" if number else "conv2d"
        kernel, bias = self._weights[f"{name}/kernel"][:, :, 0], self._weights[f"{name}/bias"]
        frames, bands, _ = kernel.shape
        used = kernel.square().sum(dim=(0, 1)).sqrt() > _UNUSED
        padded = functional.pad(image, (0, 0, (frames - 1) // 2, frames // 2))
        filters = kernel[..., used].permute(2, 0, 1)[:, None]
        if bands == image.shape[2]:
            outputs = functional.conv1d(padded.mT, filters[:, 0].mT)[0, ..., None]
        else:
            outputs = functional.conv2d(padded[None], filters)[0]
        # A batch norm's gain may be negative, which makes the lowest output the highest.
        ends = bias[:, None, None].repeat(1, image.shape[1], 2)
        ends[used] += torch.stack([outputs.amin(dim=2), outputs.amax(dim=2)], dim=2)
        return self._normalised(number + 1, ends.relu()).amax(dim=2)

    def _normalised(self, number: int, channels: torch.Tensor) -> torch.Tensor:
        name = f"batch_normalization_{number}" if number else "batch_normalization"
        parts = ("moving_mean", "moving_variance", "gamma", "beta")
        mean, variance, gain, shift = (self._weights[f"{name}/{part}"] for part in parts)
        return functional.batch_norm(channels[None], mean, variance, gain, shift, eps=1e-3)[0]

    def _dense(self, name: str, channels: torch.Tensor) -> torch.Tensor:
        return self._weights[f"{name}/kernel"].T @ channels + self._weights[f"{name}/bias"][:, None]


def _slaney_bank() -> Array:
    """librosa's mel bands: even up to 1 kHz and logarithmic above, each of unit area."""
    per_mel = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(_SAMPLE_RATE / 2000) / per_mel, _BANDS + 2)
    corners = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(per_mel * (mels - 15)))
    bank = triangles(np.fft.rfftfreq(_SIZE, 1 / _SAMPLE_RATE), corners)
    return (bank * 2 / (corners[2:] - corners[:-2])).astype(np.float32)
