"""Laying out a street: its roads, plots, furniture, vehicles and zones; and its triangles."""
