"""Faders and buttons for other programs and for lights: OSC, MIDI and DMX."""
