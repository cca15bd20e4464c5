"""Vehicles in a clip. Each keeps its lane, and brakes in time for whatever is in it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.placement.sweeps import Sweep

_BRAKING_M_S2 = 4.0  # firm, and about half of an emergency stop
_GAP_M = 1.5  # left in front of a vehicle that has stopped
_STOPS_APART_M = 0.5  # between the stopping places that are tried


@dataclass(eq=False)
class Driver:
    start: Sweep  # (parts, 1); only the rig has more than one
    way: complex  # a unit vector along x or y, as the sides of `start` are
    cruise_m_s: float
    room_m: float  # to the end of the street
    times_s: Floats  # (moments,)
    cleared: Collection[int] = ()  # the parts whose way the street leaves free, even where it runs over a plot
    stop_m: float = 0.0  # until it is planned it stands, which is safe as long as everything else avoids it

    @property
    def travelled_m(self) -> Floats:
        return self._travelled_m(np.array(self.stop_m))

    @property
    def speeds_m_s(self) -> Floats:
        braking = np.sqrt(2 * _BRAKING_M_S2 * np.maximum(self.stop_m - self.travelled_m, 0))
        return np.minimum(braking, self.cruise_m_s)

    @property
    def sweep(self) -> Sweep:
        return Sweep.of(self.start.centers + self.way * self.travelled_m, self.start.halves, self.start.facings)

    def plan(self, fixed: Sweep, others: Sequence[Sweep]) -> None:
        """Drive further than before, if that meets nothing that is fixed and none of the others."""
        unhindered_m = self.cruise_m_s * self.times_s[-1] + self.cruise_m_s**2 / (2 * _BRAKING_M_S2)
        stops_m = np.arange(min(unhindered_m, self.room_m), self.stop_m, -_STOPS_APART_M)
        halves = self.start.halves + _GAP_M / 2 * (1 if self.way.real else 1j)
        # Most drive on unhindered, so the furthest stop is tried alone.
        for tried_m in filter(len, (stops_m[:1], stops_m[1:])):
            moves = self.way * (self._travelled_m(tried_m[:, None]) + _GAP_M / 2)
            blocked = np.zeros(len(tried_m), bool)
            for part, (center, half, facing) in enumerate(
                zip(self.start.centers, halves, self.start.facings, strict=True)
            ):
                avoided = others if part in self.cleared else [fixed, *others]
                blocked |= Sweep.of(center + moves, half, facing).meets(avoided).any(axis=1)
            if not blocked.all():
                self.stop_m = float(tried_m[blocked.argmin()])
                return

    def _travelled_m(self, stop_m: Floats) -> Floats:
        """Where the stop is too near for its cruising speed, it is braking already."""
        speed = np.minimum(self.cruise_m_s, np.sqrt(2 * _BRAKING_M_S2 * stop_m))
        cruising_s = (stop_m - speed**2 / (2 * _BRAKING_M_S2)) / np.maximum(speed, 1e-9)
        braking_s = np.clip(self.times_s - cruising_s, 0, speed / _BRAKING_M_S2)
        return speed * (np.minimum(self.times_s, cruising_s) + braking_s) - _BRAKING_M_S2 * braking_s**2 / 2
