"""A dataset's directory: writing, reading, verifying and comparing it, and its report."""
