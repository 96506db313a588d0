"""An estimate as other programs take it."""

from livemer.estimate import Estimate


def tag_values(estimate: Estimate) -> dict[str, str | float]:
    """The mood, and energy and valence from 0 to 1."""
    assert estimate.mood and estimate.arousal is not None and estimate.valence is not None
    energy, valence = (round((x + 1) / 2, 2) for x in (estimate.arousal, estimate.valence))
    return {"mood": estimate.mood, "energy": energy, "valence": valence}


def energy_level(energy: float) -> int:
    """One digit, so that comments sort. Most music lies from 0.2 to 0.8, which is 1 to 9."""
    return min(max(round(5 + (energy - 0.5) * 13), 1), 9)
