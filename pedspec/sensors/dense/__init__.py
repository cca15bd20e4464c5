"""Depth and semantic images."""
