"""The LiDAR's side of `gap` and `fit`."""
