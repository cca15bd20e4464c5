"""People in a clip. They keep their heading where they can, go round what is in the way, and otherwise stop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from pedspec.backend.protocols import RayTarget
from pedspec.model.arrays import Bools, Floats
from pedspec.model.layout import Placement
from pedspec.model.spec import Vec3
from pedspec.placement.pace import GRAVITY_M_S2, MARGIN_M, SWERVE_M_S2, Pace, slowed
from pedspec.placement.sweeps import Points, Sweep

_DETOURS_RAD = np.array([0, *np.outer([0.2, 0.45, 0.8, 1.2, 1.6], [1, -1]).ravel()])  # from their first heading
_TURN_RAD_S = 2.0  # a right angle in under a second
_LOOK_AHEAD_S = 1.5  # time enough to turn by the widest detour
_DECIDE_EVERY_S = 0.4  # about a step
_STOPPING_S = 0.5  # about a step too
_RIDERS_DETOUR = 0.2  # as a share of a walker's
_RIDERS_BRAKING_M_S2 = 3.5
_BANKING_S = 0.25  # about how long a rider takes to lean over
_FALL_IN_S = 0.2  # for a group's members to face the same way
_SPREAD = 0.3  # how much a group opens up meanwhile, so that swinging limbs clear each other
_CLIMB_M_S = 0.8  # at a kerb
_EYE_M = 300.0  # from which the ground is sounded


@dataclass(frozen=True, eq=False)
class Route:
    """One member's ways through a clip. Each array is (ways, moments)."""

    positions: Points
    yaws_rad: Floats
    phases: Floats
    efforts: Floats  # as in `slowed`
    sweep: Sweep


class Walkers:
    """People who move as one, in the formation that they start in. Most are alone."""

    def __init__(self, members: Sequence[tuple[Placement, Pace]], times_s: Floats) -> None:
        self._members, self._times_s, self._step_s = members, times_s, float(times_s[1])
        self._riding = members[0][0].pose.activity == "riding"  # any other member is then a passenger
        self._joined = self._riding or any(placement.pose.reach for placement, _ in members)
        self._speed_m_s = float(np.mean([pace.speed_m_s for _, pace in members[: 1 if self._riding else None]]))
        self._detours_rad, self._turn_rad_s, self._stopping_s = _DETOURS_RAD, _TURN_RAD_S, _STOPPING_S
        if self._riding:
            self._detours_rad, self._turn_rad_s = _RIDERS_DETOUR * _DETOURS_RAD, SWERVE_M_S2 / self._speed_m_s
            self._stopping_s = self._speed_m_s / _RIDERS_BRAKING_M_S2

    def plan(self, others: Sequence[Sweep], ground: Sweep) -> list[Route]:
        """A route for each member that stays on `ground` and meets none of the others, who must avoid their start."""
        turns_rad = self._steer(others, ground)[None]
        routes = self._routes(turns_rad, np.ones_like(turns_rad))
        blocked = self._blocked(routes, others, ground, slice(None))[0]
        if not blocked.any():
            return routes
        # The latest stop that is safe, both on the way and for as long as they stand there.
        for stop_s in np.arange(self._times_s[blocked.argmax()] + self._stopping_s / 2, 0, -0.2):
            efforts = np.clip((stop_s - self._times_s) / min(self._stopping_s, stop_s), 0, 1)[None]
            routes = self._routes(np.cumsum(np.diff(turns_rad, prepend=0) * efforts, axis=1), efforts)
            if not self._blocked(routes, others, ground, slice(None)).any():
                return routes
        return self._routes(np.zeros_like(turns_rad), (self._times_s == 0)[None] * 1.0, rooted=True)

    def _steer(self, others: Sequence[Sweep], ground: Sweep) -> Floats:
        """(moments,) turns from the first heading."""
        turns_rad = np.zeros(len(self._times_s))
        for now in range(0, len(turns_rad) - 1, max(round(_DECIDE_EVERY_S / self._step_s), 1)):
            cost = np.abs(self._detours_rad) + 0.7 * np.abs(self._detours_rad - turns_rad[now])
            wanted_rad = self._detours_rad[np.argsort(cost, kind="stable"), None]
            most_rad = self._turn_rad_s * (self._times_s[now:] - self._times_s[now])
            ways = np.tile(turns_rad, (len(wanted_rad), 1))
            ways[:, now:] = turns_rad[now] + np.clip(wanted_rad - turns_rad[now], -most_rad, most_rad)
            ahead = slice(now, now + round(_LOOK_AHEAD_S / self._step_s))
            seen = ways[:, : ahead.stop]
            blocked = self._blocked(self._routes(seen, np.ones_like(seen)), others, ground, ahead)
            turns_rad = ways[np.cumprod(~blocked, axis=1).sum(axis=1).argmax()]
        return turns_rad

    def _routes(self, turns_rad: Floats, efforts: Floats, rooted: bool = False) -> list[Route]:
        """`rooted` is for those who have no room for even a step."""
        heading_rad, times_s = self._members[0][0].yaw_rad, self._times_s[: turns_rad.shape[1]]
        starts = [complex(*placement.position_m[:2]) for placement, _ in self._members]
        middle = sum(starts) / len(starts)
        velocities = self._speed_m_s * efforts * np.exp(1j * (heading_rad + turns_rad)) * (not rooted)
        path = middle + _running_sum(_between(velocities) * self._step_s)
        fallen_in = 1 - np.exp(-times_s * (not rooted) / _FALL_IN_S)
        spread = 1 + _SPREAD * fallen_in * (not self._joined)
        routes = []
        for (placement, pace), start in zip(self._members, starts, strict=True):
            positions = path + (start - middle) * spread * np.exp(1j * turns_rad)
            askew_rad = math.remainder(placement.yaw_rad - heading_rad, math.tau)
            yaws_rad = heading_rad + turns_rad + askew_rad * (1 - fallen_in)
            # The legs go through exactly as much of their cycle as the ground that passes under them.
            cycles = np.abs(np.diff(positions)) / (pace.cycle_m * np.maximum(_between(efforts), 1e-3))
            phases = placement.pose.phase + _running_sum(cycles)
            (centers, halves), facings = pace.extent(phases), np.exp(1j * yaws_rad)
            sweep = Sweep(positions + centers * facings, halves, facings)
            routes.append(Route(positions, yaws_rad, phases, efforts, sweep))
        return routes

    def _foremost(self, route: Route) -> Points:
        """What must stay on their ground: a walker's hips, or a rider's front wheel."""
        sweep = route.sweep
        return sweep.centers + sweep.facings * sweep.halves.real if self._riding else route.positions

    def _blocked(self, routes: Sequence[Route], others: Sequence[Sweep], ground: Sweep, moments: slice) -> Bools:
        then = [other.during(moments) for other in others]
        blocked = np.logical_or.reduce(
            [
                route.sweep[:, moments].meets(then)
                | ~Sweep.of(self._foremost(route)[:, moments], 0j, 1 + 0j).meets([ground])
                for route in routes
            ]
        )
        for first, second in () if self._joined else combinations(routes, 2):
            blocked |= first.sweep[:, moments].grown(-MARGIN_M).overlaps(second.sweep[:, moments])
        blocked[:, 0] = False  # where they are already
        return blocked


def follow(start: Placement, route: Route, times_s: Floats, floor: RayTarget) -> list[tuple[Placement, Vec3]]:
    """Their placement and their velocity at each moment."""
    if start.pose.activity == "riding" and not np.ptp(route.positions):  # no room even to put a foot down
        return [(start, (0.0, 0.0, 0.0))] * len(times_s)
    positions, heights_m = route.positions[0], _heights_m(route.sweep, times_s, floor)
    velocities = np.round(np.gradient(positions, times_s) * (route.efforts[0] > 0), 3) + 0
    banks_rad = _banks_rad(route, np.abs(velocities), times_s) if start.pose.activity == "riding" else 0 * times_s
    columns = (positions, heights_m, route.yaws_rad[0], route.phases[0], route.efforts[0], banks_rad)
    placements = [
        replace(
            start,
            pose=replace(slowed(start.pose, phase, effort), bank_rad=bank_rad),
            position_m=(at.real, at.imag, z_m),
            yaw_rad=round(math.remainder(yaw_rad, math.tau), 4),
        )
        for at, z_m, yaw_rad, phase, effort, bank_rad in zip(*(column.tolist() for column in columns), strict=True)
    ]
    return list(zip([start, *placements[1:]], [(v.real, v.imag, 0.0) for v in velocities.tolist()], strict=True))


def _banks_rad(route: Route, speeds_m_s: Floats, times_s: Floats) -> Floats:
    """A rider leans as far as balances the turn, and starts upright."""
    weights = np.exp(-(((times_s[:, None] - times_s) / _BANKING_S) ** 2))
    sideways_m_s2 = weights @ np.gradient(route.yaws_rad[0], times_s) / weights.sum(axis=1) * speeds_m_s
    return np.round(np.arctan(sideways_m_s2 / GRAVITY_M_S2) * (times_s / _BANKING_S / 2).clip(0, 1), 3) + 0


def _heights_m(sweep: Sweep, times_s: Floats, floor: RayTarget) -> Floats:
    """The highest ground under any corner of them, so that no foot or wheel goes into a kerb."""
    halves = sweep.grown(-MARGIN_M).halves
    corners = sweep.centers + sweep.facings * np.concatenate([halves, halves.conj(), -halves, -halves.conj()])
    middle = corners.mean()
    offsets = np.stack(np.broadcast_arrays((corners - middle).real, (corners - middle).imag, -_EYE_M), axis=-1)
    directions = (offsets / np.linalg.norm(offsets, axis=-1, keepdims=True)).reshape(-1, 3)
    met_m, _ = floor.cast(np.array([middle.real, middle.imag, _EYE_M]), directions)
    ground_m = np.round(np.maximum(_EYE_M + met_m * directions[:, 2], 0), 2).reshape(4, -1).max(axis=0)
    return (ground_m - _CLIMB_M_S * np.abs(times_s[:, None] - times_s)).max(axis=1)


def _between(values: Floats) -> Floats:
    return (values[:, 1:] + values[:, :-1]) / 2


def _running_sum(steps: Floats) -> Floats:
    return np.pad(np.cumsum(steps, axis=1), ((0, 0), (1, 0)))
