"""Telling music from silence, talk and noise."""

from dataclasses import dataclass, replace

from livemer.estimate import State


@dataclass(frozen=True)
class Gate:
    """Adds up each second's log odds of music, and changes state when the sum changes sign."""

    bias: float
    """Added to each second's log odds."""
    largest_step: float
    largest_evidence: float
    """The sum stops growing here, which sets how long a change of state takes."""
    hysteresis: float
    nothing_db: float
    """Below this there is no sound to judge."""
    quiet_db: float
    """What is not music is silence below this. Music is music at any level."""

    def opened(self) -> Gate:
        """One that no log odds can close."""
        return replace(self, bias=1e6)

    def step(
        self, state: State, evidence: float, log_odds: float, mean_db: float
    ) -> tuple[State, float]:
        """The state and the evidence after one more second."""
        if mean_db < self.nothing_db:
            return "silence", 0.0
        evidence += min(max(log_odds + self.bias, -self.largest_step), self.largest_step)
        evidence = min(max(evidence, -self.largest_evidence), self.largest_evidence)
        if evidence > {"music": -self.hysteresis, "other": self.hysteresis, "silence": 0}[state]:
            return "music", evidence
        # Silence keeps no evidence, so that the first second of a song can be music.
        return ("silence", 0.0) if mean_db < self.quiet_db else ("other", evidence)
