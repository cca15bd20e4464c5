"""One scan put in the order in which it was fired, and what neighbouring returns tell of the sensor."""

from functools import cached_property

import numpy as np

from pedspec.evaluation.gap.sample import Scan
from pedspec.evaluation.gap.scans.beams import Beams
from pedspec.evaluation.gap.scans.ground import Plane
from pedspec.model.arrays import Bools, Floats

UPRIGHT_M = 0.3  # over the road; what is lower may be a pavement
_FEWEST = 200  # neighbours, for an estimate
_ROAD_M, _NEAR_M = 0.08, 15.0  # how far off the plane the road may be, and how far away it is always heard
_LONGEST_GAP = 8  # firings; a longer one is a shadow
_WALL_M = 0.15  # the most that a wall's distance changes from one return to the next
_FEWEST_ON_A_WALL = 20  # of one ring
_SIGMA_PER_MAD = 1.4826
_SECOND_DIFFERENCE = 6**0.5  # its standard deviation, where each of the three values has 1


class Sweep:
    """Every estimate is None where the scan has too little to give it."""

    def __init__(self, scan: Scan, beams: Beams, ground: Plane) -> None:
        x, y, z = scan.stored[:, :3].astype(float).T
        rings, azimuths = beams.rings(scan.stored), np.arctan2(y, x)
        order = np.argsort(rings * 8 + azimuths)
        self.beams = len(beams)
        self.rings, self.azimuths_rad, self.level_m = rings[order], azimuths[order], np.hypot(x, y)[order]
        self.range_m = np.hypot(self.level_m, z[order] - beams.origin_m)
        self.height_m, self.intensity = ground.above(scan.points_m)[order], scan.intensity[order]
        self._steps_rad = np.where(np.diff(self.rings) == 0, np.diff(self.azimuths_rad), np.inf)

    @cached_property
    def columns(self) -> float | None:
        """Firings in a turn. A coarse encoder gives steps of two lengths, so it takes their mean."""
        steps = self._steps_rad[(self._steps_rad > 1e-5) & np.isfinite(self._steps_rad)]  # not a second return
        if len(steps) < _FEWEST:
            return None
        return float(2 * np.pi / steps[steps < 1.4 * np.percentile(steps, 30)].mean())

    def azimuth_step_deg(self) -> float | None:
        """The encoder's own step: the difference between the longer and the shorter steps from firing to firing."""
        steps = self._steps_rad[(self._firings == 1) & (self._steps_rad > 1e-5) & (self.level_m[1:] > _NEAR_M / 2)]
        return float(np.degrees(np.ptp(np.percentile(steps, [7, 93])))) if len(steps) >= _FEWEST else None

    @cached_property
    def _firings(self) -> Floats:
        """(N - 1,) from each return to the next."""
        return np.maximum(np.rint(self._steps_rad * (self.columns or np.inf) / (2 * np.pi)), 1)

    @cached_property
    def _on_road(self) -> Bools:
        return (np.abs(self.height_m) < _ROAD_M) & (self.level_m < _NEAR_M)

    def dropout(self) -> float | None:
        """The share of the firings at the near road that gave nothing."""
        gaps = self._firings[self._on_road[1:] & self._on_road[:-1] & (self._firings <= _LONGEST_GAP)]
        return float(1 - len(gaps) / gaps.sum()) if len(gaps) >= _FEWEST else None

    def jitter_m(self) -> float | None:
        """The standard deviation of a range about its neighbours' on the same ring."""
        next_to = self._firings == 1
        bends = np.diff(self.range_m, 2)[self._on_road[1:-1] & next_to[1:] & next_to[:-1]]
        return _spread(bends) / _SECOND_DIFFERENCE if len(bends) >= _FEWEST else None

    def ring_error_m(self) -> float | None:
        """The standard deviation of the error that all of a ring's ranges share, from the stripes on walls."""
        if not self.columns:
            return None
        columns, upright = round(self.columns), self.height_m > UPRIGHT_M
        column = np.rint(self.azimuths_rad * columns / (2 * np.pi)).astype(int) % columns
        grid = np.full((self.beams, columns), np.nan)
        grid[self.rings[upright], column[upright]] = self.level_m[upright]
        # Rings do not fire in step, so only a wall that faces the sensor is as far from one as from the next.
        facing = np.abs(np.roll(grid, 4, axis=1) - np.roll(grid, -4, axis=1)) < _WALL_M
        bends = np.diff(grid, 2, axis=0)
        walls = facing[1:-1] & (np.abs(bends) < 2 * _WALL_M)
        stripes = [np.median(row[on]) for row, on in zip(bends, walls, strict=True) if on.sum() >= _FEWEST_ON_A_WALL]
        return _spread(np.array(stripes)) / _SECOND_DIFFERENCE if len(stripes) >= 5 else None

    def stagger_deg(self, columns: int) -> Floats:
        """(B,) how far left of the lowest ring each fires, within half a column."""
        ahead = np.abs(self.azimuths_rad) < np.radians(30)
        turns = np.zeros(self.beams, complex)
        np.add.at(turns, self.rings[ahead], np.exp(1j * columns * self.azimuths_rad[ahead]))
        return np.degrees(np.angle(turns * np.exp(-1j * np.angle(turns[0]))) / columns)

    def road_intensity(self) -> float | None:
        return float(self.intensity[self._on_road].mean()) if self._on_road.sum() >= _FEWEST else None

    def speckle(self) -> float | None:
        """The relative standard deviation of an intensity, on near things bright enough to be clear of any floor."""
        means = (self.intensity[1:] + self.intensity[:-1]) / 2
        alike = (self._firings == 1) & (np.abs(np.diff(self.range_m)) < _WALL_M) & (means > np.median(self.intensity))
        alike &= (self.level_m[1:] < _NEAR_M) & (self.height_m[1:] > UPRIGHT_M)
        changes = np.diff(self.intensity)[alike] / means[alike]
        # Intensities come in steps, which a median would take on.
        return float(np.abs(changes).mean() * np.pi**0.5 / 2) if len(changes) >= _FEWEST else None


def _spread(values: Floats) -> float:
    """A standard deviation about 0 that edges and corners do not sway."""
    return float(_SIGMA_PER_MAD * np.median(np.abs(values)))
