"""The scene description, and the rules that lay out a street."""
