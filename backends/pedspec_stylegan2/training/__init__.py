"""Adversarial training: `pedspec textures train`."""
