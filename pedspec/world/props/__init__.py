"""Triangles for everything that stands in a street, each in its own frame."""
