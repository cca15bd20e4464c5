"""BDD100K's JSON format."""
