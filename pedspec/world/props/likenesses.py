"""People who are part of a prop: in a vehicle, on a poster, or as mannequins. `tools/likenesses.py` made them."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np

from pedspec.backend.prepared import prepared
from pedspec.model.arrays import Array
from pedspec.model.materials import INDEX
from pedspec.model.street import Prop
from pedspec.world.props.plots import SHOWCASE_FLOOR_M, shop_with_showcase
from pedspec.world.props.sizes import POSTER_GRID
from pedspec.world.props.vehicles import seats, vehicle
from pedspec.world.regions import region_named
from pedspec.world.sketch import Finish, Shape, Sketch, linear
from pedspec.world.tables import table
from pedspec.world.textures.cells import MARGIN, Cell

Piece = tuple[str, Shape]  # with the prop's kind, or one of `LIKENESSES`

_POSTER = Finish("portrait", 0xE4E4E4)
_POSTER_ASPECT = 0.632  # its width over its height
_LIFT_M = 0.004  # of a poster off its board, and of its person off the poster
_CABIN_SHADE = 0.8
_PLASTICS = (0xE8E6E0, None, 0x2A2A2C, 0xD8BCA0, None)  # a mannequin's head and hands; None is lifelike
_BEHIND_GLASS_M = 0.03  # to the nearest part of a mannequin
_LAST_VEHICLE_LEVEL, _LAST_SHOP_LEVEL = 2, 1  # further off, glass is drawn opaque, with nobody behind it


def peopled(prop: Prop, level: int) -> list[Piece] | None:
    """The prop with clear glass and then those behind it, or None where it keeps its usual shape."""
    if prop.kind in table("vehicles") and level <= _LAST_VEHICLE_LEVEL:
        # The many passengers of a bus have less detail than its driver.
        coarser = table("vehicles")[prop.kind]["class"] == "bus"
        people = [
            ("occupant", _occupant(prop.kind, seat, who, level + (coarser and seat > 0), prop.region))
            for seat, who in prop.likenesses
        ]
        return [(prop.kind, _glazed_vehicle(prop.kind, prop.variant, level, prop.region)), *people]
    if prop.kind == "shops" and level <= _LAST_SHOP_LEVEL:
        people = [
            ("mannequin", _mannequin(prop.variant, spot, who, level, prop.region)) for spot, who in prop.likenesses
        ]
        return [(prop.kind, shop_with_showcase(prop.variant, level, prop.region)[0]), *people]
    return None


def posters(prop: Prop) -> list[Piece]:
    """What is pasted on the prop: each poster, and apart from it the rectangle that its person fills."""
    if "posters" not in table("props")["furniture"].get(prop.kind, ()):
        return []
    return [piece for spot, who in prop.likenesses for piece in _poster(prop.kind, spot, who)]


@cache
def _stored(name: str) -> Mapping[str, Array]:
    with files("pedspec.world").joinpath("data", "likenesses", f"{name}.npz").open("rb") as file:
        return dict(np.load(file))


@cache
def _figure(kind: str, who: int, level: int, plastic: int | None = None) -> Shape:
    stored = _stored(f"{kind}s")
    columns = stored[f"{who}_{level}_vertices"].T.astype(np.float32)
    positions, normals, uvs, shade, bare = np.split(columns, [3, 6, 8, 9], axis=1)
    colors, materials = shade.repeat(3, axis=1), np.full(len(columns), INDEX[kind], np.uint8)
    if kind == "occupant":
        colors *= _CABIN_SHADE
    if plastic is not None:
        colors[bare[:, 0] > 0], materials[bare[:, 0] > 0] = linear(plastic), INDEX["mannequin_plastic"]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    triangles = stored[f"{who}_{level}_triangles"].astype(np.uint32)
    return Shape(positions, normals, uvs, colors, materials, np.zeros(len(columns), bool), triangles)


@cache
@prepared
def _glazed_vehicle(kind: str, variant: int, level: int, region: str) -> Shape:
    return vehicle(kind, variant, level, region_named(region), occupied=True)


@lru_cache(maxsize=96)
def _occupant(kind: str, seat: int, who: int, level: int, region: str) -> Shape:
    shape, crown_m = _figure("occupant", who, level), seats(kind, region_named(region).keeps_left)[seat]
    positions = shape.positions + np.array(crown_m, np.float32)
    positions[:, 2] -= 0.02 * (who % 3)  # they are not all of a height
    # What is below the windows is never seen.
    shown = positions[shape.triangles, 2].max(axis=1) > min(height for _, height in table("vehicles")[kind]["belt"][1:])
    return shape._replace(positions=positions, triangles=shape.triangles[shown])


@lru_cache(maxsize=48)
def _mannequin(variant: int, spot: int, who: int, level: int, region: str) -> Shape:
    """A shop's mannequins are of one make. The first stands in the middle, and the others turn a little towards it."""
    sketch, (_, (left_m, right_m), glass_m) = Sketch(), shop_with_showcase(variant, level, region)
    aside = (0, -1, 1)[spot]
    at_m = ((left_m + right_m) / 2 + 0.28 * aside * (right_m - left_m), 0, SHOWCASE_FLOOR_M)
    sketch.add(_figure("mannequin", who, level, _PLASTICS[variant % len(_PLASTICS)]), at_m, -math.pi / 2 - 0.35 * aside)
    shape = sketch.shape()
    shape.positions[:, 1] += glass_m + _BEHIND_GLASS_M - shape.positions[:, 1].min()
    return shape


@cache
def _poster(kind: str, spot: int, who: int) -> tuple[Piece, Piece]:
    turn_deg, aside_m, *ends = table("props")["furniture"][kind]["posters"][spot]
    (foot_m, top_m), (row, column) = np.array(ends), divmod(who, POSTER_GRID[0])
    width_m = _POSTER_ASPECT * math.dist(foot_m, top_m)

    def part(box: Cell, lift_m: float) -> Shape:
        """`box` is in shares of the picture, from its top left."""
        left, top, right, bottom = box
        (x0, z0), (x1, z1) = (top_m + down * (foot_m - top_m) + (lift_m, 0) for down in (bottom, top))
        y0, y1 = aside_m + (left - 0.5) * width_m, aside_m + (right - 0.5) * width_m
        size = 1 / np.array(POSTER_GRID)
        u0, v0, u1, v1 = ((column, row) * size + MARGIN + np.reshape(box, (2, 2)) * (size - 2 * MARGIN)).ravel()
        face, turned = Sketch(), Sketch()
        face.quad((x0, y0, z0), (x0, y1, z0), (x1, y1, z1), (x1, y0, z1), _POSTER, cell=(u0, v0, u1, v1))
        turned.add(face.shape(), yaw_rad=math.radians(turn_deg))
        return turned.shape()

    return (kind, part((0, 0, 1, 1), _LIFT_M)), ("poster", part(tuple(_stored("portraits")["boxes"][who]), 2 * _LIFT_M))
