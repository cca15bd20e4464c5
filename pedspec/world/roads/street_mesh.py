"""From a street's description to its triangles."""

import math
from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np

from pedspec.model.arrays import Ints
from pedspec.model.geometry import yaw_rotation
from pedspec.model.materials import INDEX, MATERIALS
from pedspec.model.mesh import Mesh
from pedspec.model.street import Prop, Street
from pedspec.world.props.catalogue import level_of_detail, pieces_of
from pedspec.world.props.imported import imported_shapes
from pedspec.world.roads.ground import ground_shape
from pedspec.world.sketch import Shape, linear

TRIANGLES = 46_000  # detail is drawn in until a street has no more than this, if it can be
TRIANGLES_ALL_ROUND = 76_000  # which gives the same detail ahead, and as much behind
# Tried in turn: within this distance nothing changes, and beyond it detail fades this many times as fast as usual.
FADINGS = ((15, 0.7), (15, 1.0), (14, 1.3), (13, 1.7), (12, 2.2), (10, 2.6), (8, 3.2), (4, 4.0))
PIECE_M = 24.0  # about the length of the nearest pieces, which a renderer culls one by one
DARK_PAINT = 0.05  # linear; a LiDAR sees little of a car darker than this


def street_meshes(street: Street) -> tuple[Mesh, ...]:
    """The ground, and then the props in compact groups, in the vehicle's frame."""
    ground = ground_shape(street.roads, tuple(prop.moved(street.travelled_m, 0) for prop in street.props))
    imported = [
        replace(_stamp(street, [(prop, prop.kind, shape)]), texture=texture)
        for prop in street.props
        if prop.asset
        for shape, texture in imported_shapes(prop, street.vehicle_y_m)
    ]
    street = replace(street, props=tuple(prop for prop in street.props if not prop.asset))
    pieces: dict[tuple[int, int], list[tuple[Prop, str, Shape]]] = defaultdict(list)
    budget = TRIANGLES_ALL_ROUND if street.roads.all_round else TRIANGLES
    for prop, parts in zip(street.props, _shapes(street, budget - len(ground.triangles)), strict=True):
        pieces[_piece(prop)] += [(prop, *part) for part in parts]
    whole = [(Prop("ground", 0, (-street.travelled_m, 0, 0), 0), "ground", ground)]
    return (*(_stamp(street, copies) for copies in (whole, *pieces.values())), *imported)


def _shapes(street: Street, triangles: int) -> list[list[tuple[str, Shape]]]:
    """Each prop at the finest detail that the budget allows. It depends on the street alone, never on a sensor."""
    places_m = np.array([prop.position_m[:2] for prop in street.props]) - (0, street.vehicle_y_m)
    # Where the rig only looks ahead, detail fades sooner behind.
    distances_m = np.hypot(*places_m.T) * np.where((places_m[:, 0] < 0) & (not street.roads.all_round), 1.8, 1)
    for near_m, fading in FADINGS:
        seeming_m = np.minimum(distances_m, near_m) + fading * np.maximum(distances_m - near_m, 0)
        shapes = [
            pieces_of(prop, level_of_detail(prop.kind, distance_m))
            for prop, distance_m in zip(street.props, seeming_m.tolist(), strict=True)
        ]
        if sum(len(shape.triangles) for parts in shapes for _, shape in parts) <= triangles:
            break
    return shapes


def _piece(prop: Prop) -> tuple[int, int]:
    """Pieces grow with distance, where there is less in them."""
    x_m, y_m, _ = prop.position_m
    along = math.copysign(math.log2(1 + abs(x_m) / PIECE_M), x_m)
    return math.floor(1.5 * along), int(math.copysign(1 + (abs(y_m) > PIECE_M), y_m))


def _stamp(street: Street, copies: list[tuple[Prop, str, Shape]]) -> Mesh:
    props, kinds, shapes = zip(*copies, strict=True)
    counts = [len(shape.positions) for shape in shapes]
    positions, normals = np.empty((sum(counts), 3), np.float32), np.empty((sum(counts), 3), np.float32)
    materials = np.empty(sum(counts), np.uint8)
    triangles, start = [], 0
    for prop, _, shape in copies:
        rows = slice(start, start + len(shape.positions))
        turn = yaw_rotation(prop.yaw_rad + street.heading_rad).T.astype(np.float32)
        np.matmul(shape.positions, turn * np.array(prop.scale, np.float32)[:, None], out=positions[rows])
        # Props are stretched too little for it to show in their shading.
        np.matmul(shape.normals, turn, out=normals[rows])
        materials[rows] = _swaps(prop.driving, prop.color).take(shape.materials)
        triangles.append(shape.triangles + np.uint32(start))
        start = rows.stop
    origins = np.array([prop.position_m for prop in props]) - (0, street.vehicle_y_m, 0)
    positions += (origins @ yaw_rotation(street.heading_rad).T).astype(np.float32).repeat(counts, axis=0)
    tints = np.array([linear(0xFFFFFF), *(linear(prop.color) for prop in props)])
    tint_rows = np.arange(1, len(tints)).repeat(counts) * np.concatenate([shape.tinted for shape in shapes])
    colors = np.minimum(np.concatenate([shape.colors for shape in shapes]) * tints.take(tint_rows, axis=0), 1)
    uvs = np.concatenate([shape.uvs for shape in shapes])
    parts = tuple(zip(kinds, counts, strict=True))
    return Mesh(positions, normals, uvs, colors, materials, np.concatenate(triangles), parts, props=props)


@cache
def _swaps(driving: bool, color: int) -> Ints:
    """The material that each becomes on one copy."""
    rows = np.arange(len(MATERIALS), dtype=np.uint8)
    rows[INDEX["car_lens"]] = INDEX["lit_car_lens" if driving else "car_lens"]
    rows[INDEX["car_paint"]] = INDEX["dark_car_paint" if linear(color).max() < DARK_PAINT else "car_paint"]
    return rows
