"""Scoring detectors, benchmarks, and the gap between datasets."""
