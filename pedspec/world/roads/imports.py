"""The user's own props, vehicles and buildings, put into a street that has been laid out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pedspec.backend.assets import load
from pedspec.model.arrays import Bools, Floats
from pedspec.model.assets import OpenAsset
from pedspec.model.geometry import yaw_rotation
from pedspec.model.street import CORNER_M, HEADROOM_M, Footprint, Prop, Street
from pedspec.world.assets.library import choose, of_kind
from pedspec.world.assets.models import Model, read_model
from pedspec.world.props.sizes import PLOT_DEPTH_M, plot_width_m
from pedspec.world.sampler import Sampler
from pedspec.world.tables import table

_PROP_REACH_M = (6.0, 45.0)  # along the street, where a front camera sees it
_TRIES_A_PROP = 12  # after which a crowded pavement goes without it
_EDGE_GAP_M = 0.15  # from the kerb or the back of the pavement
_LEAST_LENGTH = 0.45  # of the vehicle that one replaces, so that no car stands in for a bus


def with_imports(street: Street, sampler: Sampler, assets: Sequence[OpenAsset]) -> Street:
    vehicles, buildings, props = (of_kind(assets, kind) for kind in ("vehicle", "building", "prop"))
    if not (vehicles or buildings or props):
        return street
    occupancy = _Occupancy(street)
    for prop in street.props:
        if prop.kind in table("vehicles") and (opened := choose(vehicles, sampler.between(0, 1))):
            occupancy.swap_vehicle(prop, opened, load(read_model, opened))
        elif prop.kind in table("props")["plots"] and (opened := choose(buildings, sampler.between(0, 1))):
            occupancy.swap_plot(prop, opened, load(read_model, opened))
    for opened in props:
        if choose([opened], sampler.between(0, 1)):
            for _ in range(sampler.whole(*opened.asset.count)):
                occupancy.stand(opened, load(read_model, opened), sampler)
    return replace(street, props=tuple(occupancy.props), obstacles=tuple(occupancy.obstacles))


class _Occupancy:
    """A street's props and obstacles. Boxes are (2, 2), the lowest and highest x and y in the street's frame."""

    def __init__(self, street: Street) -> None:
        self._street = street
        self._turn = yaw_rotation(street.heading_rad)[:2, :2]
        self.props, self.obstacles = list(street.props), list(street.obstacles)
        centres = np.array([each.center_m for each in self.obstacles]) @ self._turn + (0, street.vehicle_y_m)
        halves = (
            np.array([abs(yaw_rotation(o.yaw_rad - street.heading_rad)[:2, :2]) @ o.size_m for o in self.obstacles]) / 2
        )
        self._boxes = np.stack([centres - halves, centres + halves], axis=1)

    def swap_vehicle(self, prop: Prop, opened: OpenAsset, model: Model) -> None:
        """It keeps the kind of the vehicle that it replaces, and so that one's part in the traffic."""
        length_m, width_m, _ = np.multiply(table("vehicles")[prop.kind]["size"], prop.scale)
        x_m, y_m, z_m = prop.position_m
        own = np.abs(self._boxes.mean(axis=1) - (x_m, y_m)).max(axis=1) < 0.05
        if not own.any() or model.size_m[0] < _LEAST_LENGTH * length_m:
            return
        if not prop.driving and abs(math.cos(prop.yaw_rad)) > 0.9:
            y_m -= math.copysign(max(model.size_m[1] - width_m, 0) / 2, y_m)  # clear of the kerb
        half = abs(yaw_rotation(prop.yaw_rad)[:2, :2]) @ model.size_m[:2] / 2
        box = np.add((x_m, y_m), [-half, half])
        if not (self._touched(box) & ~own).any():
            row = int(own.argmax())
            self._boxes[row], self.obstacles[row] = box, self._footprint(box)
            swapped = prop._replace(position_m=(x_m, float(y_m), z_m), scale=(1, 1, 1), asset=opened)
            self.props[self.props.index(prop)] = swapped

    def swap_plot(self, prop: Prop, opened: OpenAsset, model: Model) -> None:
        """A row of as many as fit takes the plot, which is an obstacle already."""
        depth_m, width_m, _ = model.size_m
        frontage_m = plot_width_m(prop.kind, prop.variant) * prop.scale[0]
        count = int(frontage_m / width_m)
        if not count or depth_m > PLOT_DEPTH_M:
            return
        turn = yaw_rotation(prop.yaw_rad)[:2, :2]
        along, away = ((np.array([each.position_m[:2] for each in self.props]) - prop.position_m[:2]) @ turn).T
        on_plot = (np.abs(along) < frontage_m / 2) & (away > 0.5) & (away < PLOT_DEPTH_M)
        self.props = [each for each, gone in zip(self.props, on_plot, strict=True) if not gone and each != prop]
        for index in range(count):
            spot = prop.position_m[:2] + turn @ (frontage_m * ((index + 0.5) / count - 0.5), depth_m / 2)
            position_m = (float(spot[0]), float(spot[1]), prop.position_m[2])
            self.props.append(Prop("imported_building", 0, position_m, prop.yaw_rad - math.pi / 2, asset=opened))

    def stand(self, opened: OpenAsset, model: Model, sampler: Sampler) -> None:
        """On a pavement, facing the road. Only what is under head height takes ground, so a lamp may reach out."""
        roads = self._street.roads
        (back_m, right_m), (front_m, left_m) = (ends.tolist() for ends in model.extent_m(HEADROOM_M))
        for _ in range(_TRIES_A_PROP):
            side, x_m = sampler.pick(roads.sides), sampler.between(*roads.reach(_PROP_REACH_M))
            inset_m = _EDGE_GAP_M + front_m if opened.asset.at == "kerb" else side.pavement_m - _EDGE_GAP_M + back_m
            xs_m = sorted((x_m + side.sign * right_m, x_m + side.sign * left_m))
            box = np.column_stack([xs_m, side.across(inset_m - front_m, inset_m - back_m)])
            straight = any(start + CORNER_M < xs_m[0] and xs_m[1] < end - CORNER_M for start, end in side.blocks_m)
            at_crossing = any(xs_m[0] < end and start < xs_m[1] for start, end in roads.crossings_m)
            if straight and not at_crossing and inset_m >= front_m and not self._touched(box).any():
                self._boxes = np.concatenate([self._boxes, box[None]])
                self.obstacles.append(self._footprint(box))
                position_m = (x_m, side.sign * (side.kerb_m + inset_m), roads.kerb_height_m)
                self.props.append(Prop("imported_prop", 0, position_m, -side.sign * math.pi / 2, asset=opened))
                return

    def _touched(self, box: Floats) -> Bools:
        return ((self._boxes[:, 0] < box[1]) & (box[0] < self._boxes[:, 1])).all(axis=1)

    def _footprint(self, box: Floats) -> Footprint:
        centre_m = self._turn @ (box.mean(axis=0) - (0, self._street.vehicle_y_m))
        size_m = box[1] - box[0]
        return Footprint(tuple(centre_m.tolist()), tuple(size_m.tolist()), self._street.heading_rad)
