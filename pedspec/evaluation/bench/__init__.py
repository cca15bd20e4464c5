"""Benchmarks: a matrix of training mixes, each trained, scored on every test set and compared."""
