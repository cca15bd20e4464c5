"""The zone that someone is in after they have moved."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pedspec.model.layout import Placement
from pedspec.model.street import Zone
from pedspec.placement.rectangles import Rectangles

SPILL_M = 0.2  # how far over the edge of a zone someone still counts as in it, as companions in a narrow one are


class Zones:
    def __init__(self, zones: Sequence[Zone]) -> None:
        self._names = np.array([zone.name for zone in zones])
        self._areas = Rectangles.of([zone.area for zone in zones])

    def relabel(self, placement: Placement) -> Placement:
        """Zones overlap, so they keep theirs while they are in it. Then they get the smallest of the nearest."""
        areas = self._areas
        local = np.einsum("rij,rj->ri", areas.axes, placement.position_m[:2] - areas.centers)
        outside_m = (np.abs(local) - areas.halves).max(axis=1).clip(0)
        if (outside_m[self._names == placement.zone] <= SPILL_M).any():
            return placement
        return replace(placement, zone=str(self._names[np.lexsort((areas.halves.prod(axis=1), outside_m))[0]]))
