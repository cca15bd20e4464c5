"""The camera's side of `gap` and `fit`."""
