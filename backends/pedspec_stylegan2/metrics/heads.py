"""Textures on a head, from random viewpoints, and the picture that shows where their landmarks land."""

from collections.abc import Iterable

import cv2
import numpy as np

from pedspec.backend.face_layout import LANDMARKS
from pedspec.model.arrays import Floats, Image
from pedspec.model.geometry import project
from pedspec.model.identity import Identity
from pedspec_stylegan2.folder import resized
from pedspec_stylegan2.sample.portraits import PortraitRenderer, head_camera
from pedspec_stylegan2.sample.sheet import sheet

_SIZE = 299  # what Inception takes
_MOST_YAW_DEG, _MOST_PITCH_DEG = 60, 20
# Everything is shown on this one person, so that only the textures differ.
_MANNEQUIN = Identity("mannequin", 0, "adult", 30, "male", "intermediate", False)
_OVERLAY_VIEWS_DEG = ((-35, 0), (0, 0), (30, -12))
_SOMETIMES_HIDDEN = ("crown", "chin_bottom", "left_ear_canal", "right_ear_canal")
_DOT = (40, 255, 90)
_SUBPIXEL_BITS = 4


def random_view(portraits: PortraitRenderer, texture: Image, rng: np.random.Generator) -> Image:
    figure = portraits.builder.build(_MANNEQUIN, texture)
    yaw_deg, pitch_deg = rng.uniform(-1, 1, 2) * (_MOST_YAW_DEG, _MOST_PITCH_DEG)
    return portraits.picture(figure, head_camera(figure, yaw_deg, pitch_deg, _SIZE))


def landmark_sheet(portraits: PortraitRenderer, textures: Iterable[Image]) -> Image:
    """A row a texture: flat, with the layout's landmarks, then rendered, with the mesh's own."""
    rows = []
    for texture in textures:
        figure = portraits.builder.build(_MANNEQUIN, texture)
        names = [name for name in figure.landmarks if name not in _SOMETIMES_HIDDEN]
        flat = _dotted(resized(texture, _SIZE), _SIZE * np.array([LANDMARKS[name] for name in names]))
        row = [(flat, "texture: the layout's landmarks")]
        for yaw_deg, pitch_deg in _OVERLAY_VIEWS_DEG:
            camera = head_camera(figure, yaw_deg, pitch_deg, _SIZE)
            points, _ = project(camera, np.array([figure.landmarks[name] for name in names]))
            row.append((_dotted(portraits.picture(figure, camera), points), f"yaw {yaw_deg}: the mesh's landmarks"))
        rows.append(row)
    return sheet(rows)


def _dotted(picture: Image, points: Floats) -> Image:
    """(N, 2) points are measured from the picture's corner."""
    picture = picture.copy()
    for centre in np.rint((points - 0.5) * 2**_SUBPIXEL_BITS).astype(int).tolist():
        cv2.circle(picture, centre, 2 << _SUBPIXEL_BITS, _DOT, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)
    return picture
