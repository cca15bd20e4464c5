"""From a street's description to its triangles and its vehicles."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.geometry import matrix_of
from pedspec.model.kinematics import Transform
from pedspec.model.materials import GROUND, INDEX, MATERIALS
from pedspec.model.mesh import Mesh, joined_meshes
from pedspec.model.street import Prop, Street
from pedspec.model.world import Vehicle, World
from pedspec.world.props.catalogue import level_of_detail, pieces_of, triangles_of
from pedspec.world.props.imported import imported_shapes
from pedspec.world.roads.ground import GroundDrawer
from pedspec.world.roads.woods import woods_around
from pedspec.world.sketch import Shape, linear
from pedspec.world.tables import table

TRIANGLES = 48_000  # detail is drawn in until a street has no more than this, if it can be
TRIANGLES_ALL_ROUND = 80_000  # which gives the same detail ahead, and as much behind
# Tried in turn: within this distance nothing changes, and beyond it detail fades this many times as fast as usual.
FADINGS = ((15, 0.7), (15, 1.0), (14, 1.3), (13, 1.7), (12, 2.2), (10, 2.6), (8, 3.2), (4, 4.0))
PIECE_M = 24.0  # about the length of the nearest pieces, which a renderer culls one by one
DARK_PAINT = 0.05  # linear; a LiDAR sees little of a car darker than this

# In a clip, traffic has the detail of this distance. All else has that of where the rig starts or passes it, but no
# finer than that of the second. What lies aside seems this many times as far, since it shows only from afar.
_TRAFFIC_M, _PASSED_M, _ASIDE = 20.0, 33.0, 2.0
_GROUND = Prop(GROUND, 0, (0, 0, 0), 0)

_Copy = tuple[Prop, str, Shape]  # a prop, and the kind and shape of one of its parts


def street_world(street: Street) -> World:
    """Its last view, without people, in the world frame. `Street.until` gives a clip's earlier views.

    The meshes are the ground, the props in compact groups, and then each vehicle's own.
    """
    view, roads = street.views[-1], street.roads_in_view
    drawer, center = GroundDrawer(street, view, roads), complex(*view.center_m)
    numbers = [at for at, one in enumerate(street.props) if abs(complex(*one.position_m[:2]) - center) < view.radius_m]
    props = [street.props[number] for number in numbers]
    ground = drawer.shape([prop for prop in props if prop.kind == "plinth"])
    meshes, patches = _ground_meshes(street, drawer, ground, props)
    budget = (TRIANGLES_ALL_ROUND if street.all_round else TRIANGLES) - sum(len(mesh.triangles) for mesh in meshes)
    built_in = [prop for prop in props if not prop.asset and prop.kind != "plinth"]
    built_in += woods_around(street, view, roads.ground)
    copies = {
        prop: [(prop, *part) for part in parts]
        for prop, parts in zip(built_in, _shapes(street, built_in, budget), strict=True)
    }
    groups: dict[tuple[int, int], list[_Copy]] = defaultdict(list)
    for prop in built_in:
        if not _category(prop):
            groups[_piece(complex(*prop.position_m[:2]) - complex(*view.eye_m))] += copies[prop]
    meshes += [_stamp(group) for group in groups.values()]
    meshes += [mesh for prop in props if prop.asset and not _category(prop) for mesh in _imported(street, prop)]

    vehicles, first = [], sum(len(mesh.triangles) for mesh in meshes)
    for number, prop in zip(numbers, props, strict=True):
        if (category := _category(prop)) and (prop.asset or any(len(each.triangles) for _, _, each in copies[prop])):
            own = _imported(street, prop) if prop.asset else [_stamp(copies[prop])]
            mesh, own = joined_meshes(own), own + patches.get(prop, [])
            rows = range(len(meshes), len(meshes) + len(own))
            vehicles.append(Vehicle(mesh, category, prop.yaw_rad, number, prop.driving, first, meshes=rows))
            meshes += own
            first += sum(len(each.triangles) for each in own)
    return World(tuple(meshes), (), tuple(vehicles))


def _ground_meshes(
    street: Street, drawer: GroundDrawer, ground: Shape, props: list[Prop]
) -> tuple[list[Mesh], dict[Prop, list[Mesh]]]:
    """The ground with the dark patches under vehicles, and apart from it those of the vehicles that may move."""
    standing = [prop for prop in props if prop.kind in table("vehicles") and prop.obstacle is not None]
    moving = [prop for prop in standing if prop.driving and street.moving]
    still = [prop for prop in standing if not (prop.driving and street.moving)]

    def mesh(*shapes: Shape) -> Mesh:
        return _stamp([(_GROUND, GROUND, shape) for shape in shapes])

    return [mesh(ground, *([drawer.shadows(still)] if still else []))], {
        one: [mesh(drawer.shadows([one]))] for one in moving
    }


def _category(prop: Prop) -> str:
    """Empty for a prop that is no vehicle. A user's model has its own class, whichever vehicle's place it took."""
    if prop.kind in table("vehicles"):
        return prop.asset.asset.label if prop.asset else table("vehicles")[prop.kind]["class"]
    return "" if prop.asset else table("props")["furniture"].get(prop.kind, {}).get("class", "")


def _imported(street: Street, prop: Prop) -> list[Mesh]:
    """A user's model has a mesh for each of its textures."""
    shapes = imported_shapes(prop, float(_distances_m(street, [prop])[0]))
    return [replace(_stamp([(prop, prop.kind, shape)]), texture=texture) for shape, texture in shapes]


def _distances_m(street: Street, props: list[Prop]) -> Floats:
    """How far off each is taken to be. In a clip that never changes, so that no detail comes or goes."""
    x_m, y_m, passed_m, driving = np.array([(*one.position_m[:2], one.passed_m, one.driving) for one in props]).T
    if street.moving:
        return np.where(driving, _TRAFFIC_M, np.minimum(np.hypot(x_m, y_m), np.maximum(passed_m * _ASIDE, _PASSED_M)))
    # Where the rig only looks ahead, detail fades sooner behind.
    return np.hypot(x_m, y_m) * np.where((x_m < 0) & (not street.all_round), 1.8, 1)


def _shapes(street: Street, props: list[Prop], triangles: int) -> list[list[tuple[str, Shape]]]:
    """Each prop at the finest detail that a still's budget allows. It depends on the street, never on a sensor."""
    distances_m = _distances_m(street, props)
    for near_m, fading in ((0, 1.0),) if street.moving else FADINGS:
        seeming_m = np.minimum(distances_m, near_m) + fading * np.maximum(distances_m - near_m, 0)
        levels = list(map(level_of_detail, (prop.kind for prop in props), seeming_m.tolist()))
        if sum(map(triangles_of, props, levels)) <= triangles:
            break
    return list(map(pieces_of, props, levels))


def _piece(offset: complex) -> tuple[int, int]:
    """Pieces grow with distance from the rig, where there is less in them."""
    along = math.copysign(math.log2(1 + abs(offset.real) / PIECE_M), offset.real)
    return math.floor(1.5 * along), int(math.copysign(1 + (abs(offset.imag) > PIECE_M), offset.imag))


def _stamp(copies: list[_Copy]) -> Mesh:
    props, kinds, shapes = zip(*copies, strict=True)
    counts = [len(shape.positions) for shape in shapes]
    positions, normals = np.empty((sum(counts), 3), np.float32), np.empty((sum(counts), 3), np.float32)
    materials = np.empty(sum(counts), np.uint8)
    triangles, start = [], 0
    for prop, _, shape in copies:
        rows = slice(start, start + len(shape.positions))
        turn, normal_turn = _turns(prop)
        np.matmul(shape.positions, turn, out=positions[rows])
        np.matmul(shape.normals, normal_turn, out=normals[rows])
        materials[rows] = _swaps(prop.driving, prop.color).take(shape.materials)
        triangles.append(shape.triangles + np.uint32(start))
        start = rows.stop
    positions += np.array([prop.position_m for prop in props], np.float32).repeat(counts, axis=0)
    tints = np.array([linear(0xFFFFFF), *(linear(prop.color) for prop in props)])
    tint_rows = np.arange(1, len(tints)).repeat(counts) * np.concatenate([shape.tinted for shape in shapes])
    colors = np.concatenate([shape.colors for shape in shapes])
    colors *= tints.take(tint_rows, axis=0)
    colors[colors > 1] = 1
    uvs = np.concatenate([shape.uvs for shape in shapes])
    parts = tuple(zip(kinds, counts, strict=True))
    return Mesh(positions, normals, uvs, colors, materials, np.concatenate(triangles), parts, props=props)


def _turns(prop: Prop) -> Floats:
    """(2, 3, 3) for rows of positions, and of normals. Props are stretched too little for it to show in their shading.

    What has wheels leans with the ground. All else follows the ground, and keeps its uprights upright.
    """
    (long, wide, high), (pitch_rad, roll_rad) = prop.scale, prop.tilt_rad
    if (pitch_rad or roll_rad) and _category(prop):
        turn = matrix_of(Transform((0, 0, 0), prop.yaw_rad, pitch_rad, roll_rad))[:3, :3].T
        return np.array([turn * [[long], [wide], [high]], turn], np.float32)
    cos, sin = math.cos(prop.yaw_rad), math.sin(prop.yaw_rad)
    sheared = (long * cos, long * sin, -long * math.tan(pitch_rad), -wide * sin, wide * cos, wide * math.tan(roll_rad))
    return np.array((*sheared, 0, 0, high, cos, sin, 0, -sin, cos, 0, 0, 0, 1), np.float32).reshape(2, 3, 3)


@cache
def _swaps(driving: bool, color: int) -> Ints:
    """The material that each becomes on one copy."""
    rows = np.arange(len(MATERIALS), dtype=np.uint8)
    rows[INDEX["car_lens"]] = INDEX["lit_car_lens" if driving else "car_lens"]
    rows[INDEX["car_paint"]] = INDEX["dark_car_paint" if linear(color).max() < DARK_PAINT else "car_paint"]
    return rows
