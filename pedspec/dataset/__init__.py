"""A dataset's directory: its lock, its manifest and its quotas, and reading and verifying it."""
