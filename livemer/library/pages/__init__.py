"""The map and the tournament, in a browser."""
