"""The time and the disk that a compile takes."""
