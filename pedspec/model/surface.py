"""Imported triangles, and what makes them fit for rays and pixels alike: cut-outs, back faces and coarser copies."""

import io
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image as Pillow
from PIL import UnidentifiedImageError

from pedspec.model.arrays import Bools, Floats, Image, Ints
from pedspec.model.color import tint
from pedspec.model.geometry import face_normals, unit

MOST_TEXELS = 1024  # along a side
_WELD_M = 1e-5
_CUT_ROUNDS = 4
_CUT_TRIANGLES = 6000  # an outline is followed no more closely once a surface has this many
# Where a triangle's opacity is sampled, as shares of its corners.
_SAMPLES = np.array([(i + 1 / 3, j + 1 / 3, 5 - i - j + 1 / 3) for i in range(6) for j in range(6 - i)]) / 6
_QUARTERS = np.array([[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]])


@dataclass(frozen=True, eq=False)
class Surface:
    positions: Floats  # (V, 3)
    normals: Floats  # (V, 3)
    uvs: Floats  # (V, 2) from the top left
    colors: Floats  # (V, 3) linear
    weights: Floats  # (V, bones); no columns without a rig
    triangles: Ints  # (T, 3)
    picture: Image | None = None  # (height, width, 3) sRGB

    def keeping(self, triangles: Ints) -> "Surface":
        """With these triangles, and only the vertices that they use."""
        used, corners = np.unique(triangles, return_inverse=True)
        return replace(self, triangles=corners.reshape(-1, 3), **{name: getattr(self, name)[used] for name in _ARRAYS})


_ARRAYS = ("positions", "normals", "uvs", "colors", "weights")


def decode_picture(data: bytes) -> Image:
    """(height, width, 4), no larger than `MOST_TEXELS`."""
    try:
        picture: Pillow.Image = Pillow.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP", "BMP", "TGA"))
    except (Pillow.DecompressionBombError, UnidentifiedImageError):
        raise ValueError("a texture is too large, or is not PNG, JPEG, WebP, BMP or TGA") from None
    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        picture = Pillow.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    picture = picture.convert("RGBA")
    size = min(picture.width, MOST_TEXELS), min(picture.height, MOST_TEXELS)
    # Band by band, or the colours under clear texels would turn black.
    return np.dstack([np.asarray(band.resize(size, Pillow.Resampling.BOX)) for band in picture.split()])


def texels_at(picture: Image, uvs: Floats) -> Image:
    rows, columns = picture.shape[:2]
    return picture[
        np.floor(uvs[..., 1] * rows).astype(int) % rows, np.floor(uvs[..., 0] * columns).astype(int) % columns
    ]


def sampled(surface: Surface, picture: Image) -> Image:
    """(T, samples, ...) texels spread evenly over each triangle."""
    return texels_at(picture, _SAMPLES @ surface.uvs[surface.triangles])


def turn_about(axis: int, angles_rad: Floats | float) -> Floats:
    """(..., 3, 3) rotations about x, y or z."""
    along = np.eye(3)[axis]
    cross, angles = np.cross(np.eye(3), along), np.asarray(angles_rad)[..., None, None]
    return np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)


def smooth_normals(positions: Floats, triangles: Ints) -> Floats:
    normals = np.full(positions.shape, (0, 0, 1e-12))
    np.add.at(normals, triangles, face_normals(positions, triangles)[:, None])
    return unit(normals)


def joined(surfaces: Sequence[Surface]) -> Surface:
    """One surface, with the first one's picture."""
    starts = np.cumsum([0, *(len(surface.positions) for surface in surfaces)])
    triangles = np.vstack([surface.triangles + start for surface, start in zip(surfaces, starts, strict=False)])
    arrays = {name: np.vstack([getattr(surface, name) for surface in surfaces]) for name in _ARRAYS}
    return replace(surfaces[0], triangles=triangles, **arrays)


def cut_out(surface: Surface, alpha: Image, cutoff: float) -> Surface:
    """Without the parts where `alpha` is under `cutoff`, from 0 to 1. Triangles across the outline are quartered."""
    solid: list[Surface] = []
    for rounds_left in reversed(range(_CUT_ROUNDS + 1)):
        opacity = sampled(surface, alpha) / 255
        whole = opacity.min(axis=1) >= cutoff
        mixed = ~whole & (opacity.max(axis=1) >= cutoff)
        count = sum(len(done.triangles) for done in solid) + whole.sum() + 4 * mixed.sum()
        if not rounds_left or count > _CUT_TRIANGLES or not mixed.any():
            break
        solid.append(surface.keeping(surface.triangles[whole]))
        surface = _quartered(surface.keeping(surface.triangles[mixed]))
    return joined([*solid, surface.keeping(surface.triangles[opacity.mean(axis=1) >= cutoff])])


def _quartered(surface: Surface) -> Surface:
    edges = np.sort(np.stack([surface.triangles, np.roll(surface.triangles, -1, axis=1)], axis=-1).reshape(-1, 2))
    edges, numbers = np.unique(edges, axis=0, return_inverse=True)
    six = np.hstack([surface.triangles, len(surface.positions) + numbers.reshape(-1, 3)])
    arrays = {name: np.vstack([(old := getattr(surface, name)), old[edges].mean(axis=1)]) for name in _ARRAYS}
    return replace(surface, triangles=six[:, _QUARTERS].reshape(-1, 3), **arrays)


def two_sided(surface: Surface, chosen: Bools | slice = slice(None)) -> Surface:
    """With a back for each of the chosen triangles."""
    backs = replace(surface, normals=-surface.normals).keeping(surface.triangles[chosen, ::-1])
    return joined([surface, backs])


def with_backs(surfaces: Sequence[Surface]) -> list[Surface]:
    """The surfaces of one object, with a back for each triangle whose back can be seen.

    Rays meet both sides of a triangle, and a rasteriser draws only its front, so an open sheet would hide people in
    labels and not in pictures. A closed shell that faces outward, or a sheet with both sides, needs no more.
    """
    whole = joined(surfaces)
    points, welded = np.unique(np.rint(whole.positions / _WELD_M).astype(np.int64), axis=0, return_inverse=True)
    triangles = welded.ravel()[whole.triangles]
    shells = _islands(triangles, len(points))[triangles[:, 0]]
    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    edges = np.unique(np.minimum(starts, ends) * len(points) + np.maximum(starts, ends), return_inverse=True)[1]
    unpaired = np.bincount(edges, np.sign(ends - starts))[edges].reshape(-1, 3).any(axis=1)
    volumes_m3 = np.linalg.det(points[triangles] * _WELD_M) / 6
    shows_backs = (np.bincount(shells, unpaired) > 0) | (np.bincount(shells, volumes_m3) < -1e-9)
    parts = np.split(shows_backs[shells], np.cumsum([len(surface.triangles) for surface in surfaces])[:-1])
    return [two_sided(surface, part) for surface, part in zip(surfaces, parts, strict=True)]


def reduced(surface: Surface, most_triangles: int) -> Surface:
    if len(surface.triangles) <= most_triangles:
        return surface
    from pedspec.model.simplify import has_three_corners, proper, simplify  # SciPy is slow to import

    _, first, place = np.unique(np.round(surface.positions / _WELD_M), axis=0, return_index=True, return_inverse=True)
    welded = first[place.ravel()]
    whole = proper(welded[surface.triangles])
    # A triangle that is given again for its back goes when its front does.
    single = whole[np.sort(np.unique(np.sort(whole, axis=1), axis=0, return_index=True)[1])]
    counts = (int(most_triangles * len(single) / max(len(whole), 1) * 0.9**step) for step in itertools.count())
    levels = simplify(np.column_stack([surface.positions, surface.weights]).astype(float), single, counts)
    meeting = next(merged for merged in levels if len(proper(merged[whole])) <= most_triangles)[welded]
    moved = replace(surface, positions=surface.positions[meeting], weights=surface.weights[meeting])
    # The two sides of a seam in the texture stay two vertices, at one place. Each side's nearest stands for it.
    groups = meeting * len(meeting) + _islands(surface.triangles, len(meeting))
    order = np.lexsort([np.linalg.norm(moved.positions - surface.positions, axis=1), groups])
    nearest = order[np.searchsorted(groups[order], groups)]
    return moved.keeping(nearest[surface.triangles[has_three_corners(meeting[surface.triangles])]])


def _islands(triangles: Ints, vertices: int) -> Ints:
    """(vertices,) numbers, equal for vertices that edges connect."""
    from scipy import sparse  # slow to import, and most runs import no model

    starts, ends = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    edges = sparse.coo_array((np.ones(len(starts)), (starts, ends)), (vertices, vertices))
    return sparse.csgraph.connected_components(edges, directed=False)[1]


def side_by_side(surfaces: Sequence[Surface], sizes: Sequence[int], rows: int) -> tuple[Image, list[Surface]]:
    """One picture, with a tile `sizes` wide for each surface, and the surfaces mapped onto it. Tiles do not repeat."""
    tiles, moved, left = [], [], 0
    for surface, columns in zip(surfaces, sizes, strict=True):
        picture = np.full((1, 1, 3), 255, np.uint8) if surface.picture is None else surface.picture
        inner = Pillow.fromarray(picture).resize((columns - 8, rows - 8), Pillow.Resampling.BILINEAR)
        tiles.append(np.pad(np.asarray(inner), ((4, 4), (4, 4), (0, 0)), "edge"))
        uvs = (surface.uvs - np.floor(np.median(surface.uvs, axis=0))).clip(0, 1) if len(surface.uvs) else surface.uvs
        moved.append(replace(surface, uvs=(uvs * inner.size + (left + 4, 4)) / (sum(sizes), rows)))
        left += columns
    atlas = np.hstack(tiles)
    return atlas, [replace(surface, picture=atlas) for surface in moved]


def tinted(surface: Surface) -> Surface:
    """With its colour in its picture, so that only shade is left at the vertices."""
    color = surface.colors.max(axis=0).clip(1e-4, 1)
    picture = np.full((1, 1, 3), 255, np.uint8) if surface.picture is None else surface.picture
    return replace(surface, colors=surface.colors / color, picture=np.rint(tint(picture, color)).astype(np.uint8))
