"""The choices that decide a model, apart from its corpora."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from livemer.errors import LivemerError
from livemer.features import STANDARD, descriptors_of
from livemer.features.front_end import FrontEnd
from livemer.model.kernel import parse_kernel
from livemer.model.storage import load_network
from livemer.training.augmentation.sounds import Sounds


@dataclass(frozen=True)
class Recipe:
    features: str = "standard"
    kernel: str = "SE"
    seed: int = 0
    inducing: int = 768
    """Points of the per-second GPs."""
    not_music: Sequence[Path] = ()
    rooms: Sequence[Path] = ()
    """Folders of noises, and of impulse responses. With either, the clips are also mixed."""
    network: Path | None = None
    """By default, the shipped model's."""
    scale: str | None = None
    """The corpus whose scale the model takes."""

    def __post_init__(self) -> None:
        if not 0 <= self.seed < 1 << 32:
            raise LivemerError(f"the seed must be from 0 to {(1 << 32) - 1}, not {self.seed}")
        parse_kernel(self.kernel)
        descriptors_of(self.features)

    @cached_property
    def front_ends(self) -> tuple[FrontEnd, ...]:
        network = load_network(self.network)
        return tuple(dict.fromkeys([*STANDARD, network, *descriptors_of(self.features)]))

    @cached_property
    def sounds(self) -> Sounds | None:
        wanted = self.rooms or self.not_music
        return Sounds.found_in(rooms=self.rooms, noises=self.not_music) if wanted else None
