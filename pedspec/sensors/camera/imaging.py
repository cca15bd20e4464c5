"""From the light at the sensor to a finished picture: exposure, lens, tone curve, noise and compression.

Light comes in 8 bits, coded as `backend.rendering` says, which turns every curve below into a table of 256 entries.
The picture stays on its device, which is sent those tables and some small layers. Every filter is symmetric, so nothing
moves against the labels.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pedspec.backend.exposure import BLOCK_PX, Exposure, Response
from pedspec.backend.rendering import (
    LIGHT_OF_CODE,
    MIDDLE_GREY,
    base_exposure,
    light_on_ground,
)
from pedspec.model.arrays import Floats, Image
from pedspec.model.color import LUMA, srgb_from_linear
from pedspec.model.light import Lighting
from pedspec.model.spec import IMAGING_KEYS, UNCOMPRESSED, Camera
from pedspec.sensors.camera.bloom import bloom, burnt_out
from pedspec.sensors.camera.windscreen import cast_gains, veil, windscreen
from pedspec.streams import stream

_TOE = 0.33  # the least slope of the tone curve at black, so that no contrast turns a dark street into one level
_WHITE = 1.4  # about the exposed light at which the picture clips
_METER_TRUST = 0.7  # below 1, so that a dark street still gives a darker picture than a pale one
_RESAMPLING_VARIANCE = 0.156  # in square pixels: the blur that a lens's remapping has already done
_SHARPENING_PX = 1.5  # beyond the lens's own blur
_THICK_FOG_PER_M = 0.025
_VIGNETTE = 0.12  # of the code, in the corners
_NIGHT = 0.02  # the light on the ground from which a camera uses its longest exposure
_DAY = 0.3
_BLOTCH_LEVELS = np.array([(1.1, 1.1, 1.1), (1.2, -0.6, 0), (0, -0.3, 1.5)], np.float32)  # of grey, red and blue
_FAINTEST_WEIGHT = 0.004  # of a blur's kernel, which is a code


@dataclass(frozen=True)
class Settings:
    """What a camera's ranges give one picture. `Camera` says what each means."""

    exposure: float = 0.0
    bloom: float = 1.0
    blur: float = 0.5
    motion_blur: float = 0.0
    noise: float = 1.0
    jpeg_quality: float = UNCOMPRESSED
    contrast: float = 1.0
    saturation: float = 1.0
    color_cast: float = 0.0
    veil: float = 0.0
    sharpening: float = 0.0
    windscreen: float = 0.0
    shutter_ms: float = 0.0
    glass: int = 0  # picks the hue of the cast and the shape of the veil
    pane: str = ""  # the camera's name. A rig's panes have one tint, and each has its own dirt
    wipe: int = 0  # picks the drops on the glass


def draw_settings(camera: Camera, rng: np.random.Generator) -> Settings:
    """One draw for each key, range or not, so that changing one leaves the others as they were."""
    ranges = (np.broadcast_to(getattr(camera, key), 2) for key in IMAGING_KEYS)
    drawn = {key: rng.uniform(low, high) for key, (low, high) in zip(IMAGING_KEYS, ranges, strict=True)}
    return Settings(**drawn, glass=int(rng.integers(2**32)), pane=camera.name, wipe=0)


def with_shutter(lighting: Lighting, settings: Settings) -> Lighting:
    """As light grows, a camera shortens its exposure and lowers its gain."""
    return replace(lighting, shutter_s=settings.shutter_ms / 1000 * min(_NIGHT / light_on_ground(lighting), 1) ** 0.6)


def develop(
    coded: Exposure,
    lighting: Lighting,
    settings: Settings,
    rng: np.random.Generator,
    resampled: bool = False,
    metered: float | None = None,
) -> Image:
    """Finish coded light that has been multiplied by `base_exposure`.

    `metered` is the gain that the light meter chose, by default its reading of this picture.
    """
    metered = metered or metered_gain(coded, lighting)
    gain = metered * 2**settings.exposure
    light = LIGHT_OF_CODE * gain
    at_sensor = (burnt_out(coded) if lighting.lamp_level else coded).blurred(*blur_kernels(settings, resampled, rng))
    contrast = lighting.contrast * settings.contrast
    daylight, darkness = min(light_on_ground(lighting) / _DAY, 1), min(_NIGHT / light_on_ground(lighting), 1)
    stray = settings.veil * MIDDLE_GREY * 2**lighting.exposure_ev / metered
    gains = cast_gains(settings.color_cast, settings.glass, settings.windscreen * daylight)
    fog = min(lighting.weather.extinction_per_m / _THICK_FOG_PER_M, 1) * (lighting.lamp_level > 0)
    response = Response(
        _VIGNETTE,
        stray=veil(coded.thumbnail().shape, stray, stream("veil", settings.glass, settings.pane)) if stray else None,
        tones=_tone(light[:, None] * gains, contrast),
        mixing=settings.saturation * np.eye(3) + (1 - settings.saturation) * LUMA,
        bloom=bloom(coded, light, settings.bloom, fog, settings.windscreen, settings.glass),
    )
    if settings.windscreen:
        behind, pane = at_sensor.developed(response, BLOCK_PX).read(), (settings.glass, settings.pane)
        glass = windscreen(behind, settings.windscreen, lighting.weather, daylight, pane, settings.wipe)
        response = replace(response, glass=glass)
    response = replace(response, sharpening=settings.sharpening, sharpening_px=_SHARPENING_PX + settings.blur)
    if settings.noise:
        noise = settings.noise * _noise_levels(light, gain * base_exposure(lighting), contrast)
        response = replace(response, noise=noise, seed=int(rng.integers(2**32)))
    picture = at_sensor.developed(response)
    if settings.noise and lighting.lamp_level:
        picture = _denoised(picture, darkness * min(settings.noise, 1), rng)
    finished, quality = picture.read(), round(settings.jpeg_quality)
    return finished if quality == UNCOMPRESSED else _compressed(finished, quality)


def metered_gain(coded: Exposure, lighting: Lighting) -> float:
    """As a car's camera does, weigh the street more than the sky."""
    light = LIGHT_OF_CODE[coded.thumbnail()[::2, ::2, 1]] / 2**lighting.exposure_ev
    weights = np.linspace(0.4, 1, len(light))
    average = np.exp(np.average(np.log(light + 0.02).mean(axis=1), weights=weights))
    return float(np.clip((MIDDLE_GREY / average) ** _METER_TRUST, 0.4, 3.0))


def _tone(light: Floats, contrast: float) -> Floats:
    """Exposed light to sRGB grey levels, along an S that leaves middle grey where it is."""
    steep = np.maximum(MIDDLE_GREY * (light / MIDDLE_GREY) ** contrast, _TOE * light)
    bright = np.minimum(light / _WHITE, 1)
    display = np.minimum(steep / (steep + 1 - MIDDLE_GREY) * (1 + bright * (0.15 + 0.5 * bright)), 1)
    return srgb_from_linear(display)


def blur_kernels(settings: Settings, resampled: bool, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Across and down: the lens's blur and the camera's shake together."""
    variance = max(settings.blur**2 - resampled * _RESAMPLING_VARIANCE, 0)
    if variance <= 0.5:  # a sampled Gaussian this narrow is too sharp
        lens = np.array([variance / 2, 1 - variance, variance / 2])
    else:
        lens = np.asarray(cv2.getGaussianKernel(2 * math.ceil(3 * settings.blur) + 1, math.sqrt(variance))).ravel()
    # A car turns more than it pitches, so the smear is nearly level. It is centred on the labelled instant.
    angle_rad, reach = rng.normal(0, 0.35), math.ceil(settings.motion_blur / 2)
    path = (
        np.linspace(-0.5, 0.5, 8 * reach + 1)
        * settings.motion_blur
        * np.array([[np.cos(angle_rad)], [np.sin(angle_rad)]])
    )
    smears = np.maximum(1 - np.abs(path[..., None] - np.arange(-reach, reach + 1)), 0).mean(axis=1)
    across, down = (_trimmed(np.convolve(lens, smear)) for smear in smears)
    return across, down


def _trimmed(kernel: Floats) -> Floats:
    """Without the ends that would change no code."""
    cut = int(np.searchsorted(kernel.cumsum(), _FAINTEST_WEIGHT))
    kept = kernel[cut : len(kernel) - cut]
    return kept / kept.sum()


def _denoised(picture: Exposure, strength: float, rng: np.random.Generator) -> Exposure:
    """After dark a camera smears its shadows and drains their colour, and the coarse part of the noise stays."""
    width, height = picture.size_px
    blotches = rng.standard_normal((height // 6 + 1, width // 6 + 1, 3), np.float32) @ _BLOTCH_LEVELS * strength
    return picture.denoised(strength, blotches)


def _compressed(picture: Image, quality: int) -> Image:
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))


def _noise_levels(light: Floats, amplification: float, contrast: float) -> Floats:
    """(256,) standard deviations in grey levels: shot and read noise, which both grow as the light fails."""
    sigma = np.sqrt(light * 6e-5 * amplification**0.6 + 3e-7 * amplification)
    return (_tone(light + sigma, contrast) - _tone(np.maximum(light - sigma, 0), contrast)) / 2
