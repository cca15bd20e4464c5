"""What is left, parked or put up on a pavement, in many designs each. Their frame is `furniture`'s.

Most are as tall and as dark as a person, so that a detector has to learn more than an upright blob.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from pedspec.model.spec import Vec3
from pedspec.model.street import Span
from pedspec.streams import stream
from pedspec.world.props.furniture import BLACK, PAINTED, SIDES, STEEL
from pedspec.world.props.plants import BARK
from pedspec.world.sampler import Sampler
from pedspec.world.sketch import Finish, Sketch, sheet_normals
from pedspec.world.textures.cells import cutting

_TYRE = Finish("rubber", 0x1C1C1C)


def _any_finish(sampler: Sampler) -> Finish:
    material = sampler.weighted({"paint": 4, "car_paint": 1, "metal": 1, "boards": 1, "graffiti": 2, "posters": 2})
    return Finish(material, 0x8C8C8C if material == "posters" else sampler.color("oddment"))


def _block(sketch: Sketch, sampler: Sampler, xs_m: Span, ys_m: Span, zs_m: Span, finish: Finish) -> None:
    """A box that shows its own part of a repeating texture."""
    part, shift_m = Sketch(), sampler.between(0, 6)
    moved = [(low + shift_m, high + shift_m) for low, high in (xs_m, ys_m, zs_m)]
    part.box(moved[0], moved[1], moved[2], finish, "xXyYZz" if zs_m[0] > 0 else "xXyYZ", 0.7)
    sketch.add(part.shape(), (-shift_m, -shift_m, -shift_m))


def _lump(sketch: Sketch, sampler: Sampler, foot_m: Vec3, size_m: Vec3, finish: Finish, level: int) -> None:
    """Something soft and creased, no larger than `size_m`."""
    rng, sides = stream(sampler.whole(0, 1 << 30)), (7, 5, 4)[level]
    girth, height = np.array([(0.7, 0), (1, 0.3), (0.8, 0.7), (0.3, 0.9), (0.01, 1)]).T[..., None]
    turn = np.linspace(0, math.tau, sides + 1)
    creases, shades = rng.uniform((0.7, 0.5), (1, 1.3), (5, 7, 2))[:, [*range(sides), 0]].transpose(2, 0, 1)
    around = girth * creases / 2
    points = np.stack([around * np.cos(turn), around * np.sin(turn), height + 0 * turn], axis=-1) * size_m + foot_m
    sketch.sheet(points, finish, shades, sheet_normals(points, closed=True))


def refuse(sketch: Sketch, sampler: Sampler, level: int) -> None:
    for tier in range(sampler.whole(1, 3)):
        for _ in range(3 - tier):
            finish = Finish("dark_car_paint", sampler.color("sack"))
            foot_m = (sampler.between(-0.45, 0.45) / (1 + tier), sampler.between(-0.1, 0.1), 0.38 * tier)
            _lump(sketch, sampler, foot_m, (0.7, 0.66, sampler.between(0.5, 0.85)), finish, level)


def crates(sketch: Sketch, sampler: Sampler, _level: int) -> None:
    z_m, top_m, finish = 0.0, sampler.between(0.7, 1.7), _any_finish(sampler)
    while z_m < top_m:
        height_m, half_m, x_m = sampler.between(0.2, 0.6), sampler.between(0.16, 0.3), sampler.between(-0.07, 0.07)
        finish = _any_finish(sampler) if sampler.chance(0.6) else finish
        _block(sketch, sampler, (x_m - half_m, x_m + half_m), (-half_m, half_m), (z_m, z_m + height_m), finish)
        z_m += height_m


def machine(sketch: Sketch, sampler: Sampler, _level: int) -> None:
    """For tickets, newspapers, parcels or charging, on legs or on a plinth."""
    half_m, legs_m, top_m = sampler.between(0.14, 0.34), sampler.between(0.1, 0.9), sampler.between(1.1, 2)
    inner_m = sampler.between(0.03, half_m - 0.05)
    for xs_m in sampler.pick((((-half_m, -inner_m), (inner_m, half_m)), ((-inner_m, inner_m),))):
        sketch.box(xs_m, (-0.1, 0.1), (0, legs_m), BLACK, "xXyY")
    waist_m = sampler.between(legs_m + 0.1, top_m - 0.1)
    for zs_m in ((legs_m, waist_m), (waist_m, top_m)):
        _block(sketch, sampler, (-half_m, half_m), (-0.22, 0.22), zs_m, _any_finish(sampler))


def pole(sketch: Sketch, sampler: Sampler, level: int) -> None:
    """Hung with boxes, plates and notices."""
    radius_m, top_m = sampler.between(0.04, 0.14), sampler.between(2.4, 7)
    finish = sampler.pick((PAINTED, STEEL, BARK, Finish("graffiti", sampler.color("oddment"))))
    sketch.tube([(0, 0, 0), (0, 0, top_m)], radius_m, SIDES[level], finish)
    if sampler.chance(0.5):
        foot_m = sampler.between(0.4, 1.2)
        sketch.lathe([(0.22, 0), (0.16, foot_m), (radius_m, foot_m + 0.1)], SIDES[level], _any_finish(sampler))
    for _ in range(sampler.whole(1, 4)):
        z_m, half_m = sampler.between(0.7, min(top_m, 3.2)), sampler.between(0.08, 0.22)
        zs_m = (z_m, z_m + sampler.between(0.2, 0.7))
        _block(
            sketch, sampler, (-radius_m - sampler.between(0.01, 0.08), 0), (-half_m, half_m), zs_m, _any_finish(sampler)
        )


def banner(sketch: Sketch, sampler: Sampler, level: int) -> None:
    low_m, top_m, out_m = sampler.between(0.3, 1), sampler.between(1.7, 3), sampler.between(0.1, 0.3)
    sketch.lathe([(0.14, 0), (0.02, 0.08), (0.015, top_m)], SIDES[max(level, 1)], BLACK)
    near, far = (0, 0, low_m), (0, out_m, low_m + 0.2)
    corners = (near, far, (0, out_m, top_m - 0.25), (0, 0, top_m))
    picture, finish = cutting(sampler, "posters", out_m, top_m - low_m), Finish("posters", 0x989898)
    sketch.quad(*corners, finish, cell=picture)
    sketch.quad(*corners[::-1], finish, cell=picture)


def motorbike(sketch: Sketch, sampler: Sampler, level: int) -> None:
    for x_m in (-0.62, 0.62):
        hub = [(x_m, y_m, 0.27) for y_m in (-0.061, -0.06, 0.06, 0.061)]
        sketch.tube(hub, [0.01, 0.27, 0.27, 0.01], (10, 8, 4)[level], _TYRE)
    if sampler.chance(0.25):  # under a cover
        cover = Finish("canvas", sampler.color("sack"))
        _lump(sketch, sampler, (-0.25, 0, 0.2), (1.35, 0.62, 0.9), cover, level)
        _lump(sketch, sampler, (0.45, 0, 0.2), (0.9, 0.7, 1.2), cover, level)
        return
    paint = Finish("car_paint", sampler.color("car"))
    _lump(sketch, sampler, (-0.35, 0, 0.3), (1.1, 0.45, 0.5), paint, level)
    _lump(sketch, sampler, (0.45, 0, 0.28), (0.55, 0.5, sampler.between(0.7, 1.1)), paint, level)
    sketch.box((-0.75, 0.05), (-0.14, 0.14), (0.72, 0.83), BLACK)
    sketch.box((-0.3, 0.4), (-0.17, 0.17), (0.2, 0.34), STEEL, "xXyYZz")
    sketch.box((0.36, 0.4), (-0.33, 0.33), (1.0, 1.04), BLACK, "xXyYZz")
    if sampler.chance(0.5):
        _block(sketch, sampler, (-0.92, -0.55), (-0.2, 0.2), (0.86, sampler.between(1.1, 1.3)), _any_finish(sampler))


def hoarding(sketch: Sketch, sampler: Sampler, _level: int) -> None:
    finish = sampler.pick((Finish("posters", 0x848484), Finish("graffiti", sampler.color("oddment"))))
    _block(sketch, sampler, (-1.5, 1.5), (-0.05, 0.05), (0, sampler.between(1.8, 2.6)), finish)


def scaffold(sketch: Sketch, sampler: Sampler, level: int) -> None:
    """One bay, whose deck is clear of heads."""
    finish = sampler.pick((STEEL, PAINTED, BLACK))
    bar = partial(sketch.tube, radii=(0.03, 0.035, 0.05)[level], sides=3, finish=finish)
    for y_m in (-0.4, 0.4):
        for x_m in (-1.15, 1.15):
            bar([(x_m, y_m, 0), (x_m, y_m, 4.6)])
        bar([(-1.15, y_m, 0.3), (1.15, y_m, 2.4)] if y_m > 0 else [(-1.15, y_m, 2.4), (1.15, y_m, 0.3)])
        bar([(-1.15, y_m, 1.1), (1.15, y_m, 1.1)])
    _block(sketch, sampler, (-1.2, 1.2), (-0.45, 0.45), (2.6, 2.6 + sampler.between(0.1, 1.1)), _any_finish(sampler))


def stall(sketch: Sketch, sampler: Sampler, level: int) -> None:
    counter_m = sampler.between(0.7, 1.1)
    _block(sketch, sampler, (-0.85, 0.85), (-0.4, 0.4), (0, counter_m), _any_finish(sampler))
    for x_m in (-0.62, -0.2, 0.2, 0.62):
        goods = Finish("wares", 0x787878)
        zs_m = (counter_m, counter_m + sampler.between(0.1, 0.9))
        _block(sketch, sampler, (x_m - 0.2, x_m + 0.2), (-0.38, sampler.between(-0.2, 0.35)), zs_m, goods)
    for x_m in (-0.86, 0.86):
        sketch.tube([(x_m, 0, 0), (x_m, 0, 2.3)], 0.025, SIDES[max(level, 1)], STEEL)
    sketch.box((-0.9, 0.9), (-0.45, 0.45), (2.2, 2.45), Finish("canvas", sampler.color("awning")), "xXyYZz")


def bare_tree(sketch: Sketch, sampler: Sampler, level: int) -> None:
    """It forks above the heads of those who pass."""
    rng, bark = stream(sampler.whole(0, 1 << 30)), Finish("bark", sampler.pick((0x5A5044, 0x38322C, 0x8A8270)))

    def grow(start: Vec3, way: Vec3, radius_m: float, depth: int) -> None:
        end = np.add(start, way)
        forks = np.array([0, 0, 0.85]) + 0.3 * np.array(way) * (1, 1, 0) + rng.normal(0, (0.3, 0.3, 0.2), (3, 3))
        if depth <= 3 - level:
            sketch.tube(np.array([start, end]), [radius_m, 0.75 * radius_m], 3 if depth else SIDES[level], bark)
        for fork in forks[: 2 + depth % 2].tolist() if depth < 3 else ():
            grow(tuple(end), fork, 0.55 * radius_m, depth + 1)

    grow((0, 0, 0), (sampler.between(-0.06, 0.06), 0, sampler.between(2.2, 2.9)), sampler.between(0.07, 0.19), 0)


def _designed(build: Callable[[Sketch, Sampler, int], None], sketch: Sketch, variant: int, level: int) -> None:
    build(sketch, Sampler(stream(build.__name__, variant)), level)


JUMBLE: dict[str, Callable[[Sketch, int, int], None]] = {
    build.__name__: partial(_designed, build)
    for build in (refuse, crates, machine, pole, banner, motorbike, hoarding, scaffold, stall, bare_tree)
}
