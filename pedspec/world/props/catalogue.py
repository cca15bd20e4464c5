"""Every kind of prop, and how its detail falls with distance."""

from bisect import bisect
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from pedspec.model.street import Prop
from pedspec.world.props.clutter import CLUTTER
from pedspec.world.props.furniture import FURNITURE
from pedspec.world.props.jumble import JUMBLE
from pedspec.world.props.likenesses import Piece, peopled, posters
from pedspec.world.props.plants import conifer, tree, treeline
from pedspec.world.props.plots import plot
from pedspec.world.props.vehicles import vehicle
from pedspec.world.sketch import Shape, Sketch
from pedspec.world.tables import table

_FURNITURE = FURNITURE | CLUTTER | JUMBLE


class Kind(NamedTuple):
    build: Callable[[int, int], Shape]  # from a variant and a level of detail, of which 0 is the finest
    reach_m: tuple[float, ...]  # where each level gives way to the next


def _furniture(kind: str, variant: int, level: int) -> Shape:
    sketch = Sketch()
    _FURNITURE[kind](sketch, variant, level)
    return sketch.shape()


KINDS = {
    "tree": Kind(tree, (25, 46, 80)),
    "conifer": Kind(conifer, (25, 46, 80)),
    "treeline": Kind(treeline, ()),
    **{kind: Kind(partial(vehicle, kind), (16, 34, 60)) for kind in table("vehicles")},
    **{kind: Kind(partial(plot, kind), (32, 62)) for kind in table("props")["plots"]},
    **{kind: Kind(partial(_furniture, kind), (22, 55)) for kind in _FURNITURE},
}


def level_of_detail(kind: str, distance_m: float) -> int:
    return bisect(KINDS[kind].reach_m, distance_m)


def pieces_of(prop: Prop, level: int) -> list[Piece]:
    """Its own shape, and then each of its likenesses."""
    if not prop.likenesses:
        return [(prop.kind, prototype(prop.kind, prop.variant, level))]
    return peopled(prop, level) or [(prop.kind, prototype(prop.kind, prop.variant, level)), *posters(prop)]


@cache
def prototype(kind: str, variant: int, level: int) -> Shape:
    """Made once a process. There are a few hundred in all."""
    return KINDS[kind].build(variant, level)
