"""Writing a dataset's directory, so that it always holds one whole version."""
