"""The demo's piece, synthesised so that it needs no download."""
