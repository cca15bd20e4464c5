"""The driver: it hands tasks to an executor, and passes frames on in order."""
