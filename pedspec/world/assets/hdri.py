"""An HDRI, split into its sun and the rest of its sky."""

import io
from dataclasses import dataclass

import cv2
import numpy as np

from pedspec.backend.assets import fault
from pedspec.model.arrays import Floats
from pedspec.model.color import LUMINANCE
from pedspec.model.spec import Asset
from pedspec.world.assets.files import main_file, read_bytes

MOST_COLUMNS = 2048
_SUN_RADIUS_RAD = np.radians(6)
_SUN_CONTRAST = 12  # the sun is what is this many times brighter than the sky's mean
_LEAST_SUN = 0.03  # of the sky's light; a fainter one casts no shadow that shows


@dataclass(frozen=True, eq=False)
class Sky:
    """In the image's own units, with the middle column along +x. Colours mean what they do in `Lighting`."""

    radiance: Floats  # (rows, 2 * rows, 3) without the sun
    sun_direction: Floats
    sun: Floats  # black where the image has none
    ambient: Floats
    zenith: Floats
    horizon: Floats


def read_sky(asset: Asset) -> Sky:
    image = _pixels(asset)
    rows, columns = image.shape[:2]
    if abs(columns - 2 * rows) > 1 or rows < 8:
        message = f"it is {columns} by {rows} pixels, and a panorama is twice as wide as it is tall"
        raise fault(asset, message, "Export it as an equirectangular (latitude-longitude) image.")
    image = np.nan_to_num(image, posinf=65504).clip(0)
    rows = min(rows, MOST_COLUMNS // 2)
    radiance = np.asarray(cv2.resize(image, (2 * rows, rows), interpolation=cv2.INTER_AREA), np.float32)

    elevation = np.pi / 2 - (np.arange(rows)[:, None] + 0.5) * np.pi / rows
    azimuth = np.pi - (np.arange(2 * rows) + 0.5) * np.pi / rows
    level, up = np.cos(elevation), np.sin(elevation) + 0 * azimuth
    directions = np.dstack([level * np.cos(azimuth), level * np.sin(azimuth), up])
    steradians = level * (np.pi / rows) ** 2 * (up > 0)

    def mean(weights: Floats) -> Floats:
        return np.tensordot(weights, radiance, 2) / weights.sum()

    luminance, usual = radiance @ LUMINANCE, float(mean(steradians) @ LUMINANCE)
    if not usual > 0:
        raise fault(asset, "its sky is black", "Check that the zenith is at the top of the image.")
    brightest = directions.reshape(-1, 3)[(cv2.GaussianBlur(luminance, (0, 0), 1.5) * (up > 0)).argmax()]
    near = (directions @ brightest > np.cos(max(_SUN_RADIUS_RAD, 2 * np.pi / rows))) & (up > 0)
    excess = radiance * (near * (1 - _SUN_CONTRAST * usual / np.maximum(luminance, 1e-20)).clip(0))[..., None]
    sun = np.tensordot(steradians, excess, 2) / np.pi
    if sun @ LUMINANCE > _LEAST_SUN * usual:
        centre = np.tensordot(steradians * (excess @ LUMINANCE), directions, 2)
        brightest, radiance = centre / np.linalg.norm(centre), (radiance - excess).astype(np.float32)
    else:
        sun = np.zeros(3)
    low_sky = steradians * (up > 0.05) * (up < 0.35)
    return Sky(radiance, brightest, sun, mean(steradians * up), mean(steradians * (up > 0.7)), mean(low_sky))


def _pixels(asset: Asset) -> Floats:
    data = read_bytes(asset, main_file(asset))
    if data.startswith(b"#?"):
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
        if image is None:
            raise ValueError("the image is damaged")
        return np.asarray(image[..., ::-1], np.float32)
    if not data.startswith(b"\x76\x2f\x31\x01"):
        raise ValueError("it is neither OpenEXR nor Radiance HDR")
    import OpenEXR  # OpenCV's wheels are built without it

    with OpenEXR.File(io.BytesIO(data), separate_channels=True) as file:
        channels = file.channels()
        return np.dstack([channels[name if name in channels else "Y"].pixels for name in "RGB"]).astype(np.float32)
