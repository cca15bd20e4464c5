"""Standing people on a real frame's free ground, where its sensors label them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pedspec.insertion.hiding import RealLabels
from pedspec.insertion.objects import draw_kind, stand_object
from pedspec.insertion.surveyed import SurveyedFrame
from pedspec.model.arrays import Bools, Floats
from pedspec.model.assets import OpenAsset
from pedspec.model.bands import ANY, Band
from pedspec.model.geometry import project
from pedspec.model.layout import Placement
from pedspec.model.overlap import bev_intersection, box_rows
from pedspec.model.plan import FramePlan
from pedspec.model.spec import LabelRules
from pedspec.model.world import Pedestrian
from pedspec.placement.formation import Formation, line_up
from pedspec.placement.groups import Group, form_groups
from pedspec.placement.layout import Actor, stand
from pedspec.placement.spots import Region
from pedspec.sensors.labels.actors import tight_box
from pedspec.sensors.occlusion import Occlusion
from pedspec.sensors.thresholds import shortfall, view_quality
from pedspec.sensors.views import camera_view
from pedspec.world.sampler import Sampler

_SAMPLES = 4000  # all round
_GUESSES, _GUESSES_FOR_A_BAND = 60, 400  # spots whose visibility is guessed, for one group
_TRIES = 14  # with posed bodies
_CLEARANCE_M, _ELBOW_ROOM_M = 0.5, 0.15  # from a thing to a spot, and to any part of a body
_FROM_SENSORS_M = 3.0
_IN_THE_OPEN_M, _IN_THE_OPEN = 2.5, 0.3  # people keep near walls and parked cars, so other spots have this weight
_UNASKED: Band = (0.5, math.inf)  # of visibility. The outline of what hides a person is only roughly known
_NEAR_MISS = 0.15
_MOST_TRUNCATION = 0.5
_HEADINGS_RAD = np.array([0, 0, 0, 1, 1, 1, 0.5, -0.5]) * np.pi  # most people walk along the road
_BILLBOARD = np.array([(across, up) for across in (-0.35, 0, 0.35) for up in np.linspace(0.1, 0.9, 6)])


@dataclass(frozen=True, eq=False)
class Placed:
    member: int  # among the people of all the casts
    placement: Placement
    body: Pedestrian
    band: Band


class Placer:
    def __init__(self, site: SurveyedFrame, rules: LabelRules, rng: np.random.Generator) -> None:
        self.people: list[Placed] = []
        self.objects: list[Pedestrian] = []
        self.real = RealLabels(site, rules)
        self._site, self._rules, self._rng = site, rules, rng
        self._views = [camera_view(camera) for camera in site.cameras]
        self._taken = box_rows(
            filter(None, [one.box3d for one in site.labels.objects] + [one.box3d for one in site.labels.ignored])
        )
        self._least_points = 1 if site.pictures else max(rules.min_points, 1)
        self._free: dict[Region, tuple[Floats, Floats]] = {}

    @property
    def actors(self) -> list[Pedestrian]:
        """The people first."""
        return [*(one.body for one in self.people), *self.objects]

    def place_cast(self, cast: FramePlan, actors: Sequence[Actor], assets: Sequence[OpenAsset]) -> bool:
        """All of its people or none, since quotas hold only after a whole cast."""
        first = len(self.people)
        groups = form_groups(cast, actors, ["road"] * len(actors), self._rng)
        if all(self._place(group, actors, first, assets) for group in groups):
            self.people.sort(key=lambda one: one.member)
            return True
        del self.people[first:]
        return False

    def place_objects(self, counts: tuple[int, int], region: Region, rng: np.random.Generator) -> None:
        """Nothing counts them, so one that finds no room is left out. A cast that was refused does not move them."""
        self._rng, self._free = rng, {}
        sampler = Sampler(rng)
        for _ in range(sampler.whole(*counts)):
            self._place_object(region, sampler)

    def _place_object(self, region: Region, sampler: Sampler) -> None:
        kind = draw_kind(sampler)
        for _, (x, y, z) in zip(range(3), self._spots(region, (0.4, 1.2), _UNASKED), strict=False):
            self.objects.append(stand_object(kind, (x, y, z), sampler))
            if self._admits(self.objects[-1:]):
                return
            self.objects.pop()

    def _place(self, group: Group, actors: Sequence[Actor], first: int, assets: Sequence[OpenAsset]) -> bool:
        formation = line_up(group, [actors[member].figure for member in group.members], 2, self._rng, assets)
        bands = [_UNASKED if band == ANY else band for band in group.visibility]
        may_part = len(bands) > 1 and not group.binding
        number = (1 + max((one.placement.group_number for one in self.people), default=0)) * (len(bands) > 1)
        spots = self._spots(group.region, formation.sizes_m[0], bands[0])
        for _, spot in zip(range(_TRIES // (1 + 2 * may_part)), spots, strict=False):
            if not (placements := self._placements(group, formation, spot, number)):
                continue
            bodies = [stand(actors[member], each) for member, each in zip(group.members, placements, strict=True)]
            self.people += map(Placed, (first + member for member in group.members), placements, bodies, bands)
            if group.region.in_quarter(_footprints(bodies)[:, :2]).all() and self._admits(bodies):
                return True
            del self.people[-len(bodies) :]
        return may_part and all(self._place(alone, actors, first, assets) for alone in group.apart())

    def _placements(self, group: Group, formation: Formation, spot: Sequence[float], number: int) -> list[Placement]:
        """None unless each member has level ground."""
        spread_rad = 0.25 if group.activity in ("walking", "running") else 0.8
        yaw_rad = round(math.remainder(self._rng.choice(_HEADINGS_RAD) + self._rng.normal(0, spread_rad), math.tau), 4)
        turned = np.exp(1j * yaw_rad) * (formation.offsets_m @ [1, 1j])
        places_m = np.stack([turned.real, turned.imag], axis=1) + spot[:2]
        if not group.region.holds(places_m).all():
            return []
        found = []
        for pose, (x, y) in zip(formation.poses, places_m.round(3).tolist(), strict=True):
            if (z := self._site.terrain.level_height_m(x, y)) is None:
                return []
            found.append(Placement(pose, (x, y, z), yaw_rad, group.kind, number))
        return found

    def _spots(self, region: Region, size_m: Floats | tuple[float, float], band: Band) -> Iterator[list[float]]:
        """On level ground, where something of this width and height is likely to be as visible as the band asks."""
        spots_m, weights = self._free_ground(region)
        order = np.argsort(self._rng.exponential(size=len(weights)) / weights)
        for x, y, z in spots_m[order[: _GUESSES if band[1] > 1 else _GUESSES_FOR_A_BAND]].tolist():
            eye = self._eye(np.array([[x, y, z + size_m[1] / 2]]))
            toward = np.array([x, y, z]) - eye
            distance_m = math.hypot(*toward[:2])
            across = np.array([-toward[1], toward[0], 0]) / distance_m
            directions = toward + _BILLBOARD[:, :1] * size_m[0] * across + _BILLBOARD[:, 1:] * (0, 0, size_m[1])
            shown = 1 - self._site.tracer.occluders.hide(eye, directions, distance_m - 0.2).mean()
            likely = band[0] - _NEAR_MISS < shown and (band[1] > 1 or shown < min(band[1] + _NEAR_MISS, 1))
            if likely and (level_m := self._site.terrain.level_height_m(x, y)) is not None:
                yield [x, y, level_m]

    def _free_ground(self, region: Region) -> tuple[Floats, Floats]:
        """(N, 3) spots, even in bearing and distance, and their weights."""
        if region not in self._free:
            terrain, rng = self._site.terrain, self._rng
            places = rng.uniform(*region.distance_m, _SAMPLES) * np.exp(1j * rng.uniform(-np.pi, np.pi, _SAMPLES))
            places_m = np.stack([places.real, places.imag], axis=1)
            spots_m, clearance_m = np.c_[places_m, terrain.rough_height_m(places_m)], terrain.clearance_m(places_m)
            free = region.holds(places_m) & terrain.is_seen(places_m) & (clearance_m > _CLEARANCE_M)
            for origin in [view.origin for view in self._views] + [rays.origin for rays in self._site.rays.values()]:
                free &= np.hypot(*(places_m - origin[:2]).T) > _FROM_SENSORS_M
            if self._views:
                free &= self._in_view(spots_m + np.array([0, 0, 0.9])).any(axis=0)
            self._free[region] = spots_m[free], np.where(clearance_m[free] > _IN_THE_OPEN_M, _IN_THE_OPEN, 1)
        return self._free[region]

    def _in_view(self, points_m: Floats) -> Bools:
        """(cameras, N)"""
        projected = ((project(camera, points_m), camera.size_px) for camera in self._site.cameras)
        return np.array(
            [(depth > 0) & ((pixels > 0) & (pixels < size)).all(axis=1) for (pixels, depth), size in projected]
        )

    def _eye(self, point_m: Floats) -> Floats:
        if not self._views:
            return next(iter(self._site.rays.values())).origin
        return self._views[int(self._in_view(point_m).argmax()) if len(self._views) > 1 else 0].origin

    def _admits(self, newcomers: Sequence[Pedestrian]) -> bool:
        """They are among the actors already. Quotas count labels, so everyone must keep theirs, in their band."""
        actors, own = self.actors, _footprints(newcomers)
        others = np.vstack([self._taken, _footprints([one for one in actors if one not in newcomers])])
        own[:, 3:5] += 2 * _ELBOW_ROOM_M
        corners_m = np.vstack([one.mesh.positions[::9, :2] for one in newcomers])
        return (
            not bev_intersection(own[:, None], others).any()
            and self._site.terrain.clearance_m(corners_m).min() > _ELBOW_ROOM_M
            and self._have_points(actors)
            and self._are_seen(actors)
            and self.real.spared_by(actors)
        )

    def _have_points(self, actors: Sequence[Pedestrian]) -> bool:
        points = np.zeros(len(self.people), int)
        for rays in self._site.rays.values():
            crowd = Occlusion(rays, (self._site.tracer.silhouette(one, rays) for one in actors))  # type: ignore[arg-type]
            points = np.maximum(points, [crowd.shown(index).sum() for index in range(len(points))])
        return bool((points >= self._least_points).all())

    def _are_seen(self, actors: Sequence[Pedestrian]) -> bool:
        labels: list[list[tuple[float, float, int]]] = [[] for _ in self.people]
        for view in self._views:
            silhouettes = [self._site.tracer.silhouette(one, view) for one in actors]
            if not any(len(each.rays) for each in silhouettes):
                continue
            crowd = Occlusion(view, silhouettes)
            for index, found in enumerate(labels):
                if not shortfall(view, silhouettes[index], shown := crowd.shown(index), self._rules):
                    truncation = round(view.truncation(actors[index].own_positions), 4)
                    found.append((round(float(shown.mean()), 4), truncation, int(shown.sum())))
        best = (max(found, key=lambda label: view_quality(*label), default=None) for found in labels)
        return not self._views or all(
            label and one.band[0] <= label[0] < one.band[1] and label[1] <= _MOST_TRUNCATION
            for one, label in zip(self.people, best, strict=True)
        )


def _footprints(actors: Sequence[Pedestrian]) -> Floats:
    """(N, 7) boxes."""
    return box_rows(tight_box(one.mesh.positions, one.yaw_rad) for one in actors)
