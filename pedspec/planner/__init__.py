"""Spec to Plan: apportionment, each frame's people, the task graph."""
