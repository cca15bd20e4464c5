"""One dressed figure against a plain backdrop, through any camera backend."""

from contextlib import suppress
from importlib import import_module

import numpy as np

from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.protocols import AssetBackend, CameraBackend
from pedspec.backend.still import take_picture
from pedspec.model.arrays import Floats, Image
from pedspec.model.digest import digest
from pedspec.model.figure import Figure
from pedspec.model.geometry import vehicle_from_sensor
from pedspec.model.light import Lighting, Weather
from pedspec.model.pose import Pose
from pedspec.model.spec import Camera, Mount
from pedspec.model.world import Pedestrian, World
from pedspec.people.posing import Body, pose_figure
from pedspec.streams import stream

_GREY = (0.3, 0.3, 0.3)
_LIGHT = Lighting(
    sun_direction=(0.8, 0.36, 0.48),
    sun=(0.6, 0.6, 0.6),
    ambient=(0.7, 0.7, 0.7),
    zenith=_GREY,
    horizon=_GREY,
    aureole=(0, 0, 0),
    cloud_cover=1,
    cloud_lit=_GREY,
    cloud_shade=_GREY,
    pattern=(0, 0),
    haze_m=1e6,
    lamp_level=0,
    exposure_ev=0,
    contrast=1.2,
    lamp_color=(0, 0, 0),
    street_lamp=(0, 0, 0),
    headlight=(0, 0, 0),
    weather=Weather(),
)
_TALLEST_M = 2.1


class PortraitRenderer:
    def __init__(self, renderer: str) -> None:
        # Mesa shares its LLVM with the whole process, and triton, which torch imports when it likes, crashes on
        # meeting it. Loaded first, triton keeps to its own.
        with suppress(ImportError):
            import_module("triton")
        self._renderer: CameraBackend = registry.create_default(registry.find("camera", renderer), cache_root())
        self.builder: AssetBackend = registry.create_default(registry.find("asset", "anny"), cache_root())

    def picture(self, figure: Figure, camera: Camera, pose: Pose | None = None) -> Image:
        """Without a pose the figure is at rest, where its landmarks are."""
        level = figure.levels[0]
        body = pose_figure(figure, pose, 0) if pose else Body(level.mesh, level.reflectance / 255, figure.keypoints)
        key = digest(figure.atlas.tobytes())
        person = Pedestrian(body.mesh, figure.atlas, key, body.reflectance, body.keypoints, (0, 0, 0), 0)
        return take_picture(self._renderer, World((), (person,)), _LIGHT, camera, stream("studio"))


def head_camera(figure: Figure, yaw_deg: float, pitch_deg: float, size_px: int) -> Camera:
    """It looks at the head from this far round to the figure's left, and this far above."""
    crown, chin = np.array(figure.landmarks["crown"]), np.array(figure.landmarks["chin_bottom"])
    height_m = crown[2] - chin[2]
    return _aimed((crown + chin) / 2, yaw_deg, pitch_deg, 4 * height_m, 1.3 * height_m, (size_px, size_px))


def body_camera(yaw_deg: float, size_px: tuple[int, int]) -> Camera:
    """It frames the tallest of figures, so that heights can be compared."""
    return _aimed(np.array([0, 0, _TALLEST_M / 2 - 0.07]), yaw_deg, 3, 6, _TALLEST_M, size_px)


def _aimed(
    target: Floats, yaw_deg: float, pitch_deg: float, distance_m: float, seen_m: float, size_px: tuple[int, int]
) -> Camera:
    """`seen_m` is the height that fills the picture."""
    ahead = vehicle_from_sensor(Mount((0, 0, 0), 180 + yaw_deg, pitch_deg))[:3, 0]
    mount = Mount(tuple((target - distance_m * ahead).tolist()), 180 + yaw_deg, pitch_deg)
    (width, height), focal_px = size_px, size_px[1] * distance_m / seen_m
    return Camera("studio", mount, size_px, (focal_px, focal_px), ((width - 1) / 2, (height - 1) / 2), noise=0)
