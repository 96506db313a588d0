"""Sources of sample blocks, and the clock of the signal that they all become."""

SAMPLE_RATE = 22_050
TICKS_PER_SECOND = 10
"""A window can end on any tick."""
TICK = SAMPLE_RATE // TICKS_PER_SECOND

TAGS = ("title", "artist", "album", "genre")
