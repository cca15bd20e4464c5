"""The head's chart: azimuth and elevation about a point between the ears, stretched to give the face most texels.

Angles are those of the base mesh, so a place on the head keeps its angles at every age.
"""

import numpy as np

from pedspec.model.arrays import Floats

CENTRE_M = (0.035, 0.0, 0.715)  # on the base mesh
TILE_SIZE = (216, 280)  # rows, columns
SKULL_ELEVATIONS_DEG = np.linspace(90, -60, 31)

_AZIMUTHS_DEG, _US = (-180, -100, -60, -30, 30, 60, 100, 180), (0, 0.07, 0.17, 0.3, 0.7, 0.83, 0.93, 1)
_DEPRESSIONS_DEG, _VS = (-90, -45, -20, 45, 90), (0, 0.1, 0.27, 0.88, 1)


def angles_deg(points: Floats) -> Floats:
    """(N, 2) azimuth, to the left, and elevation of points of the base mesh."""
    x, y, z = (points - CENTRE_M).T
    return np.degrees(np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))


def to_uv(angles: Floats) -> Floats:
    return np.column_stack(
        [np.interp(angles[:, 0], _AZIMUTHS_DEG, _US), np.interp(-angles[:, 1], _DEPRESSIONS_DEG, _VS)]
    )


def texel_angles_deg() -> tuple[Floats, Floats]:
    """The azimuth of each column of the tile, and the elevation of each row."""
    rows, columns = ((np.arange(count) + 0.5) / count for count in TILE_SIZE)
    return np.interp(columns, _US, _AZIMUTHS_DEG), -np.interp(rows, _VS, _DEPRESSIONS_DEG)
