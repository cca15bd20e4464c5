"""What is in the air and on the ground."""
