"""Procedural textures for streets."""
