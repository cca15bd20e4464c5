"""The measures behind the symmetry, luminance and neck gates."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from pedspec.backend.face_layout import REGIONS, region_color, skin_color
from pedspec.model.arrays import Floats, Image
from pedspec_stylegan2.gates.view import SIZE, blurred, opponent, skin_mask


class Measure(NamedTuple):
    gate: str
    low: float  # the range that passes without a reference
    high: float


# The chin is left out: a beard may be much darker or much lighter than the skin.
_LIT_REGIONS = ("forehead", "nose", "right_cheek", "left_cheek")
# FFHQ-UV blurs with a kernel of 55 pixels in 1024, which OpenCV gives this sigma.
_SYMMETRY_SIGMA_PX = 8.6 * SIZE / 1024

MEASURES = (
    Measure("symmetry", -np.inf, 0.135),  # the face
    Measure("symmetry", -np.inf, 0.07),  # the neck, which comes from one template and so varies less
    Measure("luminance", -0.22, 0.2),  # forehead over nose
    Measure("luminance", -0.14, 0.28),  # forehead over each cheek
    Measure("luminance", -0.14, 0.28),
    Measure("luminance", -0.14, 0.3),  # nose over each cheek
    Measure("luminance", -0.14, 0.3),
    Measure("luminance", -0.18, 0.18),  # cheek over cheek
    Measure("neck", -0.03, 0.27),  # face over neck: luma, red against green, blue against green
    Measure("neck", -0.095, 0.055),
    Measure("neck", -0.035, 0.125),
)


def lighting_measures(texture: Image) -> Floats:
    """The values of `MEASURES` for a texture SIZE pixels wide."""
    luma = blurred(opponent(texture)[..., 0], _SYMMETRY_SIGMA_PX)
    error, skin = np.abs(luma - luma[:, ::-1]), skin_mask() > 0
    jaw = REGIONS["face"].slices(SIZE)[0].stop
    symmetry = [error[rows][skin[rows]].mean() for rows in (slice(jaw), slice(jaw, None))]
    lit = opponent(np.array([region_color(texture, region) for region in _LIT_REGIONS]))[:, 0]
    neck = opponent(skin_color(texture)) - opponent(region_color(texture, "neck"))
    return np.array([*symmetry, *(first - second for first, second in combinations(lit, 2)), *neck])
