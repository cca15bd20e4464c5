"""Scoring detectors against a dataset's labels."""
