"""Conditioning a finished model on a study's ratings, in NumPy alone."""
