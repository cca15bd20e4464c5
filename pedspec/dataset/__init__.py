"""The dataset directory: writing, reading and verifying it."""
