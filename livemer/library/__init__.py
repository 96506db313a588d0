"""A music collection: its index, its listeners' choices, and the pages that show both."""
