"""Motorcycles, in the frame and at the size of `rides.toml`. Their paintwork is white, to be tinted."""

from functools import cache

from pedspec.people.gear_shapes import ALL_FACES, BLACK, SEAT, STEEL, TYRE, bars, disc, hull, ring, wheel
from pedspec.people.rides import RIDES
from pedspec.world.sketch import Finish, Shape, Sketch

_PAINT, _ENGINE = Finish("car_paint", tinted=True), Finish("metal", 0x505256)
_HEADLAMP, _TAIL_LAMP, _PLATE = Finish("lamp", 0xE8E4D8), Finish("lamp", 0x700808), Finish("paint", 0xDADAD2)


@cache
def motorcycle(kind: str, sides: int) -> Shape:
    ride, sketch = RIDES[kind], Sketch()
    for x, radius_m in ride.wheels:
        wheel(sketch, (x, 0, radius_m), ring(radius_m, ride.tyre), 4 * sides, TYRE)
        wheel(sketch, (x, 0, radius_m), disc(radius_m - 1.9 * ride.tyre, 0.025), 2 * sides, _ENGINE)
    (x, y, z), (head_x, head_z), (front_x, front_m) = ride.grip, ride.head, ride.wheels[1]
    bars(
        sketch,
        [(head_x, 0, head_z), (x + 0.04, y - 0.1, z - 0.025), (x - 0.01, y + 0.07, z - 0.02)],
        0.017,
        sides,
        BLACK,
    )
    bars(sketch, [(x + 0.05, y - 0.12, z - 0.03), (x + 0.08, y - 0.02, z + 0.17)], 0.007, 3, BLACK)
    for low in (y - 0.05, -y - 0.06):
        sketch.box((x + 0.07, x + 0.095), (low, low + 0.11), (z + 0.15, z + 0.22), BLACK, ALL_FACES)
    bars(sketch, [(head_x, 0.085, head_z - 0.04), (front_x, 0.085, front_m)], 0.024, sides, STEEL)
    top_m = 2 * front_m
    guard = [(-0.22, top_m - 0.07, 0.06, 0.02), (-0.08, top_m + 0.01, 0.085, 0.04), (0.16, top_m, 0.07, 0.025)]
    hull(sketch, [(front_x + ahead, *rest) for ahead, *rest in guard], 2 * sides, _PAINT)
    tail_x, tail_z = (_motorbike if kind == "motorbike" else _scooter)(sketch, sides)
    sketch.box((tail_x - 0.02, tail_x + 0.02), (-0.06, 0.06), (tail_z - 0.02, tail_z + 0.02), _TAIL_LAMP, ALL_FACES)
    sketch.box((tail_x - 0.01, tail_x + 0.02), (-0.09, 0.09), (tail_z - 0.2, tail_z - 0.03), _PLATE, ALL_FACES)
    return sketch.shape()


def _motorbike(sketch: Sketch, sides: int) -> tuple[float, float]:
    """Returns the x and z of its tail."""
    tank = [(0.17, 0.76, 0.06, 0.05), (0.32, 0.8, 0.12, 0.12), (0.54, 0.81, 0.15, 0.14), (0.7, 0.83, 0.07, 0.08)]
    tail = [(-0.74, 0.83, 0.05, 0.025), (-0.45, 0.75, 0.13, 0.06), (-0.05, 0.64, 0.12, 0.09), (0.25, 0.64, 0.1, 0.1)]
    seat = [(-0.6, 0.84, 0.07, 0.025), (-0.3, 0.81, 0.13, 0.045), (-0.12, 0.74, 0.15, 0.045), (0.22, 0.74, 0.08, 0.04)]
    engine = [(-0.04, 0.4, 0.1, 0.15), (0.15, 0.42, 0.16, 0.24), (0.5, 0.44, 0.17, 0.26), (0.64, 0.52, 0.13, 0.17)]
    cowl = [(0.74, 0.92, 0.1, 0.11), (0.84, 0.89, 0.12, 0.11), (0.92, 0.85, 0.08, 0.07)]
    for sections, finish in ((tank, _PAINT), (tail, _PAINT), (seat, SEAT), (engine, _ENGINE), (cowl, _PAINT)):
        hull(sketch, sections, 2 * sides, finish)
    hull(sketch, [(0.91, 0.85, 0.065, 0.055), (0.94, 0.85, 0.05, 0.04)], 2 * sides, _HEADLAMP)
    bars(sketch, [(0.05, 0.11, 0.38), (-0.4, 0.11, 0.31)], 0.03, sides, BLACK)
    sketch.tube([(0.16, -0.31, 0.315), (0.16, 0.31, 0.315)], 0.015, 3, BLACK)
    exhaust = [(0.45, -0.1, 0.19), (-0.08, -0.17, 0.22), (-0.2, -0.19, 0.27), (-0.62, -0.2, 0.43), (-0.63, -0.2, 0.434)]
    sketch.tube(exhaust, [0.025, 0.025, 0.055, 0.06, 0.005], sides, STEEL)
    return -0.75, 0.82


def _scooter(sketch: Sketch, sides: int) -> tuple[float, float]:
    """Returns the x and z of its tail."""
    body = [(-0.68, 0.58, 0.07, 0.06), (-0.45, 0.54, 0.2, 0.16), (-0.05, 0.49, 0.19, 0.21), (0.2, 0.48, 0.12, 0.21)]
    seat = [
        (-0.55, 0.74, 0.08, 0.035),
        (-0.35, 0.745, 0.15, 0.055),
        (-0.05, 0.715, 0.16, 0.05),
        (0.21, 0.71, 0.08, 0.04),
    ]
    shield = [(0.68, 0.6, 0.22, 0.36), (0.74, 0.63, 0.23, 0.35), (0.84, 0.7, 0.13, 0.22), (0.93, 0.62, 0.05, 0.1)]
    headset = [(0.61, 1.02, 0.12, 0.04), (0.69, 1.02, 0.15, 0.07), (0.77, 1.02, 0.07, 0.06)]
    for sections, finish in ((body, _PAINT), (seat, SEAT), (shield, _PAINT), (headset, _PAINT)):
        hull(sketch, sections, 2 * sides, finish)
    hull(sketch, [(0.76, 1.02, 0.06, 0.05), (0.79, 1.02, 0.045, 0.04)], 2 * sides, _HEADLAMP)
    sketch.box((0.05, 0.72), (-0.22, 0.22), (0.22, 0.31), BLACK, ALL_FACES)
    sketch.box((-0.38, 0.08), (0.06, 0.17), (0.17, 0.34), _ENGINE, ALL_FACES)
    return -0.69, 0.58
