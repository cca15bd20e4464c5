"""What a backend implements, and how it is found."""
