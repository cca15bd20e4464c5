"""pedspec compiles a YAML spec into a labelled pedestrian dataset."""

__version__ = "0.1.0"
