"""How much upright, turned boxes overlap: seen from above (BEV), and in 3D.

A box is a row of seven numbers: its centre's x, y and z, its length, width and height, and its yaw. Functions of two
arrays pair their rows as numpy broadcasts, so (N, 7) with (N, 7) gives (N,).
"""

from collections.abc import Iterable

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.labels import Box3D

# Corners, clockwise, in half lengths and half widths. The first comes again to close the outline.
_ALONG = np.array([1.0, 1, -1, -1, 1])[:, None]
_ACROSS = np.array([1.0, -1, -1, 1, 1])[:, None]


def box_rows(boxes: Iterable[Box3D]) -> Floats:
    """(N, 7)"""
    return np.array([(*box.center_m, *box.size_m, box.yaw_rad) for box in boxes], np.float64).reshape(-1, 7)


def bev_intersection(a: Floats, b: Floats) -> Floats:
    """The area that the footprints share."""
    reach = (np.hypot(a[..., 3], a[..., 4]) + np.hypot(b[..., 3], b[..., 4])) / 2
    near = np.asarray((a[..., 0] - b[..., 0]) ** 2 + (a[..., 1] - b[..., 1]) ** 2 < reach**2)
    area = np.zeros(near.shape)
    if near.any():
        area[near] = _shared_area(*(np.broadcast_to(x, (*near.shape, 7))[near].T.astype(np.float64) for x in (a, b)))
    return area


def intersection_3d(a: Floats, b: Floats) -> Floats:
    """The volume that the boxes share."""
    top = np.minimum(a[..., 2] + a[..., 5] / 2, b[..., 2] + b[..., 5] / 2)
    bottom = np.maximum(a[..., 2] - a[..., 5] / 2, b[..., 2] - b[..., 5] / 2)
    return bev_intersection(a, b) * np.maximum(top - bottom, 0)


def bev_iou(a: Floats, b: Floats) -> Floats:
    return _over_union(bev_intersection(a, b), a[..., 3] * a[..., 4] + b[..., 3] * b[..., 4])


def iou_3d(a: Floats, b: Floats) -> Floats:
    return _over_union(intersection_3d(a, b), a[..., 3:6].prod(axis=-1) + b[..., 3:6].prod(axis=-1))


def bev_iou_matrix(a: Floats, b: Floats) -> Floats:
    """(N, 7) and (M, 7) to (N, M)."""
    return bev_iou(a[:, None], b)


def _over_union(shared: Floats, both: Floats) -> Floats:
    union = both - shared
    return np.minimum(np.divide(shared, union, out=np.zeros(np.shape(shared)), where=union > 0), 1)


def _shared_area(a: Floats, b: Floats) -> Floats:
    """(7, N) twice, to (N,).

    In a's own axes, pressing b's outline into a's rectangle leaves the outline of what they share, and its area is the
    integral of y dx. No crossing points are sought, so edges that touch or coincide are not special cases.
    """
    cos, sin = np.cos(a[6]), np.sin(a[6])
    east, north = b[:2] - a[:2]
    along, across = _ALONG * b[3] / 2, _ACROSS * b[4] / 2
    turn_cos, turn_sin = np.cos(b[6] - a[6]), np.sin(b[6] - a[6])
    x = east * cos + north * sin + along * turn_cos - across * turn_sin  # (5, N)
    y = north * cos - east * sin + along * turn_sin + across * turn_cos

    pressed_x = np.clip(x, -a[3] / 2, a[3] / 2)
    run, rise = np.diff(x, axis=0), np.diff(y, axis=0)
    run[run == 0] = 1  # such an edge adds nothing, whatever its heights
    enters, leaves = (y[:-1] + rise * np.clip((end - x[:-1]) / run, 0, 1) for end in (pressed_x[:-1], pressed_x[1:]))
    heights = _mean_clipped(np.minimum(enters, leaves), np.maximum(enters, leaves), a[4] / 2)
    area = (np.diff(pressed_x, axis=0) * heights).sum(axis=0)
    # Apart, the edges cancel only to within rounding.
    return np.where((area > 1e-12 * a[3] * a[4]) & (a[3:5] > 0).all(axis=0) & (b[3:5] > 0).all(axis=0), area, 0)


def _mean_clipped(low: Floats, high: Floats, limit: Floats) -> Floats:
    """The mean of clip(y, -limit, limit) as y runs from low to high."""
    first, last = np.clip(low, -limit, limit), np.clip(high, -limit, limit)
    below = np.minimum(high, -limit) - np.minimum(low, -limit)
    above = np.maximum(high, limit) - np.maximum(low, limit)
    within = last - first
    span = below + within + above
    return np.divide(within * (first + last) / 2 + (above - below) * limit, span, out=first, where=span > 0)
