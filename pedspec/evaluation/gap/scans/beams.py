"""A spinning LiDAR's beams, from its points alone and in any order.

A beam sweeps a cone: z = origin + slope * (distance from the axis). Noise moves a point along its beam, so the cones
are sharp, and a Hough transform over origins and elevations finds them one by one.
"""

from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Bools, Floats, Ints

_ORIGINS_M = np.arange(-60, 61) * 0.005
_BIN_RAD = np.radians(0.02)
_ROUNDING_M = 0.001  # files hold millimetres
_NEAREST_M = 1.0  # from the axis; nearer points are the vehicle
_MOST_POINTS = 40_000
_FEWEST_ON_A_BEAM = 15
_MOST_BEAMS = 256
_EXPLAINED = 0.9  # the share of the points that the cones must hold
_POINTS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Beams:
    """The lowest first. Real beams start at different heights; pedspec casts them all from one."""

    origins_m: Floats  # (B,) each cone's apex, above the origin of the points
    slopes: Floats  # (B,)
    origin_m: float  # that of the beams which reach farthest
    elevations_deg: Floats  # (B,) from there, each meets what its cone usually met

    def __len__(self) -> int:
        return len(self.slopes)

    def rings(self, points: Floats) -> Ints:
        """(N,) the nearest cone to each of (N, 3) points."""
        rows = np.column_stack([np.hypot(points[:, 0], points[:, 1]), np.ones(len(points)), points[:, 2]])
        cones = np.stack([self.slopes, self.origins_m, -np.ones(len(self))])
        parts = np.array_split(rows, len(rows) // _POINTS_AT_ONCE + 1)
        return np.concatenate([np.abs(part @ cones).argmin(axis=1) for part in parts])


@dataclass(frozen=True, eq=False)
class _Cone:
    origin_m: float
    slope: float

    def holds(self, level_m: Floats, z: Floats) -> Bools:
        return np.abs(z - self.origin_m - self.slope * level_m) < _ROUNDING_M + _BIN_RAD * (level_m + z**2 / level_m)

    def through(self, level_m: Floats, z: Floats) -> "_Cone":
        """The best for these points. A faint pull keeps the origin where it is if they are all at one distance."""
        system = np.vstack([np.column_stack([1 / level_m, np.ones(len(z))]), (0.01, 0)])
        return _Cone(*np.linalg.lstsq(system, np.append(z / level_m, 0.01 * self.origin_m), rcond=None)[0].tolist())


def find_beams(points: Floats, rng: np.random.Generator) -> Beams | None:
    """From (N, 3) points in the sensor's frame. None if they lie on no cones, as in a merged or levelled cloud."""
    points = points[np.hypot(points[:, 0], points[:, 1]) > _NEAREST_M]
    points = points[rng.choice(len(points), min(len(points), _MOST_POINTS), replace=False)].astype(float)
    if len(points) < _FEWEST_ON_A_BEAM:
        return None
    level_m, z = np.hypot(points[:, 0], points[:, 1]), points[:, 2]
    cones = _cones(level_m, z)
    if sum(map(len, cones.values())) < _EXPLAINED * len(points):
        return None
    origins_m, slopes = np.array([(cone.origin_m, cone.slope) for cone in cones]).T
    # A ring on level ground has one radius, which says nothing of its apex. One that meets near and far things does.
    weights = np.array([np.ptp(np.percentile(level_m[members], [10, 90])) + 1e-9 for members in cones.values()])
    rising = np.argsort(origins_m)
    origin_m = float(origins_m[rising[np.searchsorted(np.cumsum(weights[rising]), weights.sum() / 2)]])
    elevations = np.array([np.median(np.arctan2(z[held] - origin_m, level_m[held])) for held in cones.values()])
    order = np.argsort(elevations)
    return Beams(origins_m[order], slopes[order], origin_m, np.degrees(elevations[order]))


def _cones(level_m: Floats, z: Floats) -> dict[_Cone, Ints]:
    """Each with its points."""
    origins_m = _ORIGINS_M[np.argsort(np.abs(_ORIGINS_M), kind="stable")]  # of equal peaks, the plainest wins
    bins = np.rint(np.arctan2(z[:, None] - origins_m, level_m[:, None]) / _BIN_RAD).astype(np.int32)
    lowest, width = int(bins.min()), int(np.ptp(bins)) + 1
    cells = bins - lowest + np.arange(len(origins_m), dtype=np.int32) * width
    votes = np.bincount(cells.ravel(), minlength=len(origins_m) * width)
    left = np.arange(len(z))
    cones: dict[_Cone, Ints] = {}
    while votes.max() >= _FEWEST_ON_A_BEAM and len(cones) < _MOST_BEAMS:
        row, column = divmod(int(votes.argmax()), width)
        cone = _Cone(origins_m[row], np.tan((column + lowest) * _BIN_RAD))
        held = voters = cells[left, row] == row * width + column
        for _ in range(3):
            cone = cone.through(level_m[left[held]], z[left[held]])
            held = cone.holds(level_m[left], z[left]) | voters
        members, left = left[held], left[~held]
        np.subtract.at(votes, cells[members].ravel(), 1)
        # A wrong cone through a beam's ring on the ground can win first. The right one then holds its points too.
        for wrong in [other for other, its in cones.items() if cone.holds(level_m[its], z[its]).mean() > _EXPLAINED]:
            members = np.append(members, cones.pop(wrong))
        cones[cone] = members
    return cones
