"""The content-addressed store, and the workers that fill it."""
