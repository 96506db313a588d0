"""The longest playlist. Apart from the rest, so that `--help` need not import NumPy."""

MOST_SONGS = 1000
MOST_MINUTES = 1440
