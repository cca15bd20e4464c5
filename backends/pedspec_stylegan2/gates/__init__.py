"""The five gates that a face texture must pass: tint, symmetry, luminance, neck and anomaly."""

from pedspec_stylegan2.gates.gates import GATE_NAMES, Gates

__all__ = ["GATE_NAMES", "Gates"]
