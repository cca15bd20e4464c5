"""A street's vehicles, parked bicycles and motorbikes as actors, from the parts of its meshes that each one owns."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pedspec.model.mesh import Mesh
from pedspec.model.street import Prop, Street
from pedspec.model.world import Vehicle
from pedspec.world.tables import table

_VERTEX_FIELDS = ("positions", "normals", "uvs", "colors", "materials")


def vehicle_actors(street: Street, pieces: Sequence[Mesh]) -> list[Vehicle]:
    numbers = {prop: number for number, prop in enumerate(street.props) if _category(prop)}
    parts: dict[Prop, list[tuple[Mesh, slice, slice, int]]] = defaultdict(list)  # vertices, triangles, piece's start
    before = 0
    for piece in pieces:
        edges = np.cumsum([0, *(count for _, count in piece.parts)]).tolist()
        starts = np.searchsorted(piece.triangles[:, 0], edges).tolist()  # each part's triangles follow the last's
        for at, prop in enumerate(piece.props):
            if prop in numbers and starts[at] < starts[at + 1]:
                parts[prop].append((piece, slice(*edges[at : at + 2]), slice(*starts[at : at + 2]), before))
        before += len(piece.triangles)
    return [
        Vehicle(
            mesh=_joined(parts[prop]),
            category=_category(prop),
            yaw_rad=round(math.remainder(prop.yaw_rad + street.heading_rad, math.tau), 4),
            number=number,
            moving=prop.driving,
            street_triangles=tuple(range(first + own.start, first + own.stop) for _, _, own, first in parts[prop]),
        )
        for prop, number in numbers.items()
        if prop in parts
    ]


def _category(prop: Prop) -> str:
    """Empty for any other prop. A user's model has its own class, whichever vehicle's place it took."""
    if prop.kind in table("vehicles"):
        return prop.asset.asset.label if prop.asset else table("vehicles")[prop.kind]["class"]
    return "" if prop.asset else table("props")["furniture"].get(prop.kind, {}).get("class", "")


def _joined(parts: Sequence[tuple[Mesh, slice, slice, int]]) -> Mesh:
    triangles, count = [], 0
    for piece, vertices, own, _ in parts:
        triangles.append(piece.triangles[own] - np.uint32(vertices.start) + np.uint32(count))
        count += vertices.stop - vertices.start
    positions, normals, uvs, colors, materials = (
        np.concatenate([getattr(piece, name)[vertices] for piece, vertices, _, _ in parts]) for name in _VERTEX_FIELDS
    )
    return Mesh(positions, normals, uvs, colors, materials, np.concatenate(triangles))
