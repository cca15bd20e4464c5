"""Streets, what stands in them, and their light and weather."""
