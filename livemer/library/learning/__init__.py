"""Learning one listener's ear from pairwise choices."""
