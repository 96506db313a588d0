"""From samples to one vector a second."""

from livemer.errors import LivemerError
from livemer.features.descriptor import Descriptor
from livemer.features.dynamics import Dynamics, Level
from livemer.features.harmony import Harmony
from livemer.features.markov import MARKOV_SETS
from livemer.features.rhythm import Rhythm
from livemer.features.timbre import Timbre

STANDARD: tuple[Descriptor, ...] = (Level(), Timbre(), Dynamics(), Rhythm(), Harmony())
"""Every model's windows start with these, since the gate and the network need them."""

MEAN_DB, PEAK_DB = VOLUME = ("level.mean_db", "level.peak_db")
"""The only parts of a standard window that a volume knob moves."""

FEATURE_SETS: dict[str, tuple[Descriptor, ...]] = {"standard": STANDARD, **MARKOV_SETS}
"""What a model can be trained on."""

DESCRIPTOR_TYPES = {d.name: type(d) for found in FEATURE_SETS.values() for d in found}


def descriptors_of(features: str) -> tuple[Descriptor, ...]:
    """Those of a feature set, or of a sum of sets such as "markov+chroma"."""
    names = features.lower().replace(" ", "").split("+")
    for name in names:
        if name not in FEATURE_SETS:
            raise LivemerError(
                f"there is no feature set {name!r}: join any of {', '.join(FEATURE_SETS)} with +"
            )
    return tuple(dict.fromkeys(each for name in names for each in FEATURE_SETS[name]))
