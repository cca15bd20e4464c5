"""Identities as dressed, rigged figures, and how they move."""
