"""Real datasets on disk: finding, indexing and checking them. They are only ever read."""
