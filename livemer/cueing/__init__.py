"""Cues: the moments at which a show can trigger something."""
