"""What worker processes run, and the results that they store."""
