"""The SQLite index of a collection: scanning, scoring, searching and playlists."""
