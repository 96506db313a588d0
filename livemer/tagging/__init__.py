"""Writing moods into songs' own tags, for the players that read them."""
