"""YAML to a checked Spec."""
