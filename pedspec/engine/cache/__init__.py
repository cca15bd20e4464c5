"""The cache: its files, its limit and its clean-up."""
