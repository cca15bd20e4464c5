"""A figure's head alone, seen from the front in its own colours.

It is rasterised here, with numpy, so that what is decided from it depends on no camera backend and no GPU.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from pedspec.model.arrays import Bools, Floats, Image, Ints
from pedspec.model.figure import Figure
from pedspec.model.materials import INDEX

HEAD_PX = 100  # from the crown to the bottom of the chin, so a pixel is 1% of the head's height
SIZE_PX = (80, 104)  # width, height: from the forehead to the base of the neck
_ABOVE_CHIN_PX = 80


@dataclass(frozen=True, eq=False)
class HeadView:
    picture: Image  # unlit; black where there is no head
    skin: Bools  # (height, width)
    landmarks: dict[str, Floats]  # the mesh's own, as (x, y); the top left pixel's centre is (0, 0)


def view_head(figure: Figure) -> HeadView:
    """An orthographic view of the skin and the eyes. Hair and collars are left out, as they would hide faults."""
    level, chin_z = figure.levels[0], figure.landmarks["chin_bottom"][2]
    px_per_m = HEAD_PX / (figure.landmarks["crown"][2] - chin_z)
    origin = np.array([(SIZE_PX[0] - 1) / 2, _ABOVE_CHIN_PX + chin_z * px_per_m])

    def projected(points: Floats) -> Floats:
        return origin + points[..., 1:] * (px_per_m, -px_per_m)

    shown = np.isin(level.materials, (INDEX["skin"], INDEX["eye"]))
    triangles = level.triangles[shown[level.triangles[:, 0]]]
    pixels, corners, shares = _rasterise(projected(level.positions), level.positions[:, 0], triangles)
    uvs = np.full((*SIZE_PX[::-1], 2), -1, np.float32)
    uvs.reshape(-1, 2)[pixels] = np.einsum("pc,pci->pi", shares, level.uvs[corners] / 65535)
    skin = np.zeros(SIZE_PX[::-1], bool)
    skin.ravel()[pixels] = level.materials[corners[:, 0]] == INDEX["skin"]
    x, y = (uvs[..., axis] * figure.atlas.shape[1 - axis] - 0.5 for axis in (0, 1))
    picture = np.asarray(cv2.remap(figure.atlas, x, y, cv2.INTER_LINEAR), np.uint8)
    return HeadView(picture, skin, {name: projected(np.array(point)) for name, point in figure.landmarks.items()})


def _rasterise(points: Floats, nearness: Floats, triangles: Ints) -> tuple[Ints, Ints, Floats]:
    """For (V, 2) points: the (P,) covered pixels, the (P, 3) vertices seen in each, and their (P, 3) shares."""
    x, y = points[:, 0][triangles.T], points[:, 1][triangles.T]  # (3, T)
    area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])
    left, top = np.ceil(x.min(0)).clip(0).astype(int), np.ceil(y.min(0)).clip(0).astype(int)
    width = (np.floor(x.max(0)).clip(max=SIZE_PX[0] - 1).astype(int) - left + 1).clip(0)
    height = (np.floor(y.max(0)).clip(max=SIZE_PX[1] - 1).astype(int) - top + 1).clip(0)
    # With y downward, a triangle that faces the viewer has a negative area.
    counts = width * height * (area < 0)

    # Every pixel of every triangle's box, at once.
    owner = np.repeat(np.arange(len(triangles)), counts)
    down, across = np.divmod(np.arange(len(owner)) - (counts.cumsum() - counts)[owner], width[owner])
    column, row = left[owner] + across, top[owner] + down
    dx, dy = x.take(owner, axis=1) - column, y.take(owner, axis=1) - row
    shares = np.stack([dx[a] * dy[b] - dx[b] * dy[a] for a, b in ((1, 2), (2, 0), (0, 1))]) / area[owner]
    inside = np.flatnonzero(shares.min(0) >= 0)
    pixels, corners, shares = (row * SIZE_PX[0] + column)[inside], triangles[owner[inside]], shares.T[inside]

    near = np.einsum("pc,pc->p", shares, nearness[corners])
    nearest = np.full(SIZE_PX[0] * SIZE_PX[1], -np.inf)
    np.maximum.at(nearest, pixels, near)
    seen = near == nearest[pixels]
    return pixels[seen], corners[seen], shares[seen]
