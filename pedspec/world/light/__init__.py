"""The sun, the sky and lamps."""
