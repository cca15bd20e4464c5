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
_RAYS_A_CELL = 8  # testing a few rays too many, in one vector, is quicker than visiting more cells
_SIEVE_CELLS_A_RAY, _MOST_SIEVE_CELLS = 24, 8192
_LANES = 8  # rays are tested in whole vectors of this many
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
    u: Floats  # (N + `_LANES`,) as are the next three
    v: Floats
    nearness: Floats  # 1 / the depth of the nearest hit so far
    hits: Ints  # its triangle


@_compiled
def index(positions: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """The triangles in runs, laid out so that the processor works on several at once.

    (runs, 9, `_RUN`) the x, y and z of each corner in turn, and (6, runs) the least and the most of each in a run.
    The last triangle fills the last run up.
    """
    runs = -(-len(triangles) // _RUN)
    corners, boxes = np.empty((runs, 9, _RUN), np.float32), np.empty((6, runs), np.float32)
    for run in range(runs):
        low = high = _row(positions, triangles[run * _RUN, 0])
        for nth in range(_RUN):
            triangle = np.uint64(min(run * _RUN + nth, len(triangles) - 1))
            for corner in range(3):
                x, y, z = _row(positions, triangles[triangle, corner])
                low = min(low[0], x), min(low[1], y), min(low[2], z)
                high = max(high[0], x), max(high[1], y), max(high[2], z)
                corners[run, corner, nth], corners[run, 3 + corner, nth], corners[run, 6 + corner, nth] = x, y, z
        for axis in range(3):
            boxes[axis, run], boxes[3 + axis, run] = low[axis], high[axis]
    return corners, boxes


@_compiled
def cast(corners: Floats, boxes: Floats, origin: Vec3, directions: Floats, distances: Floats, hits: Ints) -> None:
    """Fill in each ray's distance and triangle. Of two triangles at one distance, the earlier is met."""
    count = len(directions)
    faces, u, v = np.empty(count, np.uint8), np.empty(count, np.float32), np.empty(count, np.float32)
    depths, flat, used = np.empty(count, np.float32), directions.reshape(-1), 0
    for ray in range(count):
        faces[ray], u[ray], v[ray], depths[ray] = _on_cube(flat[3 * ray], flat[3 * ray + 1], flat[3 * ray + 2])
        used |= 1 << faces[ray]
    distances[:], hits[:] = math.inf, MISS
    for face in range(6):
        if used >> face & 1:
            bundle = _bundle(_through(faces, face), u, v)
            _draw(bundle, corners, _in_view(bundle.sieve, boxes, origin, face), origin, face)
            for at in range(len(bundle.rays)):
                ray = bundle.rays[at]
                distances[ray], hits[ray] = 1 / (bundle.nearness[at] * depths[ray]), bundle.hits[at]


@_inlined
def _through(faces: Ints, face: int) -> Ints:
    """The rays that leave through one face."""
    rays, count = np.empty(len(faces) + 1, np.uint32), np.uint64(0)
    for ray in range(len(faces)):
        rays[count] = ray
        count += np.uint64(faces[ray] == face)
    return rays[:count]


@_inlined
def _bundle(rays: Ints, every_u: Floats, every_v: Floats) -> Bundle:
    count = len(rays)
    u, v = np.empty(count, np.float32), np.empty(count, np.float32)
    left = top = np.float32(1)
    right = bottom = np.float32(-1)
    for at in range(count):
        u[at], v[at] = every_u[rays[at]], every_v[rays[at]]
        left, right, top, bottom = min(left, u[at]), max(right, u[at]), min(top, v[at]), max(bottom, v[at])
    across, down = _grid(left, right, top, bottom, count / _RAYS_A_CELL)
    sieve = _sieve(u, v, *_grid(left, right, top, bottom, min(count * _SIEVE_CELLS_A_RAY, _MOST_SIEVE_CELLS)))

    cells, starts = _cells(across, down, u, v), np.zeros(across.cells * down.cells + 1, np.uint32)
    for cell in cells:
        starts[cell] += 1
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    order, hits = np.empty_like(rays), np.full(count + _LANES, MISS, np.uint32)
    sorted_u, sorted_v = np.zeros(count + _LANES, np.float32), np.zeros(count + _LANES, np.float32)
    for at in range(count):
        to = starts[cells[at]] = np.uint32(starts[cells[at]] - 1)
        order[to], sorted_u[to], sorted_v[to] = rays[at], u[at], v[at]
    return Bundle(across, down, sieve, starts, order, sorted_u, sorted_v, np.zeros(count + _LANES), hits)


@_inlined
def _cells(across: Axis, down: Axis, u: Floats, v: Floats) -> Ints:
    cells = np.empty(len(u), np.uint32)
    for at in range(len(u)):
        cells[at] = _cell(down, v[at]) * across.cells + _cell(across, u[at])
    return cells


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
    taken, before = (
        np.zeros(down.cells * across.cells, np.uint8),
        np.zeros((down.cells + 1, across.cells + 1), np.uint16),
    )
    for cell in _cells(across, down, u, v):
        taken[cell] = 1
    for row in range(down.cells):
        total, first = 0, np.uint64(row * across.cells)
        for column in range(across.cells):
            total += taken[first + np.uint64(column)]
            before[row + 1, column + 1] = before[row, column + 1] + total
    return Sieve(across, down, before)


@_inlined
def _sieve_cells(sieve: Sieve, left: float, right: float, top: float, bottom: float) -> tuple[Any, Any, Any, Any]:
    """The corners of `before` around a rectangle. It has no width where it is off the grid."""
    across, down, _ = sieve
    first = _cell(across, left)
    off = (right < across.low) | (left > across.high) | (bottom < down.low) | (top > down.high)
    return first, first if off else np.int32(_cell(across, right) + 1), _cell(down, top), _cell(down, bottom) + 1


@_inlined
def _any_ray(before: Ints, first: int, last: int, upper: int, lower: int) -> bool:
    return before[lower, last] + before[upper, first] > before[upper, last] + before[lower, first]


@_inlined
def _cell(axis: Axis, place: float) -> Any:
    return np.int32(min(max(0.0, (place - axis.low) * axis.cells_a_unit), axis.cells - 1.0))


@_inlined
def _in_view(sieve: Sieve, boxes: Floats, origin: Vec3, face: int) -> Ints:
    """The runs whose boxes may hold a ray."""
    (across, down, out), sign, count = _axes(face), -1.0 if face & 1 else 1.0, boxes.shape[1]
    from_x, from_y, from_z = origin[across], origin[down], origin[out]
    left, right, top, bottom = boxes[across], boxes[3 + across], boxes[down], boxes[3 + down]
    near, far = (boxes[3 + out], boxes[out]) if face & 1 else (boxes[out], boxes[3 + out])
    cells = np.empty(4 * count, np.uint32)
    for run in range(count):
        far_z = sign * (far[run] - from_z)
        to_far, to_near = 1 / max(far_z, 1e-30), 1 / max(sign * (near[run] - from_z), 1e-30)
        u = _spread(left[run] - from_x, right[run] - from_x, to_far, to_near)
        v = _spread(top[run] - from_y, bottom[run] - from_y, to_far, to_near)
        first, last, upper, lower = _sieve_cells(sieve, u[0], u[1], v[0], v[1])
        cells[4 * run], cells[4 * run + 1] = first, last if far_z > 0 else first
        cells[4 * run + 2], cells[4 * run + 3] = upper, lower
    runs, kept, before = np.empty(count, np.uint32), np.uint64(0), sieve.before
    for run in range(count):
        if cells[4 * run] != cells[4 * run + 1]:
            runs[kept] = run
            kept += np.uint64(
                _any_ray(before, cells[4 * run], cells[4 * run + 1], cells[4 * run + 2], cells[4 * run + 3])
            )
    return runs[:kept]


@_inlined
def _spread(low: float, high: float, to_far: float, to_near: float) -> tuple[float, float]:
    """Where a box's picture starts and ends along one side of a face, from 1 / its two depths."""
    return min(low * to_far, low * to_near) - _SLACK, max(high * to_far, high * to_near) + _SLACK


@_inlined
def _draw(bundle: Bundle, corners: Floats, runs: Ints, origin: Vec3, face: int) -> None:
    """Give each triangle the rays that meet it before anything drawn so far.

    Its loops are not functions of their own, as Numba would count references to the arrays at each call.
    """
    across, down, sieve, starts, _, us, vs, nearest, hits = bundle
    (x, y, z), sign, before, flat = _axes(face), -1.0 if face & 1 else 1.0, sieve.before, corners.reshape(-1)
    eye = origin[x], origin[y], origin[z]
    # Of one run: the cells of the sieve and of the grid that each triangle covers, and those that may hold a ray.
    cells, kept = np.empty(8 * _RUN, np.uint32), np.empty(_RUN, np.int64)
    for run in runs:
        rows = (9 * run + 3 * x) * _RUN, (9 * run + 3 * y) * _RUN, (9 * run + 3 * z) * _RUN
        for nth in range(_RUN):
            left, right, top, bottom = _bounds(across, down, *_triangle(flat, rows, nth, eye, sign))
            cells[nth], cells[_RUN + nth], cells[2 * _RUN + nth], cells[3 * _RUN + nth] = _sieve_cells(
                sieve, left, right, top, bottom
            )
            cells[4 * _RUN + nth], cells[5 * _RUN + nth] = _cell(across, left), _cell(across, right)
            cells[6 * _RUN + nth], cells[7 * _RUN + nth] = _cell(down, top), _cell(down, bottom)
        count = np.uint64(0)
        for nth in range(_RUN):
            kept[count] = nth
            count += np.uint64(
                _any_ray(before, cells[nth], cells[_RUN + nth], cells[2 * _RUN + nth], cells[3 * _RUN + nth])
            )
        for place in range(count):
            nth = kept[place]
            triangle, (edges, plane) = np.uint32(run * _RUN + nth), _planes(*_triangle(flat, rows, nth, eye, sign))
            first, last = leftmost, rightmost = np.uint64(cells[4 * _RUN + nth]), np.uint64(cells[5 * _RUN + nth])
            wide = last - first > _NARROW
            for row in range(cells[6 * _RUN + nth], cells[7 * _RUN + nth] + 1):
                if wide:
                    start, end = _span(edges, across.low, across.high, down, row)
                    first = max(np.uint64(_cell(across, start)), leftmost)
                    last = min(np.uint64(_cell(across, end)), rightmost)
                    if start > end or first > last:
                        continue
                cell = np.uint64(row * across.cells)  # unsigned, so that no index is tested for counting from the end
                begin, stop = starts[cell + first], starts[cell + last + np.uint64(1)]
                for at in range(np.uint64(begin & -_LANES), np.uint64((stop + _LANES - 1) & -_LANES)):
                    u, v, so_far, hit = us[at], vs[at], nearest[at], hits[at]
                    nearness = _at(plane, u, v) if _holds(edges, u, v) else 0.0
                    # `abs` changes no value. Without it LLVM emits a masked store, which is very slow on Zen 3.
                    nearest[at] = abs(max(so_far, nearness))
                    hits[at] = triangle if nearness > so_far else hit


@_inlined
def _triangle(flat: Floats, rows: tuple[int, int, int], nth: int, eye: Vec3, sign: float) -> tuple[Vec3, Vec3, Vec3]:
    """The corners of one of a run, on a face's axes. `rows` say where the run has each of those."""
    return (
        _corner(flat, rows, nth, eye, sign),
        _corner(flat, rows, nth + _RUN, eye, sign),
        _corner(flat, rows, nth + 2 * _RUN, eye, sign),
    )


@_inlined
def _corner(flat: Floats, rows: tuple[int, int, int], nth: int, eye: Vec3, sign: float) -> Vec3:
    x, y, z = flat[np.uint64(rows[0] + nth)], flat[np.uint64(rows[1] + nth)], flat[np.uint64(rows[2] + nth)]
    return x - eye[0], y - eye[1], sign * (z - eye[2])


@_inlined
def _bounds(across: Axis, down: Axis, a: Vec3, b: Vec3, c: Vec3) -> tuple[float, float, float, float]:
    """A triangle's left, right, top and bottom on a face. Without branches, it is done for several at once."""
    to_a, to_b, to_c = 1 / a[2], 1 / b[2], 1 / c[2]
    u, v = (a[0] * to_a, b[0] * to_b, c[0] * to_c), (a[1] * to_a, b[1] * to_b, c[1] * to_c)
    # One that reaches behind the origin has no bounds, unless all of it lies to one side of the rays.
    depths = a[2], b[2], c[2]
    ahead = min(depths) > 0
    off = (max(depths) <= 0) | _beside(across, (a[0], b[0], c[0]), depths) | _beside(down, (a[1], b[1], c[1]), depths)
    left, right = min(u) - _SLACK if ahead else -2.0, max(u) + _SLACK if ahead else 2.0
    top, bottom = min(v) - _SLACK if ahead else -2.0, max(v) + _SLACK if ahead else 2.0
    return 2.0 if off else left, right, top, bottom


@_inlined
def _beside(axis: Axis, places: Vec3, depths: Vec3) -> bool:
    (a, b, c), (of_a, of_b, of_c), low, high = places, depths, axis.low, axis.high
    return (max(a - low * of_a, b - low * of_b, c - low * of_c) < 0) | (
        min(a - high * of_a, b - high * of_b, c - high * of_c) > 0
    )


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
def _on_cube(x: float, y: float, z: float) -> tuple[int, float, float, float]:
    """A direction's face, its u and v there, and its depth.

    The face is twice the number of its longest axis, plus 1 if it points down that. It is 6 for no direction at all.
    """
    along_x, along_y = abs(x) >= max(abs(y), abs(z)), abs(y) >= abs(z)
    out = x if along_x else y if along_y else z
    face, size, depth = (0 if along_x else 2 if along_y else 4) + (out < 0), abs(x) + abs(y) + abs(z), abs(out)
    u, v = (y if along_x else x) / depth, (z if along_x | along_y else y) / depth
    return face if (size > 0) & (size < math.inf) else 6, u, v, depth


@_inlined
def _axes(face: int) -> tuple[int, int, int]:
    """Across a face, down it, and out through it. The rows of the four side faces are level, as a LiDAR's rings are."""
    return (1, 2, 0) if face < 2 else (0, 2, 1) if face < 4 else (0, 1, 2)


@_inlined
def _row(table: Floats, row: int) -> Vec3:
    return table[row, 0], table[row, 1], table[row, 2]


@_inlined
def _cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@_inlined
def _scaled(vector: Vec3, factor: float) -> Vec3:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


@_inlined
def _at(line: Vec3, u: float, v: float) -> float:
    return line[0] * u + line[1] * v + line[2]
