"""Quadric simplification that merges vertices and moves none, so that coarse levels follow shape targets and bones."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.geometry import face_normals, unit

_BORDER_WEIGHT = 2.0
_SHORT_EDGE_BIAS = 0.002  # among equally flat places, short edges go first, which keeps triangles even
_LEAST_NORMAL_COSINE = 0.25
_SHARE = 0.15  # of the possible merges, the cheapest that one round tries


def simplify(
    vertices: Floats, triangles: Ints, counts: Iterable[int], importance: Floats | None = None
) -> Iterator[Ints]:
    """For each of the falling triangle `counts`, the vertex that each has merged into. `importance` weighs errors.

    The surface keeps its topology, unless it is in too many pieces for a count. Then near vertices merge regardless.
    `vertices` are positions, and then any columns that must also be near, such as bone weights.
    """
    positions = vertices[:, :3]
    quadrics = _quadrics(positions, triangles).reshape(-1, 16) * (1 if importance is None else importance[:, None])
    points = np.column_stack([positions, np.ones(len(positions))])
    squares, merged = (points[:, :, None] * points[:, None]).reshape(-1, 16), np.arange(len(positions))
    for count in counts:
        while len(triangles) > count:
            used, corners = np.unique(triangles, return_inverse=True)
            gone, kept = _round(vertices[used], corners.reshape(-1, 3), quadrics[used], squares[used], count)
            into = np.arange(len(positions))
            into[used[gone]] = used[kept]
            np.add.at(quadrics, used[kept], quadrics[used[gone]])
            merged, triangles = into[merged], proper(into[triangles])
        yield merged


def proper(triangles: Ints) -> Ints:
    return triangles[has_three_corners(triangles)]


def has_three_corners(triangles: Ints) -> Bools:
    return (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)


def _round(vertices: Floats, triangles: Ints, quadrics: Floats, squares: Floats, count: int) -> tuple[Ints, Ints]:
    """Cheap merges that do not bear on each other: the vertices that go, and those that they go into."""
    corners = triangles.ravel()
    faces = sparse.csr_array((np.ones(len(corners)), (corners, np.arange(len(corners)) // 3)))
    rings = faces @ faces.T  # the triangles that two vertices share
    pairs, linked = rings.tocoo(), rings.sign()
    gone, kept, shared = pairs.row, pairs.col, pairs.data
    on_border = np.bincount(gone, (shared == 1) & (gone != kept)) > 0
    common = ((linked @ linked) * linked).tocsr()[gone, kept] - 2  # neighbours of both
    sound = (common == shared) & (rings.diagonal()[gone] > shared) & ~(on_border[gone] & (shared == 2))
    own = np.einsum("vi,vi->v", quadrics, squares)

    def cheapest(gone: Ints, kept: Ints, most: int) -> tuple[Ints, Ints]:
        order = np.argsort(np.einsum("ei,ei->e", quadrics[gone], squares[kept]) + own[kept], kind="stable")
        return gone[order[:most]], kept[order[:most]]

    tried = int(_SHARE * len(gone)) + 1
    gone, kept = cheapest(gone[sound], kept[sound], tried)
    upright = _upright(vertices[:, :3], triangles, faces, gone, kept)
    gone, kept = gone[upright], kept[upright]
    if len(gone) < _SHARE * tried:
        nearest = KDTree(vertices).query(vertices, 2)[1]
        gone, kept = cheapest(np.r_[gone, nearest[:, 0]], np.r_[kept, nearest[:, 1]], len(vertices) // 2 + 1)
    gone, kept = np.array(_independent(rings, gone, kept)[: (len(triangles) - count + 1) // 2]).T
    return gone, kept


def _independent(rings: sparse.csr_array, gone: Ints, kept: Ints) -> list[tuple[int, int]]:
    """In order, each merge that has no end beside the vertex that an earlier one removes, nor the reverse."""
    starts, chosen, ends, touched = rings.indptr.tolist(), [], set[int](), set[int]()
    for pair in zip(gone.tolist(), kept.tolist(), strict=True):
        if touched.isdisjoint(pair):
            ring = rings.indices[starts[pair[0]] : starts[pair[0] + 1]].tolist()
            if ends.isdisjoint(ring):
                chosen.append(pair)
                ends.update(pair)
                touched.update(ring, pair)
    return chosen


def _upright(positions: Floats, triangles: Ints, faces: sparse.csr_array, gone: Ints, kept: Ints) -> Bools:
    """Which merges would turn no triangle over."""
    around = faces[gone].tocoo()
    before = triangles[around.col]
    after = np.where(before == gone[around.row, None], kept[around.row, None], before)
    cosines = (unit(face_normals(positions, triangles))[around.col] * unit(face_normals(positions, after))).sum(axis=1)
    return np.bincount(around.row, has_three_corners(after) & (cosines <= _LEAST_NORMAL_COSINE), len(gone)) == 0


def border_edges(triangles: Ints) -> Ints:
    """(E, 2) edges that belong to one triangle, directed as in that triangle."""
    edges = np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1).reshape(-1, 2)
    span = edges.max(initial=0) + 1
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

    around = np.bincount(triangles.ravel(), areas.repeat(3), len(positions))
    add_offsets(np.arange(len(positions)), _SHORT_EDGE_BIAS * around[:, None, None] * np.eye(3))
    border = border_edges(triangles)
    along = positions[border[:, 1]] - positions[border[:, 0]]
    across = (along**2).sum(axis=1)[:, None, None] * np.eye(3) - along[:, :, None] * along[:, None]
    add_offsets(border.ravel(), _BORDER_WEIGHT * np.repeat(across, 2, axis=0))
    return quadrics
