"""Quadric simplification that only ever removes vertices, so that every level follows the body's shape targets.

It keeps a face's shape, and runs once a machine. Users' models take `model.surface.reduced`, which is far quicker.
"""

import heapq
from collections.abc import Sequence

import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.geometry import face_normals

_BORDER_WEIGHT = 2.0
_SHORT_EDGE_BIAS = 0.002  # among equally flat places, short edges go first, which keeps triangles even
_LEAST_NORMAL_COSINE = 0.25


def border_edges(triangles: Ints) -> Ints:
    """(E, 2) edges that belong to one triangle, directed as in that triangle."""
    edges = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1).reshape(-1, 2)
    span = edges.max() + 1
    return edges[~np.isin(edges[:, 1] * span + edges[:, 0], edges[:, 0] * span + edges[:, 1])]


def _quadrics(positions: Floats, triangles: Ints) -> Floats:
    """(V, 4, 4): the squared distance to the planes of a vertex's triangles and the lines of its borders."""
    normals = face_normals(positions, triangles)
    areas = np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    planes = np.column_stack([normals, -(normals * positions[triangles[:, 0]]).sum(axis=1)]) / np.sqrt(areas)
    quadrics = np.zeros((len(positions), 4, 4))
    np.add.at(quadrics, triangles, (planes[:, :, None] * planes[:, None])[:, None])

    def add_offsets(vertices: Ints, metric: Floats) -> None:
        offset = np.concatenate([np.broadcast_to(np.eye(3), metric.shape), -positions[vertices][..., None]], axis=2)
        np.add.at(quadrics, vertices, offset.transpose(0, 2, 1) @ metric @ offset)

    add_offsets(triangles.ravel(), _SHORT_EDGE_BIAS * np.repeat(areas, 3, axis=0)[..., None] * np.eye(3))
    border = border_edges(triangles)
    along = positions[border[:, 1]] - positions[border[:, 0]]
    across = (along**2).sum(axis=1)[:, None, None] * np.eye(3) - along[:, :, None] * along[:, None]
    add_offsets(border.ravel(), _BORDER_WEIGHT * np.repeat(across, 2, axis=0))
    return quadrics


def simplify(positions: Floats, triangles: Ints, counts: Sequence[int], importance: Floats) -> list[Ints]:
    """The mesh at each of the falling triangle `counts`. An error at a vertex is multiplied by its `importance`."""
    quadrics = _quadrics(positions, triangles) * importance[:, None, None]
    points = np.column_stack([positions, np.ones(len(positions))])
    squares = (points[:, :, None] * points[:, None]).reshape(-1, 16)
    errors = quadrics.reshape(-1, 16)
    faces = dict(enumerate(triangles.tolist()))
    around: dict[int, set[int]] = {}
    for index, face in faces.items():
        for vertex in face:
            around.setdefault(vertex, set()).add(index)
    changes = dict.fromkeys(around, 0)
    queue: list[tuple[float, int, int, int]] = []

    def neighbours(vertex: int) -> set[int]:
        return {other for index in around[vertex] for other in faces[index]} - {vertex}

    def offer(vertex: int) -> None:
        others = sorted(neighbours(vertex))
        joint = errors[others] + errors[vertex]
        costs = zip(others, (joint * squares[others]).sum(axis=1), joint @ squares[vertex], strict=True)
        for other, away, towards in costs:
            stamp = changes[vertex] + changes[other]
            heapq.heappush(queue, (float(away), vertex, other, stamp))
            heapq.heappush(queue, (float(towards), other, vertex, stamp))

    def can_merge(gone: int, kept: int) -> bool:
        shared, moved = around[gone] & around[kept], sorted(around[gone] - around[kept])
        if not moved or len(neighbours(gone) & neighbours(kept)) != len(shared):
            return False
        if len(shared) == 2 and len(neighbours(gone)) > len(around[gone]):
            return False  # it would pull a border inward
        before = np.array([faces[index] for index in moved])
        normals = face_normals(positions, np.vstack([before, np.where(before == gone, kept, before)]))
        old, new = (normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-15)).reshape(2, -1, 3)
        return bool((old * new).sum(axis=1).min() > _LEAST_NORMAL_COSINE)

    levels = []
    for count in counts:
        # Merges that were refused may have become possible.
        queue.clear()
        for vertex in around:
            offer(vertex)
        while len(faces) > count and queue:
            _, gone, kept, stamp = heapq.heappop(queue)
            if gone in around and kept in around and stamp == changes[gone] + changes[kept] and can_merge(gone, kept):
                for index in around[gone] & around[kept]:
                    for vertex in faces.pop(index):
                        around[vertex].discard(index)
                for index in around.pop(gone):
                    faces[index] = [kept if vertex == gone else vertex for vertex in faces[index]]
                    around[kept].add(index)
                errors[kept] += errors[gone]
                changes[kept] += 1
                offer(kept)
        levels.append(np.array(list(faces.values())))
    return levels
