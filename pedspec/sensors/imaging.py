"""From the light at the sensor to a finished picture: exposure, lens, tone curve and noise.

Renderers hand over light in 8 bits, as `sqrt(x / (1 + x))`. That holds highlights and shadows alike, and turns every
curve below into a table of 256 entries.
"""

from functools import cache
from statistics import NormalDist

import cv2
import numpy as np

from pedspec.arrays import Floats, Image
from pedspec.scene.lighting import Lighting

_CODES = np.arange(256) / 255
_LIGHT = _CODES**2 / np.maximum(1 - _CODES**2, 1 / 255)  # (256,) what each code stands for

_MIDDLE_GREY = 0.17
_STREET_ALBEDO = 0.17
_METER_TRUST = 0.75  # below 1, so that a dark street still gives a darker picture than a pale one
_LENS_BLUR = np.array([0.07, 0.86, 0.07])  # symmetric, so nothing moves against the labels
_SIGMA_STEPS = 16  # fixed-point steps in one grey level or one standard deviation


def base_exposure(lighting: Lighting) -> float:
    """The factor on radiance that brings a usual street near middle grey, before the picture is metered."""
    on_ground = np.mean(lighting.ambient) + 0.6 * np.mean(lighting.sun) * lighting.sun_direction[2]
    return float(_MIDDLE_GREY / (_STREET_ALBEDO * on_ground))


def develop(coded: Image, lighting: Lighting, noise: float, rng: np.random.Generator) -> Image:
    """Finish (height, width, 3) coded light that has been multiplied by `base_exposure`."""
    gain = _metered_gain(coded) * 2**lighting.exposure_ev
    softened = cv2.sepFilter2D(coded, -1, _LENS_BLUR, _LENS_BLUR)
    picture = cv2.LUT(softened, _bytes(_tone(_LIGHT * gain)))
    if noise > 0:
        sigma = noise * _noise_levels(gain, base_exposure(lighting))
        picture = _add_noise(picture, softened, sigma, rng)
    return np.asarray(picture, np.uint8)


def _metered_gain(coded: Image) -> float:
    """As a car's camera does, weigh the street more than the sky."""
    light = _LIGHT[coded[::8, ::8, 1]]
    weights = np.linspace(0.4, 1, len(light))
    average = np.exp(np.average(np.log(light + 0.02).mean(axis=1), weights=weights))
    return float(np.clip((_MIDDLE_GREY / average) ** _METER_TRUST, 0.4, 3.0))


def _tone(light: Floats) -> Floats:
    """Exposed light to sRGB grey levels, with a slight toe and a long shoulder."""
    toe = light * (light + 0.02) / (light + 0.045)
    display = 1 - np.exp(-1.25 * toe)
    return 255 * np.where(display < 0.0031308, 12.92 * display, 1.055 * display ** (1 / 2.4) - 0.055)


def _noise_levels(gain: float, exposure: float) -> Floats:
    """(256,) standard deviations in grey levels: shot and read noise, which both grow as the light fails."""
    light = _LIGHT * gain
    amplification = gain * exposure
    sigma = np.sqrt(light * 6e-5 * amplification**0.6 + 3e-7 * amplification)
    return (_tone(light + sigma) - _tone(np.maximum(light - sigma, 0))) / 2


def _add_noise(
    picture: cv2.typing.MatLike, coded: cv2.typing.MatLike, sigma: Floats, rng: np.random.Generator
) -> Image:
    # Random bytes through a table are several times quicker than drawing normals.
    uniform = rng.integers(0, 2**64, picture.size // 8 + 1, np.uint64).view(np.uint8)[: picture.size]
    normal = cv2.LUT(uniform.reshape(picture.shape), _normal_quantiles())
    scale = cv2.LUT(coded, np.rint(sigma * _SIGMA_STEPS).clip(0, 2**15 - 1).astype(np.int16))
    grain = cv2.multiply(normal, scale, scale=_SIGMA_STEPS**-2)
    return np.asarray(cv2.add(picture, grain, dtype=cv2.CV_8U), np.uint8)


@cache
def _normal_quantiles() -> np.typing.NDArray[np.int16]:
    return np.rint([_SIGMA_STEPS * NormalDist().inv_cdf((code + 0.5) / 256) for code in range(256)]).astype(np.int16)


def _bytes(levels: Floats) -> Image:
    return np.rint(levels).astype(np.uint8)
