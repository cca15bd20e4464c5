"""The bearings that a rig covers, against a `bearing` quota. Plain Python, since `validate` asks."""

import math
from functools import lru_cache
from itertools import groupby, product

from pedspec.model.bands import BEARINGS, Band
from pedspec.model.lens import bend, profile
from pedspec.model.location import Location
from pedspec.model.spec import Camera, Rig, Shares, Vec3
from pedspec.spec.diagnostics import Problems
from pedspec.spec.shares import percent
from pedspec.words import listing

_NARROWEST_DEG = 5  # of a quarter; in less, everyone would be cut by the picture's edge
_BODY_HEIGHTS_M = (0.4, 1.0, 1.6)


def check_bearings(shares: Shares, where: Location, rig: Rig, distance_m: Band, problems: Problems) -> None:
    if not rig.cameras:
        return  # a LiDAR spins
    covered = covered_deg(rig.cameras, distance_m)
    for bearing, share in shares.items():
        middle = BEARINGS[bearing]
        inside = sum(abs(math.remainder(angle - middle, 360)) < 45 for angle in covered)
        if share and inside < _NARROWEST_DEG:
            quarter = f"{middle - 45}° to {math.remainder(middle + 45, 360):g}°"
            seen = f"the cameras cover only {inside}° of" if inside else "no camera covers"
            problems.add(
                where,
                f"bearing gives {bearing} {percent(share, 4)}, but {seen} that quarter ({quarter})",
                f"The rig's cameras cover {_spans(covered)}, where 0° is ahead and 90° is left. People stand only "
                f"where a camera labels them: add one, or write `{bearing}: 0%`.",
            )


@lru_cache(maxsize=16)
def covered_deg(cameras: tuple[Camera, ...], distance_m: Band) -> frozenset[int]:
    """The whole degrees, from -179 to 180, at which a camera would see someone in that range."""
    near_m, far_m = distance_m
    places = list(product(cameras, (far_m, (near_m + far_m) / 2, near_m), _BODY_HEIGHTS_M))

    def covers(angle_rad: float) -> bool:
        cos, sin = math.cos(angle_rad), math.sin(angle_rad)
        return any(_in_picture(camera, (cos * range_m, sin * range_m, z_m)) for camera, range_m, z_m in places)

    return frozenset(angle for angle in range(-179, 181) if covers(math.radians(angle)))


def _in_picture(camera: Camera, point_m: Vec3) -> bool:
    mount = camera.mount
    x, y, z = (place - origin for place, origin in zip(point_m, mount.position_m, strict=True))
    x, y = _turned(x, y, -mount.yaw_deg)
    z, x = _turned(z, x, -mount.pitch_deg)
    y, z = _turned(y, z, -mount.roll_deg)
    aside = math.hypot(y, z) or 1e-9
    if (angle_rad := math.atan2(aside, x)) > profile(camera.lens, camera.distortion)[0][-1]:
        return False
    radius = bend(camera.lens, camera.distortion, angle_rad if camera.lens == "fisheye" else math.tan(angle_rad))
    axes = zip((y, z), camera.focal_px, camera.center_px, camera.size_px, strict=True)
    return all(0 <= center + 0.5 - focal * radius * part / aside <= size for part, focal, center, size in axes)


def _turned(first: float, second: float, angle_deg: float) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
    return cos * first - sin * second, sin * first + cos * second


def _spans(angles_deg: frozenset[int]) -> str:
    runs = [list(run) for covered, run in groupby(range(-179, 181), angles_deg.__contains__) if covered]
    if len(runs) > 1 and {-179, 180} <= angles_deg:  # one span, through straight behind
        runs = [*runs[1:-1], runs[-1] + runs[0]]
    return listing([f"{run[0]}° to {run[-1]}°" for run in runs], "and") if runs else "none of the ground"
