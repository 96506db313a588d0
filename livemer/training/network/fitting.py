"""Making the scenes and fitting the network to them. Either can be stopped and taken up again."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from livemer.arrays import Array
from livemer.features.network import Network
from livemer.files import written_whole
from livemer.parallel import on_every_core
from livemer.training.network.module import Module
from livemer.training.network.objective import EMBEDDING, RESTORED, WINDOW, Batch, Objective
from livemer.training.network.optimiser import Muon, fastest_precision
from livemer.training.network.scenes import MEL_STEPS, MIXTURES, PITCH_STEPS, Material, scene
from livemer.training.progress import Progress

SCENES_A_SHARD = 64

_BATCH = 32
_RENDITION_SHARES = (0.19, *[0.66 / MIXTURES] * MIXTURES, 0.15)
_LONG_PIECE_SECONDS = 60
_LONG_PIECE_WEIGHT = 0.5  # They are few, and of few styles: they must not set what is usual.
_RATE = 5e-3
_WEIGHT_DECAY = 0.1
_WARM_UP_STEPS = 50
_DECAYING_SHARE = 0.75
_CHECKPOINT_STEPS = 250


def make_scenes(material: Material, folder: Path, shards: int, progress: Progress) -> list[Path]:
    """Files of scenes, each decided by its number. Those already there are kept."""
    paths = [folder / f"{number:04}.npz" for number in range(shards)]
    calls = [(material, number, path) for number, path in enumerate(paths) if not path.exists()]
    for _ in progress(on_every_core(_make_shard, calls), "Making scenes", len(calls)):
        pass
    return paths


def fit_network(
    shards: Sequence[Path],
    material: Material,
    checkpoint: Path,
    steps: int,
    report: Callable[[str], None],
) -> Network:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    scenes = _Scenes(shards, material)
    module = Module(RESTORED.width, sum(EMBEDDING.values()))
    optimisers = {
        "weights": Muon(module.weights.values(), _RATE, _WEIGHT_DECAY),
        "biases": torch.optim.Adam(module.biases.values(), _RATE, fused=True),
    }
    stateful: dict[str, Any] = {"module": module, **optimisers}
    done, recent = _resumed(checkpoint, stateful), defaultdict(list)
    for step in range(done, steps):
        torch.manual_seed(step)
        batch = scenes.batch(np.random.default_rng(step))
        with fastest_precision():
            outputs = module(batch.mel, batch.pitch, batch.measured)
        losses = scenes.objective.losses(outputs, batch)
        module.zero_grad()
        torch.stack([*losses.values()]).sum().backward()
        torch.nn.utils.clip_grad_norm_(module.parameters(), 2.0)
        share = min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / steps) / _DECAYING_SHARE)
        for optimiser in optimisers.values():
            optimiser.param_groups[0]["lr"] = _RATE * share
            optimiser.step()
        for name, loss in losses.items():
            recent[name].append(loss.item())
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step + 1 == steps:
            states = {name: each.state_dict() for name, each in stateful.items()}
            with written_whole(checkpoint) as draft:
                torch.save(states | {"done": step + 1}, draft)
            means = ", ".join(f"{name} {np.mean(recent.pop(name)):.3f}" for name in losses)
            report(f"step {step + 1} of {steps}; losses: {means}")
    return Network(RESTORED.widths, EMBEDDING, scenes.objective.scaler, module.exported())


def _make_shard(material: Material, number: int, path: Path) -> None:
    rng = np.random.default_rng(number)
    scenes = [scene(material, rng) for _ in range(SCENES_A_SHARD)]
    arrays: dict[str, Any] = {name: np.array([x[name] for x in scenes]) for name in scenes[0]}
    with written_whole(path) as draft:
        np.savez(draft, **arrays)


def _resumed(checkpoint: Path, stateful: Mapping[str, Any]) -> int:
    if not checkpoint.exists():
        return 0
    states = torch.load(checkpoint, weights_only=True)
    for name, each in stateful.items():
        each.load_state_dict(states[name])
    return int(states["done"])


class _Scenes:
    def __init__(self, paths: Sequence[Path], material: Material) -> None:
        self._shards = [dict(np.load(path)) for path in paths]
        self._song = np.concatenate([shard["song"] for shard in self._shards])
        clean = np.concatenate([shard["windows"][:, 0] for shard in self._shards], dtype="f4")
        musicnn = np.concatenate([shard.pop("musicnn") for shard in self._shards], dtype="f4")
        self.objective = Objective(clean, musicnn, self._song)
        is_long = np.array([song.seconds > _LONG_PIECE_SECONDS for song in material.songs])
        chances = np.where(is_long, _LONG_PIECE_WEIGHT, 1)[self._song].mean(axis=1)
        self._chances = chances / chances.sum()

    def batch(self, rng: np.random.Generator) -> Batch:
        scenes = rng.choice(len(self._chances), _BATCH, p=self._chances)
        renditions = rng.choice(len(_RENDITION_SHARES), _BATCH, p=_RENDITION_SHARES)
        places = list(zip(*np.divmod(scenes, SCENES_A_SHARD), renditions, strict=True))

        def gathered(name: str) -> Array:
            rows = [self._shards[shard][name][row, rendition] for shard, row, rendition in places]
            return np.array(rows, np.float32)

        has_music = renditions[:, None] <= MIXTURES
        arrays = (
            gathered("mel") / MEL_STEPS,
            gathered("pitch") / PITCH_STEPS,
            self.objective.scaler(gathered("windows")[..., WINDOW.indices(RESTORED)]),
            self.objective.targets[scenes] * has_music[..., None],
            (self.objective.is_music[scenes] & has_music).astype(np.float32),
            gathered("clarity"),
            self._song[scenes],
        )
        return Batch(*map(torch.as_tensor, arrays))
