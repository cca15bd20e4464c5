"""Where things lie in a face texture. Every texture backend uses FFHQ-UV's layout (Bai et al., CVPR 2023).

Coordinates are (x, y) in 0..1 with the origin at the top left. Left and right are the subject's, so the right eye
lies in the image's left half, as in a photograph.
"""

from typing import NamedTuple

import numpy as np

from pedspec.model.arrays import Floats, Image

_MIDLINE = {
    "crown": 0.025,
    "hairline": 0.137,
    "nose_bridge": 0.358,
    "nose_tip": 0.459,
    "nose_base": 0.505,
    "upper_lip": 0.545,
    "upper_lip_inner": 0.565,
    "mouth": 0.578,
    "lower_lip_inner": 0.588,
    "lower_lip": 0.612,
    "chin": 0.66,
    "chin_bottom": 0.715,
    "throat": 0.79,
    "neck_base": 0.92,
}
_RIGHT_SIDE = {
    "eye": (0.386, 0.375),
    "eye_outer": (0.340, 0.375),
    "eye_inner": (0.431, 0.376),
    "brow": (0.388, 0.300),
    "brow_outer": (0.316, 0.315),
    "brow_inner": (0.451, 0.300),
    "nostril": (0.464, 0.487),
    "nose_wing": (0.420, 0.472),
    "mouth_corner": (0.408, 0.580),
    "cheek": (0.320, 0.484),
    "sideburn": (0.220, 0.413),
    "ear_canal": (0.176, 0.437),
    "ear_top": (0.150, 0.350),
    "ear_lobe": (0.155, 0.560),
    "jaw_angle": (0.200, 0.585),
    "jaw": (0.303, 0.691),
}
LANDMARKS: dict[str, tuple[float, float]] = {
    **{name: (0.5, y) for name, y in _MIDLINE.items()},
    **{f"right_{name}": (x, y) for name, (x, y) in _RIGHT_SIDE.items()},
    **{f"left_{name}": (round(1 - x, 3), y) for name, (x, y) in _RIGHT_SIDE.items()},
}


class Box(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    def slices(self, size: int) -> tuple[slice, slice]:
        """The rows and columns that it covers in a texture `size` pixels wide: at least one of each."""
        x0, y0, x1, y1 = (int(edge * size + 0.5) for edge in self)
        return slice(y0, max(y1, y0 + 1)), slice(x0, max(x1, x0 + 1))


REGIONS = {
    "face": Box(0.23, 0.14, 0.77, 0.71),  # in FFHQ-UV, only this comes from the person; the rest is a template
    "forehead": Box(0.40, 0.18, 0.60, 0.26),
    "right_cheek": Box(0.30, 0.43, 0.39, 0.50),
    "left_cheek": Box(0.61, 0.43, 0.70, 0.50),
    "nose": Box(0.47, 0.36, 0.53, 0.45),
    "chin": Box(0.44, 0.63, 0.56, 0.68),
    "neck": Box(0.35, 0.76, 0.65, 0.88),
}
BEARDLESS_REGIONS = ("forehead", "right_cheek", "left_cheek")


def region_color(texture: Image, region: str) -> Floats:
    """The (3,) sRGB colour, 0..255, of one of `REGIONS`. The middle half of its values counts, so a mole does not."""
    pixels = np.sort(texture[REGIONS[region].slices(len(texture))].reshape(-1, 3), axis=0)
    quarter = len(pixels) // 4
    return pixels[quarter : len(pixels) - quarter].mean(axis=0, dtype=np.float64)


def skin_color(texture: Image) -> Floats:
    """The (3,) sRGB colour, 0..255, of the face's bare skin."""
    return np.mean([region_color(texture, region) for region in BEARDLESS_REGIONS], axis=0)
