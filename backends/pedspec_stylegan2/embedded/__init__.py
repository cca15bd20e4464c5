"""The model that ships with pedspec, and the code that makes it from the painter."""
