"""Every kind of prop, and how its detail falls with distance."""

from functools import cache

from pedspec.scene.props.sizes import plot_width_m
from pedspec.scene.sketch import Finish, Shape, Sketch
from pedspec.scene.tables import table


def level_of_detail(kind: str, distance_m: float) -> int:
    return 0


@cache
def prototype(kind: str, variant: int, level: int) -> Shape:
    sketch, (x, y, z), back = Sketch(), (0.1, 0.1, 0.004), 0.0
    if kind in table("vehicles"):
        x, y, z = table("vehicles")[kind]["size"]
    elif kind in table("props")["plots"]:
        x, y, z, back = plot_width_m(kind, variant), 10, 8, 7
    sketch.box((-x / 2, x / 2), (back - y / 2, back + y / 2), (0, z), Finish("paint", tinted=True))
    return sketch.shape()
