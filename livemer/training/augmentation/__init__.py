"""Altered copies of music: at other speeds, and through rooms, noise and microphones."""
