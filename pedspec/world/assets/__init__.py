"""Readers of the files that the spec's `assets` key names."""
