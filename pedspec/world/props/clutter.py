"""Things of about a person's size that detectors take for one, and a bus shelter. Their frame is `furniture`'s.

These adverts show nobody. `likenesses` pastes people over some, and those have labels.
"""

import math
from collections.abc import Callable

import numpy as np

from pedspec.streams import stream
from pedspec.world.props.furniture import BLACK, PAINTED, SIDES, STEEL
from pedspec.world.props.plants import LEAVES, bush
from pedspec.world.sketch import Finish, Sketch
from pedspec.world.textures.cells import cell, names

POSTER = Finish("advert")
WHITE, RED = Finish("marking", 0xE0E0DC), Finish("paint", 0xC02818)
WHEEL_M = 0.34


def _poster(sketch: Sketch, index: int, half_m: float, foot: tuple[float, float], top: tuple[float, float]) -> None:
    """On both faces of a board that stands across the street. `foot` and `top` are x and z on its +x face."""
    picture = cell("adverts", names("adverts")[index])
    for way in (1, -1):
        (x0, z0), (x1, z1), y_m = (way * foot[0], foot[1]), (way * top[0], top[1]), way * half_m
        sketch.quad((x0, -y_m, z0), (x0, y_m, z0), (x1, y_m, z1), (x1, -y_m, z1), POSTER, cell=picture)


def advert(sketch: Sketch, variant: int, _level: int) -> None:
    sketch.box((-0.06, 0.06), (-0.35, 0.35), (0, 0.4), PAINTED, "xXyY")
    sketch.box((-0.08, 0.08), (-0.62, 0.62), (0.4, 2.3), PAINTED, "xXyYZz")
    _poster(sketch, variant, 0.55, (0.09, 0.48), (0.09, 2.22))


def a_board(sketch: Sketch, variant: int, _level: int) -> None:
    for way in (1, -1):
        y_m = 0.32 * way
        corners = (0.28 * way, -y_m, 0), (0.28 * way, y_m, 0), (0, y_m, 1.1), (0, -y_m, 1.1)
        sketch.quad(*corners, PAINTED)
        sketch.quad(*corners[::-1], BLACK)
    _poster(sketch, 4 + variant, 0.27, (0.24, 0.2), (0.024, 1.05))


def advert_column(sketch: Sketch, variant: int, level: int) -> None:
    sketch.lathe([(0.56, 0), (0.56, 0.45), (0.4, 0.5)], 8, PAINTED)
    turn = np.linspace(0, math.tau, 9)
    corners = (0.52 * np.stack([np.cos(turn), np.sin(turn)], axis=1)).tolist()
    for face in range(8):
        left, top, right, bottom = cell("adverts", names("adverts")[(face // 2 + variant) % 6])
        edges = (left, (left + right) / 2, right)[face % 2 :]
        (x0, y0), (x1, y1) = corners[face : face + 2]
        half = (edges[0], top, edges[1], bottom)
        sketch.quad((x0, y0, 0.45), (x1, y1, 0.45), (x1, y1, 2.4), (x0, y0, 2.4), POSTER, cell=half)
    sketch.lathe([(0.45, 2.4), (0.66, 2.45), (0.6, 2.6), (0.002, 2.95)], max(SIDES[level], 8), PAINTED)


def shelter(sketch: Sketch, variant: int, level: int) -> None:
    """Only its back wall and its bench stand on the ground, so that people can wait under its roof."""
    for x_m in (-2.1, -0.72, 0.66, 2.03):
        sketch.box((x_m, x_m + 0.07), (-0.25, -0.16), (0, 2.4), PAINTED, "xXyY")
    sketch.box((-2.1, 2.1), (-0.22, -0.2), (0.25, 2.2), Finish("car_glass", 0x8C9C9C), "yYZz")
    sketch.box((-2.25, 2.25), (-0.35, 1.45), (2.4, 2.56), PAINTED, "xXyYZz")
    sketch.box((-1.9, 0.5), (-0.16, 0.22), (0.44, 0.5), STEEL, "xXYZz")
    picture = cell("adverts", names("adverts")[variant])
    sketch.wall((1.9, 0.85), -0.19, (0.55, 2.1), POSTER, cell=picture)
    if level < 2:
        sketch.box((-1.8, 1.8), (0.5, 0.62), (2.37, 2.4), Finish("lamp", 0xE8E4D8), "xXyYz")
    sketch.wall((0.7, -0.7), 1.46, (2.38, 2.62), Finish("fascia"), cell=cell("fascias", "route"))


def bicycle(sketch: Sketch, variant: int, level: int) -> None:
    """Locked to a hoop. Far off its tubes are fewer and thicker."""
    corners, thick = (12, 8, 6)[level], (1, 1.2, 1.6)[level]
    turn = np.linspace(0, math.tau, corners + 1) - math.pi / 2
    for x_m in (-0.52, 0.52):
        ring = np.stack([np.cos(turn), 0 * turn, np.sin(turn)], axis=1)
        across = np.array([(1, 0), (0.9, 1), (0.84, 0), (0.9, -1), (1, 0)])[:, None]
        points = WHEEL_M * ring * across[..., :1] + across[..., 1:] * (0, 0.022, 0) + (x_m, 0.05, WHEEL_M)
        sketch.sheet(points[::-1], Finish("rubber", 0x1C1C1C))
    rear, crank, seat = (-0.52, 0.05, WHEEL_M), (-0.1, 0.05, 0.28), (-0.24, 0.05, 0.8)
    head, front, stem = (0.36, 0.05, 0.82), (0.52, 0.05, WHEEL_M), (0.3, 0.05, 1.02)
    bars = [(crank, (-0.28, 0.05, 0.93)), (crank, head), (front, stem), (rear, seat), (rear, crank)]
    bars.append((seat, head) if variant else ((-0.16, 0.05, 0.5), head))
    for bar in bars[: (6, 6, 3)[level]]:
        sketch.tube(bar, 0.02 * thick, 3, PAINTED)
    sketch.box((-0.42, -0.17), (-0.02, 0.12), (0.92, 0.97), BLACK, "xXyYZz")
    sketch.box((0.27, 0.3), (-0.22, 0.3), (1.01, 1.04), BLACK, "xXZz")
    if not variant:
        sketch.box((0.42, 0.7), (-0.11, 0.21), (0.74, 0.97), Finish("boards", 0x6E543C), "xXyYZz")
    if level < 2:
        hoop = [(-0.4, -0.12, 0), (-0.4, -0.12, 0.68), (-0.3, -0.12, 0.78), (0.3, -0.12, 0.78), (0.4, -0.12, 0.68)]
        sketch.tube([*hoop, (0.4, -0.12, 0)], 0.025, 3, STEEL)


def fence(sketch: Sketch, _variant: int, level: int) -> None:
    """One panel of guard rail."""
    for x_m in (-1.0, 0.95):
        sketch.box((x_m, x_m + 0.05), (-0.025, 0.025), (0, 1.1), PAINTED)
    for z_m in (0.16, 1.03):
        sketch.box((-0.95, 0.95), (-0.02, 0.02), (z_m, z_m + 0.04), PAINTED, "yYZz")
    for x_m in np.linspace(-0.95, 0.95, (13, 7, 4)[level])[1:-1].tolist():
        sketch.box((x_m - 0.01, x_m + 0.01), (-0.01, 0.01), (0.2, 1.03), PAINTED, "xXyY")


def barrier(sketch: Sketch, _variant: int, _level: int) -> None:
    """For road works."""
    for x_m in (-0.9, 0.85):
        sketch.box((x_m, x_m + 0.05), (-0.025, 0.025), (0.08, 1.05), WHITE)
        sketch.box((x_m - 0.05, x_m + 0.1), (-0.22, 0.22), (0, 0.08), BLACK)
    for z_m in (0.3, 0.78):
        for stripe in range(5):
            xs_m = (-0.85 + 0.34 * stripe, -0.51 + 0.34 * stripe)
            sketch.box(xs_m, (-0.015, 0.015), (z_m, z_m + 0.22), WHITE if stripe % 2 else RED, "yYZ")


def cone(sketch: Sketch, _variant: int, level: int) -> None:
    orange = Finish("paint", 0xE05014)
    sketch.box((-0.2, 0.2), (-0.2, 0.2), (0, 0.04), BLACK)
    for low_m, high_m, finish in ((0.04, 0.3, orange), (0.3, 0.5, WHITE), (0.5, 0.75, orange)):
        sketch.lathe([(0.16 - 0.2 * low_m, low_m), (0.16 - 0.2 * high_m, high_m)], SIDES[level], finish)


def post_box(sketch: Sketch, variant: int, level: int) -> None:
    paint = Finish("paint", (0xA81818, 0xD8B020)[variant])
    sketch.lathe([(0.22, 0), (0.22, 0.3)], SIDES[level] + 2, BLACK)
    sketch.lathe([(0.22, 0.3), (0.22, 1.12)], SIDES[level] + 2, paint)
    sketch.lathe([(0.22, 1.12), (0.22, 1.19)], SIDES[level] + 2, BLACK)
    sketch.lathe([(0.22, 1.19), (0.22, 1.32), (0.26, 1.35), (0.18, 1.46), (0.002, 1.5)], SIDES[level] + 2, paint)


def shrub(sketch: Sketch, variant: int, level: int) -> None:
    """In a tub, and as tall as a child or an adult."""
    sketch.lathe(
        [(0.2, 0), (0.27, 0.42), (0.002, 0.42)], SIDES[level], Finish("plaster", (0x8E5E48, 0x55544F)[variant])
    )
    for tier in range(2 + variant):
        bush(sketch, stream("shrub", variant, tier), (0, 0, 0.42 + 0.34 * tier), 0.32 - 0.04 * tier, level, LEAVES)


def parasol(sketch: Sketch, _variant: int, level: int) -> None:
    """Over a cafe's table and two stools."""
    canvas = Finish("canvas", tinted=True)
    sketch.lathe([(0.22, 0), (0.025, 0.06), (0.025, 2.8)], SIDES[min(level + 1, 2)], STEEL)
    sketch.lathe([(0.02, 2.8), (1.3, 2.45)], 8, canvas, 0.6)
    sketch.lathe([(1.3, 2.45), (1.3, 2.58), (0.002, 3.05)], 8, canvas)
    sketch.box((-0.35, 0.35), (-0.35, 0.35), (0.7, 0.74), Finish("boards", 0x8A8070), "xXyYZz")
    for x_m in (-0.8, 0.48):
        sketch.box((x_m, x_m + 0.32), (-0.16, 0.16), (0, 0.45), BLACK)


CLUTTER: dict[str, Callable[[Sketch, int, int], None]] = {
    build.__name__: build
    for build in (advert, a_board, advert_column, shelter, bicycle, fence, barrier, cone, post_box, shrub, parasol)
}
