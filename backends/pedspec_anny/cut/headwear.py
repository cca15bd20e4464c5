"""Caps and hats, which sit on the crown, and hoods and headscarves, which wrap the head and leave the face."""

import numpy as np

from pedspec.model.arrays import Floats
from pedspec_anny.cut.clothes import Tailor
from pedspec_anny.cut.head import scalp
from pedspec_anny.cut.part import bone_weights
from pedspec_anny.cut.sections import AZIMUTHS, DIRECTIONS
from pedspec_anny.cut.sheet import Sheet
from pedspec_anny.fields import noise, ramp

_FACE_TILT_RAD = 0.26  # the middle of the face is this far below the ears' level


def headwear(tailor: Tailor) -> Sheet:
    return _wrap(tailor) if tailor.outfit.headwear.covers == "head" else _hat(tailor)


def _round_the_head(front_side_back: tuple[float, float, float]) -> Floats:
    """(COLUMNS + 1,) passing smoothly through the three values."""
    front, side, back = front_side_back
    ahead = DIRECTIONS[:, 0]
    return side + (front - back) / 2 * ahead + ((front + back) / 2 - side) * ahead**2


def _hat(tailor: Tailor) -> Sheet:
    body, style = tailor.body, tailor.outfit.headwear
    down = np.linspace(0, 1, 12)[:, None]
    elevations = 90 + (_round_the_head(style.edge) - 90) * down
    crown = scalp(body, elevations, style.ease * (1 - 0.25 * ramp(down, 0.6, 1)))
    # A hat with a brim is flat on top, and a knitted one comes to a point.
    crown[..., 2] += style.rise * body.head_size * ramp(down, 0.9, 0.4 if any(style.brim) else -0.1)
    width = 0.002 + body.head_size * np.interp(np.abs(AZIMUTHS), (0.3, 1.25, np.pi), style.brim)
    outward = np.column_stack([DIRECTIONS, np.full(len(AZIMUTHS), -style.droop)]) * width[:, None]
    rim = crown[-1] + outward
    brim = [
        crown[-1] + 0.2 * outward,
        rim,
        rim - (0, 0, 0.005),
        scalp(body, elevations[-1:], -0.002)[0] - (0, 0, 0.005),
    ]
    points = np.concatenate([crown, brim], dtype=np.float32)
    shade = np.where(np.arange(len(points)) >= len(points) - 1, 0.3, 1.0)[:, None]
    weights = bone_weights(points.shape[:2], "head")
    return Sheet(tailor.finish("headwear"), points, weights, ((9, 24), (7, 16), (6, 8)), shade)


def _wrap(tailor: Tailor) -> Sheet:
    """Cloth drawn tight over the head and the base of the neck, in rings from the face's opening to the back."""
    body, style = tailor.body, tailor.outfit.headwear
    skull = body.points[body.kit.skull]
    centre = np.array([skull[0, 0, 0], 0, body.z("ear_canal")])
    cos, sin = np.cos(_FACE_TILT_RAD), np.sin(_FACE_TILT_RAD)
    up, right, ahead = np.array([[sin, 0, cos], [0, -1, 0], [cos, 0, -sin]])
    opening = np.radians(_round_the_head(style.edge))
    back = np.linspace(0, 1, 15)[:, None]
    polar = opening + (np.pi - opening) * back
    rays = np.sin(polar)[..., None] * (DIRECTIONS @ [up, right]) + np.cos(polar)[..., None] * ahead

    # The chart's lowest rows run out onto the shoulders.
    head = skull[::2, ::2][skull[::2, ::2, 2] > body.z("chin")] - centre
    beside_face = head @ ahead < np.cos(opening.min() - 0.2) * np.linalg.norm(head, axis=1)
    covered = np.vstack([head[beside_face], body.neckline[::2] * (1, 1.1, 1) - centre, body.at("chin_bottom") - centre])
    normals = np.vstack(
        [rays[::2, :-1:2].reshape(-1, 3), np.cos(0.4) * ahead + np.sin(0.4) * (DIRECTIONS[::4] @ [up, right])]
    )
    reach = (normals @ covered.T).max(axis=1) + style.ease * body.head_size
    radii = 1 / (rays @ (normals / reach[:, None]).T).max(axis=2)
    radii += 0.12 * style.ease * noise(radii.shape, (5, 9), tailor.rng) * ramp(back, 1, 0.7)
    radii[:, -1] = radii[:, 0]
    shell = radii[..., None] * rays
    # The opening's edge turns in and ends under the skin, so nobody sees behind it.
    lining = [0.2 * shell[0] - 0.01 * ahead, 0.96 * shell[0] + 0.002 * ahead]
    points = (centre + np.concatenate([lining, shell])).astype(np.float32)
    on_chest = ramp(points[..., 2], body.z("chin_bottom") + 0.01, body.z("chin_bottom") - 0.06)
    shade = np.where(np.arange(len(points)) == 0, 0.2, 1.0)[:, None]
    weights = bone_weights(on_chest.shape, "head", chest=on_chest)
    return Sheet(tailor.finish("headwear"), points, weights, ((11, 24), (8, 16), (7, 12)), shade)
