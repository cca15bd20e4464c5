"""Collars, shoes and bags."""

import numpy as np

from pedspec.model.arrays import Floats
from pedspec_anny.cut.clothes import Tailor
from pedspec_anny.cut.part import bone_weights
from pedspec_anny.cut.sections import AZIMUTHS, DIRECTIONS, points_at, rows_at, smooth
from pedspec_anny.cut.sheet import Sheet
from pedspec_anny.fields import ramp

# A collar's profile, from inside the neckline over its top to its outer edge. Each point is how far out, how far up
# and how far down the top it lies, first at the back of the neck and then at the front.
_COLLARS = {
    "crew": (
        [(-0.008, 0.002, 0), (-0.003, 0.008, 0), (0.004, 0.005, 0.006), (0.001, 0.001, 0.02)],
        [(-0.008, 0.0, 0), (-0.003, 0.005, 0), (0.004, 0.003, 0.006), (0.001, 0.001, 0.02)],
    ),
    "turned": (
        [(-0.008, 0.0, 0), (-0.003, 0.03, 0), (0.005, 0.029, 0), (0.008, 0.006, 0.025), (0, 0, 0.025)],
        [(-0.006, 0.0, 0), (-0.004, 0.008, 0), (0.004, 0.006, 0), (0.009, 0.003, 0.05), (0, 0, 0.046)],
    ),
    "stand": (
        [(-0.008, 0.0, 0), (0.0, 0.04, 0), (0.008, 0.04, 0), (0.01, 0.008, 0.004), (0, 0, 0.025)],
        [(-0.008, 0.0, 0), (0.003, 0.026, 0), (0.01, 0.025, 0), (0.008, 0.006, 0.004), (0, 0, 0.025)],
    ),
    "scarf": (
        [(-0.008, 0.0, 0), (0.002, 0.045, 0), (0.024, 0.038, 0), (0.03, 0.01, 0.015), (0.018, 0, 0.045), (0, 0, 0.055)],
        [(-0.008, 0.0, 0), (0.008, 0.036, 0), (0.03, 0.028, 0), (0.032, 0.004, 0.02), (0.02, 0, 0.06), (0, 0, 0.08)],
    ),
    "hood": (
        [(-0.008, 0.0, 0), (0.012, 0.035, 0), (0.05, 0.03, 0.02), (0.05, 0.0, 0.1), (0.028, 0, 0.17), (0, 0, 0.2)],
        [
            (-0.008, 0.0, 0),
            (0.0, 0.016, 0),
            (0.012, 0.014, 0.004),
            (0.014, 0.006, 0.02),
            (0.008, 0, 0.03),
            (0, 0, 0.04),
        ],
    ),
}


def collar(tailor: Tailor, top: Sheet) -> Sheet:
    kind = tailor.outfit.collar
    back, front = np.array(_COLLARS[kind])[:, :, None]
    frontness = ramp(DIRECTIONS[:, 0], -1.05, 0.3) if kind == "hood" else ramp(DIRECTIONS[:, 0], 0.0, 1.0)
    out, up, down = np.moveaxis(back + (front - back) * frontness[:, None], -1, 0)
    # Each column walks down the top's own surface, so the collar lies on it whatever the build.
    walked = np.vstack([0 * AZIMUTHS, np.cumsum(np.linalg.norm(np.diff(top.points, axis=0), axis=2), axis=0)])
    passed = (down[:, None] - walked[:-1]) / np.diff(walked, axis=0)
    points = points_at(top.points, passed.clip(0, 1).sum(axis=1)) + np.dstack([out[..., None] * DIRECTIONS, up])
    shade = np.where(np.arange(len(points)) == 0, 0.4, 1.0)[:, None]
    detail = ((5, 24), (4, 12), (2, 8)) if kind != "crew" else ((3, 24), (2, 16))
    return Sheet(tailor.finish("collar"), points, bone_weights(out.shape, "chest"), detail, shade)


def _rounded(power: float) -> Floats:
    """(COLUMNS + 1, 2) round a square with rounded corners, which `power` 1 makes a circle."""
    return np.sign(DIRECTIONS) * np.abs(DIRECTIONS.round(6)) ** power


def shoe(tailor: Tailor) -> Sheet:
    body, style = tailor.body, tailor.outfit.shoe
    foot = body.segments("foot")[..., 0]
    heel_x, length = foot.min(), np.ptp(foot)
    rings = np.array(style.rings)
    rings = np.vstack([rings[:1], smooth(rows_at(rings, np.arange(0.5, len(rings) - 0.9, 0.5)), 1)])
    z, back, front, width = rings.T[..., None]
    along, across = _rounded(0.75).T
    x = (back + front) / 2 + along * (front - back) / 2
    # The foot is widest at the ball, and the toe curls up off the ground.
    y = across * width * np.interp(x, (0, 0.35, 0.7, 1.05), (0.8, 0.9, 1, 0.8))
    z = z + 0.045 * ramp(x, 0.72, 1.15) * (z < 0.15)
    points = (np.dstack([x, y, z])[::-1] * length + (heel_x, body.at("foot")[1], 0)).astype(np.float32)
    ball_x, ankle_z = body.at("toes")[0], body.z("foot")
    weights = bone_weights(
        x.shape,
        "foot_l",
        toes_l=ramp(points[..., 0], ball_x - 0.025, ball_x + 0.025),
        calf_l=ramp(points[..., 2], ankle_z - 0.01, ankle_z + 0.06),
    )
    finish = tailor.finish("shoe", "leather" if style.palette == "leather" else "cloth")
    return Sheet(finish, points, weights, ((7, 16), (4, 12), (2, 8)), caps=(0.005, 0.0), paired=True)


def _pouch(size: tuple[float, float, float], taper: float) -> Floats:
    """A soft box about the origin, narrower at the top by `taper`."""
    turn = np.linspace(0, np.pi, 17)
    height = np.sign(np.cos(turn)) * np.abs(np.cos(turn).round(6)) ** 0.6
    girth = np.sin(turn).round(6) ** 0.4 * (1 - taper * ramp(height, -0.4, 1.2))
    flat = girth[:, None, None] * _rounded(0.55)
    return (np.dstack([flat, np.broadcast_to(height[:, None], flat.shape[:2])]) * size / 2).astype(np.float32)


def bag(tailor: Tailor, top: Sheet) -> Sheet:
    style, side = tailor.outfit.bag, tailor.outfit.bag_side
    depth, _, height = style.size

    def top_at(z: Floats | float, column: int) -> Floats:
        return np.stack([np.interp(-z, -top.points[:, column, 2], top.points[:, column, axis]) for axis in (0, 1)], -1)

    if style.look == "backpack":
        points = _pouch(style.size, 0.3)
        points[..., 2] += tailor.shoulder_z + 0.02 - height / 2
        # It leans on the back, which is highest between the shoulder blades.
        back_x = top_at(np.minimum(points[:, 0, 2], tailor.chest_z), 0)[:, 0]
        points[..., 0] += (back_x + 0.025 - points[..., 0].max(axis=1).clip(0.3 * depth))[:, None]
        weights = tailor.trunk_weights(points * (0, 0, 1) + (-1, 0, 0.08))
    else:
        # It hangs behind the hip, where the arm does not swing through it.
        z, column = tailor.hip_z + 0.05, 24 + 19 * side
        (x, y), yaw = top_at(z, column), AZIMUTHS[column]
        turn = np.array([[np.cos(yaw), np.sin(yaw), 0], [-np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]], np.float32)
        points = (_pouch(style.size, 0.15) + np.array([0.42 * depth, 0, 0])) @ turn + (x, y, z)
        weights = bone_weights(points.shape[:2], "pelvis", hem_back=0.4)
    material = "cloth" if style.look == "backpack" else "leather"
    return Sheet(tailor.finish("bag", material), points, weights, ((9, 16), (6, 12), (5, 8)))
