"""The last check of a face: on the rendered head, are its features in place, its neck seamless, its attributes kept?"""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from pedspec.backend.face_layout import LANDMARKS, region_color, skin_color
from pedspec.backend.face_tone import angle_of_color, lab_from_srgb, tone_of_angle, typology_angle
from pedspec.model.arrays import Floats, Image
from pedspec.model.identity import Identity
from pedspec.people.head_view import SIZE_PX, HeadView

# Lengths are pixels of the view, each 1% of the head's height.
_MOST_OFFSET_PX = 2.0
_LIPS_BELOW_MOUTH_PX = 0.6  # the lower lip is the fuller
_SEARCH_PX = 10
_LEAST_LIPS = 0.02
_TONE_SLACK_DEG = 5.0  # the head is not measured at quite the same spots as the texture
# CIELAB distances.
_MOST_SEAM = 7.0
_MOST_BARE_JAW = 16.0  # which leaves room for stubble
_MOST_CHIN_CHANGE = 7.0
_SIDES = (("left", 1), ("right", -1))


@dataclass(frozen=True)
class HeadMeasures:
    sideways_px: float  # from the mesh's midline to the painted face's
    downward_px: float  # from the mesh's mouth to the painted lips
    lips: float  # how much redder they are than what is round them
    seam: float  # CIELAB distance from the neck to the skin above it
    jaw: float  # CIELAB distance from the neck to the sides of the jaw
    angle_deg: float  # the typology angle of the rendered skin
    chin_change: float  # CIELAB distance from the texture's chin to the rendered one


def head_faults(identity: Identity, face: Image, view: HeadView) -> tuple[str, ...]:
    """Why this head, which wears `face`, will not do for the identity: nothing if it passes."""
    found = measure_head(face, view)
    flat_deg = typology_angle(face)
    drifted = abs(found.angle_deg - flat_deg) > _TONE_SLACK_DEG
    tones = {tone_of_angle(flat_deg), tone_of_angle(found.angle_deg if drifted else flat_deg)}
    misplaced = max(abs(found.sideways_px), abs(found.downward_px)) > _MOST_OFFSET_PX or found.lips < _LEAST_LIPS
    faults = {
        "features out of place on the head": misplaced,
        "seam at the neck": found.seam > _MOST_SEAM or (found.jaw > _MOST_BARE_JAW and not identity.beard),
        "wrong skin tone on the head": tones != {identity.skin_tone},
        "beard changed on the head": found.chin_change > _MOST_CHIN_CHANGE,
    }
    return tuple(reason for reason, present in faults.items() if present)


def measure_head(face: Image, view: HeadView) -> HeadMeasures:
    at = view.landmarks
    # In logarithms, a feature has the same contrast on every skin tone.
    logs = np.log(view.picture + np.float32(8))
    downward_px, lips = _lips(logs, at["mouth"])
    jaws = [(at[f"{side}_mouth_corner"][0] + 3 * sign, at["chin"][1] - 2) for side, sign in _SIDES]
    # Hair may cover the forehead, so the cheeks tell how the skin's colour has changed on the head.
    flat = _cheeks(face, {name: np.multiply(place, len(face)) - 0.5 for name, place in LANDMARKS.items()})
    skin = skin_color(face) * _cheeks(view.picture, at) / np.maximum(flat, 1)
    jaw = np.mean([_color(view, spot, 2, 2) for spot in jaws], axis=0)
    neck = _color(view, at["chin_bottom"] + (0, 17), 12, 5)  # under any double chin
    chin = _color(view, at["chin"] - (0, 1), 6, 2)
    return HeadMeasures(
        sideways_px=_midline(logs[..., 1], at["nose_tip"][1], at["chin"][1]),
        downward_px=downward_px,
        lips=lips,
        seam=_distance(neck, skin),
        jaw=_distance(neck, jaw),
        angle_deg=angle_of_color(skin),
        chin_change=_distance(chin, region_color(face, "chin")),
    )


def _cheeks(picture: Image, at: Mapping[str, Floats]) -> Floats:
    """Their (3,) mean colour. They are found from the landmarks, which a head of any shape shares with a texture."""
    outward, down = np.meshgrid(np.linspace(-0.1, 0.95, 8), np.linspace(0.15, 0.74, 10))
    samples = []
    for side, _ in _SIDES:
        (x, y), (outer_x, _), (_, mouth_y) = at[f"{side}_eye"], at[f"{side}_eye_outer"], at["mouth"]
        places = np.dstack([x + outward * (outer_x - x), y + down * (mouth_y - y)]).astype(np.float32)
        samples.append(cv2.remap(picture, places[..., 0], places[..., 1], cv2.INTER_LINEAR))
    return np.mean(samples, axis=(0, 1, 2))


def _color(view: HeadView, centre: ArrayLike, half_width: int, half_height: int) -> Floats:
    """The (3,) median of the skin in a box; black if it holds none."""
    x, y = np.rint(centre).astype(int)
    box = np.s_[y - half_height : y + half_height + 1, x - half_width : x + half_width + 1]
    pixels = view.picture[box][view.skin[box]]
    return np.median(pixels, axis=0) if len(pixels) else np.zeros(3)


def _distance(first: Floats, second: Floats) -> float:
    return float(np.linalg.norm(np.diff(lab_from_srgb(np.array([first, second])), axis=0)))


def _lips(logs: Floats, mouth: Floats) -> tuple[float, float]:
    """How far below the mesh's mouth the reddest band lies, and how much it stands out.

    Red here is a lack of green against both red and blue, which lips have and brown or ginger beards do not.
    """
    middle, row = SIZE_PX[0] // 2, round(mouth[1])
    redness = (logs[:, middle - 6 : middle + 6] @ np.array([1, -2, 1], np.float32)).mean(axis=1, keepdims=True)
    band = (cv2.GaussianBlur(redness, (1, 0), 0, sigmaY=2) - cv2.GaussianBlur(redness, (1, 0), 0, sigmaY=6))[:, 0]
    best = row - _SEARCH_PX + int(band[row - _SEARCH_PX : row + _SEARCH_PX + 1].argmax())
    return float(best - mouth[1] - _LIPS_BELOW_MOUTH_PX), float(band[best])


def _midline(logs: Floats, top: float, bottom: float) -> float:
    """How far to the side lies the axis about which the nose and the mouth are most alike.

    It looks beyond the mouth's corners, since the lips' line is alike about any axis, and one nostril may be hidden.
    """
    detail = (cv2.GaussianBlur(logs, (0, 0), 1) - cv2.GaussianBlur(logs, (0, 0), 3))[round(top) : round(bottom) - 4]
    middle, reach = SIZE_PX[0] // 2, 17
    strips = np.lib.stride_tricks.sliding_window_view(detail, 2 * reach, axis=1)  # (rows, starts, columns)
    offsets = np.arange(-7, 8)
    strips = strips[:, middle - reach + offsets]
    likeness = (strips * strips[..., ::-1]).sum(axis=(0, 2)) / ((strips**2).sum(axis=(0, 2)) + 1e-6)
    return float(offsets[likeness.argmax()])
