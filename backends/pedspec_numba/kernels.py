"""The compiled loops. They are in one file because Numba's cache notices a change only in a function's own.

Each ray leaves through one face of a cube around the origin. On that face it is a point (u, v), which stands for the
direction (u, v, 1) along the face's axes, and a triangle is three half-planes. The arithmetic is plain IEEE, so a ray
gives the same answer on every processor, whichever rays are cast with it.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from pedspec.model.arrays import Floats, Ints
from pedspec.model.spec import Vec3

Edges = tuple[Vec3, Vec3, Vec3]  # each is positive on the triangle's side

MISS = 0xFFFFFFFF
_RUN = 16  # triangles that share a box. Neighbours in a mesh's list lie close together
_RAYS_A_CELL = 24  # testing a few rays too many, in one vector, is quicker than visiting more cells
_SIEVE_CELLS_A_RAY, _MOST_SIEVE_CELLS = 64, 16384
_NARROW = 2  # cells. A wider triangle has each of its rows trimmed
_SLACK = 1e-6  # on a face, so that rounding culls nothing


def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return numba.njit(cache=True, error_model="numpy")(function)
    except RuntimeError:  # neither the package's folder nor the user's home can be written, so each process compiles
        return numba.njit(error_model="numpy")(function)


# Only compiled code calls these, so they need no entry from Python or C, which would take a while to compile.
_NO_ENTRIES: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def _inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    return numba.njit(error_model="numpy", forceinline=True, **_NO_ENTRIES)(function)


class Axis(NamedTuple):
    """One side of the grid of cells over a face's rays."""

    low: float
    high: float
    cells: int
    cells_a_unit: float


class Sieve(NamedTuple):
    """A finer grid, which tells at once whether any ray lies in a rectangle. Most small triangles hold none."""

    across: Axis
    down: Axis
    before: Ints  # (rows + 1, columns + 1) how many cells with a ray are above and to the left of each corner


class Bundle(NamedTuple):
    """The rays of one face, sorted by cell, row after row."""

    across: Axis
    down: Axis
    sieve: Sieve
    starts: Ints  # (cells + 1,) where each cell's rays begin
    rays: Ints  # (N,) their places in the cast
    u: Floats  # (N,)
    v: Floats  # (N,)
    nearness: Floats  # (N,) 1 / the depth of the nearest hit so far
    hits: Ints  # (N,) its triangle


@_compiled
def run_boxes(positions: Floats, triangles: Ints) -> Floats:
    """(runs, 6) the middle and then the half-size of a box around each run of triangles."""
    boxes = np.empty((-(-len(triangles) // _RUN), 6))
    for run in range(len(boxes)):
        low = high = _row(positions, triangles[run * _RUN, 0])
        for triangle in range(run * _RUN, min((run + 1) * _RUN, len(triangles))):
            for corner in range(3):
                x, y, z = _row(positions, triangles[triangle, corner])
                low = min(low[0], x), min(low[1], y), min(low[2], z)
                high = max(high[0], x), max(high[1], y), max(high[2], z)
        for axis in range(3):
            boxes[run, axis], boxes[run, 3 + axis] = (high[axis] + low[axis]) / 2, (high[axis] - low[axis]) / 2
    return boxes


@_compiled
def cast(positions: Floats, triangles: Ints, boxes: Floats, origin: Vec3, directions: Floats) -> tuple[Floats, Ints]:
    """Each ray's distance and triangle. Of two triangles at one distance, the earlier is met."""
    distances, hits = np.empty(len(directions), np.float32), np.empty(len(directions), np.uint32)
    by_face, counts = np.empty((6, len(directions)), np.uint32), np.zeros(6, np.int64)
    for ray in range(len(directions)):
        distances[ray], hits[ray] = math.inf, MISS
        face = _face_of(_row(directions, ray))
        if face >= 0:
            by_face[face, counts[face]] = ray
            counts[face] += 1
    for face in range(6):
        if not counts[face]:
            continue
        bundle = _bundle(directions, by_face[face, : counts[face]], face)
        _draw(bundle, positions, triangles, _in_view(bundle.sieve, boxes, origin, face), origin, face)
        for at in range(len(bundle.rays)):
            ray = bundle.rays[at]
            distances[ray] = 1 / (bundle.nearness[at] * abs(directions[ray, face >> 1]))
            hits[ray] = bundle.hits[at]
    return distances, hits


@_inlined
def _bundle(directions: Floats, rays: Ints, face: int) -> Bundle:
    count = len(rays)
    u, v = np.empty(count, np.float32), np.empty(count, np.float32)
    left, right, top, bottom = 1.0, -1.0, 1.0, -1.0
    for at in range(count):
        x, y, depth = _on_axes(_row(directions, rays[at]), face)
        u[at], v[at] = x / depth, y / depth
        left, right, top, bottom = min(left, u[at]), max(right, u[at]), min(top, v[at]), max(bottom, v[at])
    across, down = _grid(left, right, top, bottom, count / _RAYS_A_CELL)
    sieve = _sieve(u, v, *_grid(left, right, top, bottom, min(count * _SIEVE_CELLS_A_RAY, _MOST_SIEVE_CELLS)))

    cells, starts = np.empty(count, np.uint32), np.zeros(across.cells * down.cells + 1, np.uint32)
    for at in range(count):
        cells[at] = _cell(down, v[at]) * across.cells + _cell(across, u[at])
    for at in range(count):
        starts[cells[at]] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    bundle = Bundle(
        across,
        down,
        sieve,
        starts,
        np.empty_like(rays),
        np.empty_like(u),
        np.empty_like(v),
        np.zeros(count),
        np.empty_like(rays),
    )
    for at in range(count):
        starts[cells[at]] -= 1
        to = starts[cells[at]]
        bundle.rays[to], bundle.u[to], bundle.v[to], bundle.hits[to] = rays[at], u[at], v[at], MISS
    return bundle


@_inlined
def _grid(left: float, right: float, top: float, bottom: float, cells: float) -> tuple[Axis, Axis]:
    """About that many cells, as square as can be."""
    left, right, top, bottom = left - _SLACK, right + _SLACK, top - _SLACK, bottom + _SLACK
    width, height = right - left, bottom - top
    columns = int(min(math.sqrt(cells * width / height), cells)) + 1
    rows = int(cells / columns) + 1
    return Axis(left, right, columns, columns / width), Axis(top, bottom, rows, rows / height)


@_inlined
def _sieve(u: Floats, v: Floats, across: Axis, down: Axis) -> Sieve:
    before = np.zeros((down.cells + 1, across.cells + 1), np.int32)
    for at in range(len(u)):
        before[_cell(down, v[at]) + 1, _cell(across, u[at]) + 1] = 1
    for row in range(down.cells):
        total = 0
        for column in range(across.cells):
            total += before[row + 1, column + 1]
            before[row + 1, column + 1] = before[row, column + 1] + total
    return Sieve(across, down, before)


@_inlined
def _any_ray(sieve: Sieve, left: float, right: float, top: float, bottom: float) -> bool:
    first, last = np.uint64(_cell(sieve.across, left)), np.uint64(_cell(sieve.across, right) + 1)
    upper, lower = np.uint64(_cell(sieve.down, top)), np.uint64(_cell(sieve.down, bottom) + 1)
    before = sieve.before
    return before[lower, last] - before[lower, first] > before[upper, last] - before[upper, first]


@_inlined
def _cell(axis: Axis, place: float) -> int:
    return int(min(max(0.0, (place - axis.low) * axis.cells_a_unit), axis.cells - 1.0))


@_inlined
def _in_view(sieve: Sieve, boxes: Floats, origin: Vec3, face: int) -> Ints:
    """The runs whose boxes may hold a ray."""
    across, down, _ = sieve
    runs, count = np.empty(len(boxes), np.int64), 0
    for run in range(len(boxes)):
        x, y, depth = _on_axes(_from(origin, _row(boxes, run)), face)
        half_x, half_y, half_depth = _on_axes(_row(boxes, run, 3), face & ~1)
        if depth + half_depth <= 0:
            continue
        to_far, to_near = 1 / (depth + half_depth), 1 / max(depth - half_depth, 1e-30)
        left, right = _spread(across, x - half_x, x + half_x, to_far, to_near)
        top, bottom = _spread(down, y - half_y, y + half_y, to_far, to_near)
        shows = left <= right and top <= bottom and _any_ray(sieve, left, right, top, bottom)
        runs[count] = run
        count += shows
    return runs[:count]


@_inlined
def _spread(axis: Axis, low: float, high: float, to_far: float, to_near: float) -> tuple[float, float]:
    """Where a box's picture starts and ends along one side of a grid, from 1 / its two depths."""
    start, end = min(low * to_far, low * to_near), max(high * to_far, high * to_near)
    return max(axis.low, start - _SLACK), min(axis.high, end + _SLACK)


@_inlined
def _draw(bundle: Bundle, positions: Floats, triangles: Ints, runs: Ints, origin: Vec3, face: int) -> None:
    """Give each triangle the rays that meet it before anything drawn so far.

    Its loops are not functions of their own, as Numba would count references to the arrays at each call.
    """
    across, down, sieve, starts, _, us, vs, nearest, hits = bundle
    for run in runs:
        for triangle in range(run * _RUN, min((run + 1) * _RUN, len(triangles))):
            a = _on_axes(_from(origin, _row(positions, triangles[triangle, 0])), face)
            b = _on_axes(_from(origin, _row(positions, triangles[triangle, 1])), face)
            c = _on_axes(_from(origin, _row(positions, triangles[triangle, 2])), face)
            left, right, top, bottom = _bounds(across, down, a, b, c)
            if left > right or top > bottom or not _any_ray(sieve, left, right, top, bottom):
                continue
            edges, plane = _planes(a, b, c)
            first, last = _cell(across, left), _cell(across, right)
            wide = last - first > _NARROW
            for row in range(_cell(down, top), _cell(down, bottom) + 1):
                if wide:
                    start, end = _span(edges, left, right, down, row)
                    if start > end:
                        continue
                    first, last = _cell(across, start), _cell(across, end)
                cell = np.uint64(row * across.cells)  # unsigned, so that no index is tested for counting from the end
                for at in range(starts[cell + np.uint64(first)], starts[cell + np.uint64(last + 1)]):
                    u, v = us[at], vs[at]
                    nearness, met = _at(plane, u, v), _holds(edges, u, v)
                    met &= nearness > nearest[at]
                    nearest[at] = nearness if met else nearest[at]
                    hits[at] = np.uint32(triangle) if met else hits[at]


@_inlined
def _bounds(across: Axis, down: Axis, a: Vec3, b: Vec3, c: Vec3) -> tuple[float, float, float, float]:
    """A triangle's left, right, top and bottom on a grid. They cross where it is off the grid."""
    if max(a[2], b[2], c[2]) <= 0:
        return 1.0, -1.0, 1.0, -1.0
    if min(a[2], b[2], c[2]) <= 0:  # it reaches behind the origin, so its picture has no bounds
        return across.low, across.high, down.low, down.high
    to_a, to_b, to_c = 1 / a[2], 1 / b[2], 1 / c[2]
    u, v = (a[0] * to_a, b[0] * to_b, c[0] * to_c), (a[1] * to_a, b[1] * to_b, c[1] * to_c)
    left, right = max(across.low, min(u) - _SLACK), min(across.high, max(u) + _SLACK)
    return left, right, max(down.low, min(v) - _SLACK), min(down.high, max(v) + _SLACK)


@_inlined
def _planes(a: Vec3, b: Vec3, c: Vec3) -> tuple[Edges, Vec3]:
    """A triangle's edges, and its nearness, as linear functions of (u, v, 1).

    Two triangles get exactly opposite values from the edge that they share, so no ray slips between them.
    """
    ab, bc, ca = _cross(a, b), _cross(b, c), _cross(c, a)
    volume = a[0] * bc[0] + a[1] * bc[1] + a[2] * bc[2]
    normal = ab[0] + bc[0] + ca[0], ab[1] + bc[1] + ca[1], ab[2] + bc[2] + ca[2]
    side = math.copysign(1.0, volume)
    edges = _scaled(ab, side), _scaled(bc, side), _scaled(ca, side)
    return edges, _scaled(normal, 1 / volume if volume else 0.0)  # seen edge on, it is never the nearest


@_inlined
def _holds(edges: Edges, u: float, v: float) -> bool:
    return (_at(edges[0], u, v) >= 0) & (_at(edges[1], u, v) >= 0) & (_at(edges[2], u, v) >= 0)


@_inlined
def _span(edges: Edges, start: float, end: float, down: Axis, row: int) -> tuple[float, float]:
    """What three half-planes leave of a row of cells, in u."""
    height = 1 / down.cells_a_unit
    middle = down.low + (row + 0.5) * height
    for per_u, per_v, constant in edges:
        most = per_v * middle + abs(per_v) * (height / 2 + _SLACK) + constant
        if per_u > 0:
            start = max(start, -most / per_u - _SLACK)
        elif per_u < 0:
            end = min(end, -most / per_u + _SLACK)
        elif most < 0:
            end = -math.inf
    return start, end


@_inlined
def _face_of(direction: Vec3) -> int:
    """Twice the number of its longest axis, plus 1 if it points down that. -1 if it is no direction at all."""
    x, y, z = abs(direction[0]), abs(direction[1]), abs(direction[2])
    if not 0 < x + y + z < math.inf:
        return -1
    if x >= max(y, z):
        return int(direction[0] < 0)
    return 2 + (direction[1] < 0) if y >= z else 4 + (direction[2] < 0)


@_inlined
def _on_axes(point: Vec3, face: int) -> Vec3:
    """Across a face, down it, and out through it. The rows of the four side faces are level, as a LiDAR's rings are."""
    x, y, z = point
    across, down, out = (y, z, x) if face < 2 else (x, z, y) if face < 4 else (x, y, z)
    return across, down, -out if face & 1 else out


@_inlined
def _row(table: Floats, row: int, first: int = 0) -> Vec3:
    return np.float64(table[row, first]), np.float64(table[row, first + 1]), np.float64(table[row, first + 2])


@_inlined
def _from(origin: Vec3, point: Vec3) -> Vec3:
    return point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]


@_inlined
def _cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@_inlined
def _scaled(vector: Vec3, factor: float) -> Vec3:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


@_inlined
def _at(line: Vec3, u: float, v: float) -> float:
    return line[0] * u + line[1] * v + line[2]
