"""Every kind of prop, and how its detail falls with distance."""

from bisect import bisect
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from pedspec.backend.prepared import prepared
from pedspec.model.street import Prop
from pedspec.world.props.clutter import CLUTTER
from pedspec.world.props.furniture import FURNITURE
from pedspec.world.props.jumble import JUMBLE
from pedspec.world.props.likenesses import Piece, peopled, posters
from pedspec.world.props.plants import conifer, hedgerow, tree, treeline
from pedspec.world.props.plots import plot
from pedspec.world.props.signals import beacon, signal
from pedspec.world.props.signs import sign
from pedspec.world.props.vehicles import vehicle
from pedspec.world.props.wires import utility_pole, wires
from pedspec.world.regions import region_named
from pedspec.world.sketch import Shape, Sketch
from pedspec.world.tables import table

_FURNITURE = FURNITURE | CLUTTER | JUMBLE | {"beacon": beacon, "utility_pole": utility_pole}


class Kind(NamedTuple):
    build: Callable[..., Shape]  # from a variant, a level of detail, of which 0 is the finest, and what it `reads`
    reach_m: tuple[float, ...]  # where each level gives way to the next
    reads: tuple[str, ...] = ()  # "region" and "aspect", if its shape depends on them


def _furniture(kind: str, variant: int, level: int) -> Shape:
    sketch = Sketch()
    _FURNITURE[kind](sketch, variant, level)
    return sketch.shape()


KINDS = {
    "tree": Kind(tree, (25, 46, 80)),
    "conifer": Kind(conifer, (25, 46, 80)),
    "hedgerow": Kind(hedgerow, (18, 60)),
    "treeline": Kind(treeline, ()),
    "wires": Kind(wires, (55,)),
    "sign": Kind(sign, (22, 55), ("region",)),
    "signal": Kind(signal, (22, 55), ("region", "aspect")),
    **{kind: Kind(partial(vehicle, kind), (13, 34, 60), ("region",)) for kind in table("vehicles")},
    **{kind: Kind(partial(plot, kind), (32, 62), ("region",)) for kind in table("props")["plots"]},
    **{kind: Kind(partial(_furniture, kind), (22, 55)) for kind in _FURNITURE},
}


def level_of_detail(kind: str, distance_m: float) -> int:
    return bisect(KINDS[kind].reach_m, distance_m)


def pieces_of(prop: Prop, level: int) -> list[Piece]:
    """Its own shape, and then each of its likenesses."""
    if prop.likenesses and (glazed := peopled(prop, level)):
        return glazed
    own = (prop.kind, prototype(prop.kind, prop.variant, level, prop.region, prop.aspect))
    return [own, *posters(prop)] if prop.likenesses else [own]


def triangles_of(prop: Prop, level: int) -> int:
    """Of all its pieces. A street weighs several levels, and only the one that it takes need be in memory."""
    if prop.likenesses:
        return sum(len(shape.triangles) for _, shape in pieces_of(prop, level))
    return _triangles(prop.kind, prop.variant, level, prop.region, prop.aspect)


@cache
def _triangles(kind: str, variant: int, level: int, region: str, aspect: str) -> int:
    return len(prototype(kind, variant, level, region, aspect).triangles)


@lru_cache(maxsize=448)
def prototype(kind: str, variant: int, level: int, region: str = "eu", aspect: str = "red") -> Shape:
    """A street has a few hundred. All of a region's would take over 100 MB, so the rest wait in the cache."""
    offered = {"region": region, "aspect": aspect}
    return _built(kind, variant, level, {name: offered[name] for name in KINDS[kind].reads})


@prepared
def _built(kind: str, variant: int, level: int, read: dict[str, str]) -> Shape:
    given = (region_named(value) if name == "region" else value for name, value in read.items())
    return KINDS[kind].build(variant, level, *given)
