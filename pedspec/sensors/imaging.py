"""From the light at the sensor to a finished picture: exposure, lens, tone curve and noise.

Renderers hand over light in 8 bits, as `sqrt(x / (1 + x))`. That holds highlights and shadows alike, and turns every
curve below into a table of 256 entries. Every filter is symmetric, so nothing moves against the labels.
"""

from functools import cache, lru_cache
from statistics import NormalDist

import cv2
import numpy as np
from cv2.typing import MatLike

from pedspec.arrays import Floats, Image, Ints
from pedspec.scene.lighting import Lighting

_CODES = np.arange(256) / 255
_LIGHT = _CODES**2 / np.maximum(1 - _CODES**2, 1 / 255)  # (256,) what each code stands for

_MIDDLE_GREY = 0.17
_WHITE = 2.0  # the exposed light at which the picture clips
_STREET_ALBEDO = 0.17
_METER_TRUST = 0.7  # below 1, so that a dark street still gives a darker picture than a pale one
_LENS_BLUR = np.array([0.125, 0.75, 0.125])
_BLUR_AFTER_RESAMPLING = np.array([0.047, 0.906, 0.047])  # the resampling has done the rest
_VIGNETTE = 0.12  # of the code, in the corners
_STEPS = 16  # fixed-point steps in one grey level or one standard deviation


def base_exposure(lighting: Lighting) -> float:
    """The factor on radiance that brings a usual street near middle grey, before the picture is metered."""
    on_ground = np.mean(lighting.ambient) + 0.6 * np.mean(lighting.sun) * lighting.sun_direction[2]
    return float(_MIDDLE_GREY / (_STREET_ALBEDO * on_ground))


def develop(coded: Image, lighting: Lighting, noise: float, rng: np.random.Generator, resampled: bool = False) -> Image:
    """Finish (height, width, 3) coded light that has been multiplied by `base_exposure`."""
    gain = _metered_gain(coded) * 2**lighting.exposure_ev
    light = _LIGHT * gain
    blur = _BLUR_AFTER_RESAMPLING if resampled else _LENS_BLUR
    at_sensor = cv2.sepFilter2D(coded, -1, blur, blur)
    at_sensor = cv2.multiply(at_sensor, _vignette(*coded.shape[:2]), scale=1 / 255)
    picture = cv2.LUT(at_sensor, np.rint(_tone(light, lighting.contrast)).astype(np.uint8))
    picture = cv2.add(picture, _glare(coded, light))
    if noise > 0:
        sigma = noise * _noise_levels(light, gain * base_exposure(lighting), lighting.contrast)
        picture = cv2.add(picture, _grain(at_sensor, sigma, rng), dtype=cv2.CV_8U)
    return np.asarray(picture, np.uint8)


def _metered_gain(coded: Image) -> float:
    """As a car's camera does, weigh the street more than the sky."""
    light = _LIGHT[coded[::8, ::8, 1]]
    weights = np.linspace(0.4, 1, len(light))
    average = np.exp(np.average(np.log(light + 0.02).mean(axis=1), weights=weights))
    return float(np.clip((_MIDDLE_GREY / average) ** _METER_TRUST, 0.4, 3.0))


def _tone(light: Floats, contrast: float) -> Floats:
    """Exposed light to sRGB grey levels, along an S that leaves middle grey where it is."""
    steep = _MIDDLE_GREY * (light / _MIDDLE_GREY) ** contrast
    display = np.minimum(steep / (steep + 1 - _MIDDLE_GREY) * (1 + 0.25 * np.minimum(light / _WHITE, 1)), 1)
    return 255 * np.where(display < 0.0031308, 12.92 * display, 1.055 * display ** (1 / 2.4) - 0.055)


@lru_cache(maxsize=8)
def _vignette(height: int, width: int) -> Image:
    rows, columns = np.ogrid[:height, :width]
    outward = ((2 * rows + 1 - height) ** 2 + (2 * columns + 1 - width) ** 2) / (height**2 + width**2)
    return np.dstack([np.rint(255 * (1 - _VIGNETTE * outward)).astype(np.uint8)] * 3)


def _glare(coded: Image, light: Floats) -> MatLike:
    """The grey levels that lamps, glints and a bright sky scatter over their neighbours."""
    height, width, _ = coded.shape
    excess = cv2.LUT(coded, np.rint(50 * (light - 1).clip(0, 5)).astype(np.uint8))
    # At a quarter of the size, by two exact halvings, which are OpenCV's fast case.
    excess = cv2.copyMakeBorder(excess, 0, -height % 4, 0, -width % 4, cv2.BORDER_REPLICATE)
    for _ in range(2):
        excess = cv2.resize(excess, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    halo = cv2.addWeighted(cv2.GaussianBlur(excess, (5, 5), 0), 0.3, cv2.GaussianBlur(excess, (0, 0), 4), 0.3, 0)
    return cv2.resize(halo, None, fx=4, fy=4)[:height, :width]


def _noise_levels(light: Floats, amplification: float, contrast: float) -> Floats:
    """(256,) standard deviations in grey levels: shot and read noise, which both grow as the light fails."""
    sigma = np.sqrt(light * 6e-5 * amplification**0.6 + 3e-7 * amplification)
    return (_tone(light + sigma, contrast) - _tone(np.maximum(light - sigma, 0), contrast)) / 2


def _grain(coded: MatLike, sigma: Floats, rng: np.random.Generator) -> MatLike:
    # Random bytes through a table are several times quicker than drawing normals.
    uniform = rng.integers(0, 2**64, coded.size // 8 + 1, np.uint64).view(np.uint8)[: coded.size]
    normal = cv2.LUT(uniform.reshape(coded.shape), _normal_quantiles())
    scale = cv2.LUT(coded, np.rint(sigma * _STEPS).clip(0, 2**15 - 1).astype(np.int16))
    return cv2.multiply(normal, scale, scale=_STEPS**-2)


@cache
def _normal_quantiles() -> Ints:
    return np.rint([_STEPS * NormalDist().inv_cdf((code + 0.5) / 256) for code in range(256)]).astype(np.int16)
