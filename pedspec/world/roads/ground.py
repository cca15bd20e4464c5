"""Roads, kerbs, pavements and the land around them, in the street's frame."""

import math
from itertools import pairwise

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.street import BLOCK_DEPTH_M, CORNER_M, OUTER_PAVEMENT_M, RING_ROAD_M, Prop, Roads, Side, Span
from pedspec.streams import stream
from pedspec.world.roads.markings import mark_roads
from pedspec.world.sampler import Sampler
from pedspec.world.sketch import UP, Finish, Shape, Sketch, sheet_triangles
from pedspec.world.tables import table
from pedspec.world.textures.cells import cell

KERB_WIDTH_M = 0.16
GUTTER_M = 0.3
LAND_M = 60.0  # beyond the ring road, and well past the woods that close the view
# Heights of what lies on a surface, in the order that it is stacked. Paint comes on top.
BLEMISH_M, PATCH_M, GUTTER_LIFT_M, SHADOW_M = 0.0005, 0.001, 0.002, 0.003


class Wear:
    """How light the asphalt is from place to place: polished wheel tracks, oil between them, dirt at the kerbs."""

    def __init__(self, roads: Roads, sampler: Sampler) -> None:
        depth = 0.03 + 0.14 * roads.wear
        lanes = np.arange(-roads.lanes, roads.lanes)[:, None]
        right, left = roads.sides
        lane_ys_m = ((lanes + np.array([0.02, 0.27, 0.5, 0.73])) * roads.lane_m).ravel()
        tones = sampler.rng.uniform(0.93, 1.07, lanes.shape) * (1 + depth * np.array([-0.3, 1, -1, 1]))
        self.ys_m = np.array([-right.kerb_m, *lane_ys_m, roads.lanes * roads.lane_m, left.kerb_m])
        self._tones = np.array([0.8, *tones.ravel(), 0.95, 0.8])
        self._waves = sampler.rng.uniform(-1, 1, (2, 5)) * [[0.4], [0.7]]
        self._phases = sampler.rng.uniform(0, math.tau, 5)

    def at(self, points: Floats) -> Floats:
        blotches = np.sin(points[..., :2] @ self._waves + self._phases).sum(axis=-1)
        return np.interp(points[..., 1], self.ys_m, self._tones) * (1 + 0.045 * blotches)


def ground_shape(roads: Roads, props: tuple[Prop, ...]) -> Shape:
    sampler, sketch = Sampler(stream(roads.seed, "ground")), Sketch()
    asphalt, wear = Finish("asphalt", sampler.color("asphalt")), Wear(roads, sampler)
    paving = Finish(sampler.pick(("slabs", "slabs", "pavers", "pavers", "asphalt")), sampler.color("paving"))
    stone, grass = (
        Finish("kerbstone", sampler.pick((0xA8A59E, 0x96938C, 0xB0AA9C))),
        Finish("grass", sampler.color("grass")),
    )

    if roads.layout == "pedestrian":
        asphalt = Finish(sampler.pick(("slabs", "pavers")), sampler.color("paving"))
        paving = Finish("slabs", sampler.color("paving"))
    else:
        _repairs(sketch, roads, asphalt, sampler)
        _blemishes(sketch, roads, asphalt, wear, sampler)
    _carriageways(sketch, roads, asphalt, wear)
    _shadows(sketch, props, asphalt, wear)
    for side in roads.sides:
        ys_m = side.across(0, BLOCK_DEPTH_M - side.kerb_m)
        for xs_m in side.blocks_m:
            _edge(sketch, roads, (xs_m, ys_m), side.pavement_m, paving, stone)
            inner = [(low + side.pavement_m, high - side.pavement_m) for low, high in (xs_m, ys_m)]
            sketch.floor(inner[0], inner[1], roads.kerb_height_m, grass)
            _pavement_repairs(sketch, roads, side, xs_m, paving, sampler)
            if side.verge_m:
                _verge(sketch, roads, side, xs_m, grass, sampler)
    _outskirts(sketch, roads, paving, stone, grass)
    mark_roads(sketch, roads, sampler)
    return sketch.shape()


def _grid(xs_m: Floats, ys_m: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(xs_m[None, :], ys_m[:, None], 0.0), axis=-1)


def _carriageways(sketch: Sketch, roads: Roads, asphalt: Finish, wear: Wear) -> None:
    back_m, front_m = roads.ends_m[0] - RING_ROAD_M, roads.ends_m[1] + RING_ROAD_M
    rear_m = [-58, -48, *np.arange(-40, -12, 4)] if roads.all_round else [-30, -20]
    xs_m = np.array([back_m, *rear_m, *np.arange(-12, 41, 4), 48, 58, (58 + front_m) / 2, front_m])
    points = _grid(xs_m, wear.ys_m)
    sketch.sheet(points, asphalt, wear.at(points), np.broadcast_to(UP, points.shape))
    for side in roads.sides:
        ys_m = side.across(0, BLOCK_DEPTH_M - side.kerb_m)
        edges_m = [back_m - CORNER_M, *(x_m for block in side.blocks_m for x_m in block), front_m + CORNER_M]
        for start_m, end_m in zip(edges_m[::2], edges_m[1::2], strict=True):
            sketch.floor((start_m - CORNER_M, end_m + CORNER_M), ys_m, 0, asphalt, (0.8, 0.8, 0.8, 0.8))
        behind_m = BLOCK_DEPTH_M - side.kerb_m
        sketch.floor((back_m, front_m), side.across(behind_m, behind_m + RING_ROAD_M), 0, asphalt)


def _repairs(sketch: Sketch, roads: Roads, asphalt: Finish, sampler: Sampler) -> None:
    """Patches over trenches, and cracks sealed with tar. Each has its own stretch of road, so none overlap."""
    half_m, (x_m, end_m), age = roads.lanes * roads.lane_m, roads.reach((-15.0, 55.0)), roads.wear
    while x_m < end_m:
        length_m, y_m = sampler.between(1.5, 8), sampler.between(-half_m + 0.2, half_m - 1.8)
        if sampler.chance(0.4 * age):
            tone = sampler.pick((0.6, 0.7, 0.8, 1.2))
            ys_m = (y_m, y_m + sampler.between(0.6, 1.7)) if length_m > 2.2 else (-half_m, sampler.pick((0, half_m)))
            sketch.floor((x_m, x_m + length_m), ys_m, PATCH_M, asphalt, (tone, tone, tone, tone))
        elif sampler.chance(age):
            drift_m = sampler.between(-0.15, 0.15)
            path = [
                (x_m + length_m * step / 6, y_m + 0.8 + drift_m * step + sampler.between(-0.08, 0.08))
                for step in range(7)
            ]
            for (x0, y0), (x1, y1) in pairwise(path):
                corners = (x0, y0, PATCH_M), (x1, y1, PATCH_M), (x1, y1 + 0.04, PATCH_M), (x0, y0 + 0.04, PATCH_M)
                sketch.quad(*corners, asphalt, (0.35, 0.35, 0.35, 0.35))
        x_m += length_m


def _blemishes(sketch: Sketch, roads: Roads, asphalt: Finish, wear: Wear, sampler: Sampler) -> None:
    """Oil stains, filled potholes and places where the surface has worn pale. Each fades into the road around it."""
    start_m, end_m = roads.reach((-6, 42))
    count, corners, rng = round((end_m - start_m) / 3 * roads.wear), 9, sampler.rng
    if not count:
        return
    half_m = roads.lanes * roads.lane_m - 1
    centers = np.linspace(start_m, end_m, count) + rng.uniform(-0.3, 0.3, count)
    centers = centers + 1j * rng.uniform(-half_m, half_m, count)
    outline = np.exp(1j * np.linspace(0, math.tau, corners, endpoint=False)) * rng.uniform(0.6, 1, (count, corners))
    outline = outline.real * rng.uniform(0.4, 1.25, (count, 1)) + 1j * outline.imag * rng.uniform(0.2, 0.8, (count, 1))
    rims = np.stack([np.ones(count), rng.uniform(0.4, 0.95, count), np.zeros(count)], axis=1)  # soft or sharp
    plan = centers[:, None, None] + rims[..., None] * outline[:, None, [*range(corners), 0]]
    points = np.stack([plan.real, plan.imag, np.full(plan.shape, BLEMISH_M)], axis=-1)
    tones = np.where(np.arange(3) > 0, rng.choice([0.5, 0.65, 0.8, 1.3], (count, 1)), 1)
    shade = (wear.at(points) * tones[..., None]).reshape(-1, 1)
    one = np.delete(sheet_triangles(3, corners + 1).reshape(-1, 3), np.s_[2 * corners + 1 :: 2], axis=0)
    triangles = (plan[0].size * np.arange(count)[:, None, None] + one).reshape(-1, 3)
    points = points.reshape(-1, 3)
    sketch.faces(points, np.broadcast_to(UP, points.shape), points[:, :2], triangles, asphalt, shade)


def _shadows(sketch: Sketch, props: tuple[Prop, ...], asphalt: Finish, wear: Wear) -> None:
    """The road sees little sky under a vehicle. Each patch fades to the colour of the road around it."""
    vehicles = table("vehicles")
    standing = [prop for prop in props if prop.kind in vehicles and prop.position_m[2] == 0]
    if not standing:
        return
    halves_m = np.array([vehicles[prop.kind]["size"][:2] for prop in standing]) / 2
    steps = np.array([-1, -1, 1, 1])
    edges_m = steps * (halves_m[..., None] + np.array([0.35, -0.25, -0.25, 0.35]))  # (N, along or across, 4)
    yaws = np.array([prop.yaw_rad for prop in standing])[:, None, None]
    centers = np.array([complex(*prop.position_m[:2]) for prop in standing])[:, None, None]
    plan = (centers + np.exp(1j * yaws) * (edges_m[:, 0, None, :] + 1j * edges_m[:, 1, :, None])).ravel()
    points = np.stack([plan.real, plan.imag, np.full(plan.shape, SHADOW_M)], axis=-1)
    shade = wear.at(points) * np.tile(np.pad(np.full((2, 2), 0.1), 1, constant_values=1).ravel(), len(standing))
    triangles = (16 * np.arange(len(standing))[:, None, None] + sheet_triangles(4, 4).reshape(-1, 3)).reshape(-1, 3)
    sketch.faces(points, np.broadcast_to(UP, points.shape), points[:, :2], triangles, asphalt, shade[:, None])


_TURN = (np.arange(4)[:, None] + np.linspace(0, 1, 5)).ravel() * math.pi / 2
_OUTWARD = np.stack([np.cos(_TURN), np.sin(_TURN)], axis=-1)[[*range(20), 0]]
_QUADRANT = np.repeat([[1, 1], [-1, 1], [-1, -1], [1, -1]], 5, axis=0)[[*range(20), 0]]


def _edge(
    sketch: Sketch, roads: Roads, area: tuple[Span, Span], pavement_m: float, paving: Finish, stone: Finish
) -> None:
    """The gutter, kerb and pavement around a block. A negative width turns them outwards, around the ring road."""
    way, height_m, spans = math.copysign(1, pavement_m), roads.kerb_height_m, np.array(area)
    insets_m = way * np.array([-GUTTER_M, 0, 0.02, KERB_WIDTH_M, abs(pavement_m) - 0.5, abs(pavement_m)])[:, None, None]
    radii_m = np.maximum(CORNER_M - insets_m, 0) * (way > 0)
    radii_m[-2:] = 0  # plots are square
    halves_m = (spans[:, 1] - spans[:, 0]) / 2 - insets_m - radii_m
    rings = np.empty((6, len(_OUTWARD), 3))
    rings[..., :2] = spans.mean(axis=1) + _QUADRANT * halves_m + _OUTWARD * radii_m
    rings[..., 2] = np.array([GUTTER_LIFT_M, GUTTER_LIFT_M, *[height_m] * 4])[:, None]
    face = np.pad(way * _OUTWARD, ((0, 0), (0, 1)))
    if way < 0:
        square = [20, 17, 12, 7, 2]
        rings, face = rings[:, square], face[square]
    up = np.broadcast_to(UP, rings.shape)
    run_m = np.concatenate([[0], np.linalg.norm(np.diff(rings[1], axis=0), axis=1).cumsum()])
    uvs = np.stack(np.broadcast_arrays(run_m, np.array([0, 0.3, 0.45, 0.6])[:, None]), axis=-1)
    sketch.sheet(rings[:2], stone, [[0.55], [0.36]], up[:2], uvs[:2])
    sketch.sheet(rings[1:3], stone, [[0.55], [0.95]], np.broadcast_to(face, rings[:2].shape), uvs[1:3])
    sketch.sheet(rings[2:4], stone, 1.0, up[:2], uvs[2:])
    sketch.sheet(rings[3:], paving, [[0.95], [1.0], [0.68]], up[3:])


def _pavement_repairs(
    sketch: Sketch, roads: Roads, side: Side, block_m: Span, paving: Finish, sampler: Sampler
) -> None:
    """Covers over pipes and cables, and stretches that were dug up and laid again."""
    start_m, end_m = roads.reach((-20, 45))
    x_m, z_m = max(block_m[0] + CORNER_M, start_m) + sampler.between(0, 6), roads.kerb_height_m + PATCH_M
    while x_m < min(block_m[1] - CORNER_M - 4, end_m):
        near_m = sampler.between(side.verge_m + 0.3, side.pavement_m - 1.4)
        if sampler.chance(0.55):
            side_m = sampler.between(0.3, 0.7)
            cover, ys_m = cell("fittings", "cover"), side.across(near_m, near_m + side_m)
            sketch.floor((x_m, x_m + side_m), ys_m, z_m, Finish("fitting"), cell=cover)
        else:
            tone, finish = sampler.pick((0.6, 0.75, 1.15)), sampler.pick((paving, paving._replace(material="asphalt")))
            ys_m = side.across(near_m, near_m + sampler.between(0.6, 1.2))
            sketch.floor((x_m, x_m + sampler.between(1, 4)), ys_m, z_m, finish, (tone, tone, tone, tone))
        x_m += sampler.between(4, 12)


def _verge(sketch: Sketch, roads: Roads, side: Side, block_m: Span, grass: Finish, sampler: Sampler) -> None:
    """Strips of grass, with paving between them and at the crossings."""
    x_m, end_m = block_m[0] + CORNER_M, block_m[1] - CORNER_M
    stretches_m = roads.between_crossings_m(0) if roads.zebra else [roads.ends_m]
    while x_m < end_m:
        stop_m = min(x_m + sampler.between(9, 30), end_m)
        for xs_m in ((max(x_m, from_m), min(stop_m, to_m)) for from_m, to_m in stretches_m):
            if xs_m[1] - xs_m[0] > 1:
                sketch.floor(xs_m, side.across(KERB_WIDTH_M, side.verge_m), roads.kerb_height_m + SHADOW_M, grass)
        x_m = stop_m + sampler.between(1.2, 3)


def _outskirts(sketch: Sketch, roads: Roads, paving: Finish, stone: Finish, grass: Finish) -> None:
    xs_m, half_m = (roads.ends_m[0] - RING_ROAD_M, roads.ends_m[1] + RING_ROAD_M), BLOCK_DEPTH_M + RING_ROAD_M
    _edge(sketch, roads, (xs_m, (-half_m, half_m)), -OUTER_PAVEMENT_M, paving, stone)
    back_m, front_m, half_m = xs_m[0] - OUTER_PAVEMENT_M, xs_m[1] + OUTER_PAVEMENT_M, half_m + OUTER_PAVEMENT_M
    for xs_m in ((back_m - LAND_M, back_m), (front_m, front_m + LAND_M)):
        sketch.floor(xs_m, (-half_m, half_m), roads.kerb_height_m, grass)
    for ys_m in ((-half_m - LAND_M, -half_m), (half_m, half_m + LAND_M)):
        sketch.floor((back_m - LAND_M, front_m + LAND_M), ys_m, roads.kerb_height_m, grass)
