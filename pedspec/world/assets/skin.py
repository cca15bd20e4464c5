"""Colours that could be taken for bare skin."""

import numpy as np

from pedspec.model.arrays import Bools, Floats, Image

# All in natural logarithms of sRGB, in which a hue is the same at every depth of tone.
_HUE_SLACK, _TONE_SLACK = 0.1, 0.4
_RED_OVER_GREEN, _GREEN_OVER_BLUE = (0.12, 0.5), (0.03, 0.36)


def like_skin(colors: Image, skin: Floats) -> Bools:
    """Whether each is near one person's `skin`, in light or shade."""
    ratios = _logs(colors) - _logs(skin)
    tone = ratios.mean(axis=-1, keepdims=True)
    return (np.abs(tone[..., 0]) < _TONE_SLACK) & (np.abs(ratios - tone).max(axis=-1) < _HUE_SLACK)


def like_any_skin(colors: Image | Floats) -> Bools:
    steps = -np.diff(_logs(colors), axis=-1)
    least, most = zip(_RED_OVER_GREEN, _GREEN_OVER_BLUE, strict=True)
    return np.asarray(((steps > least) & (steps < most)).all(axis=-1))


def _logs(colors: Image | Floats) -> Floats:
    return np.log(np.asarray(colors, np.float32) + 8)
