"""The gap between two datasets, and the spec keys that close it: `gap` and `fit`."""
