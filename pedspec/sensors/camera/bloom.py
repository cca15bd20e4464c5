"""The light that a lens, and the glass and fog in front of it, scatter around whatever is bright."""

import cv2
import numpy as np
from cv2.typing import MatLike

from pedspec.backend.exposure import BURNT, Exposure
from pedspec.model.arrays import Floats, Image
from pedspec.streams import stream

_SHARES = np.array([0.07, 0.04, 0.028, 0.022, 0.02])  # of the excess, over about 4, 8, 16, 32 and 64 pixels
_SHARES_IN_FOG = np.array([0.06, 0.1, 0.07, 0.03, 0.0])  # more, in thick fog
_GHOST = np.array([0.0002, 0.0007, 0.0005], np.float32)  # the lens's coatings mirror lamps through its centre
# By the root of the scattered light. It stops short of white, so that a person beside a headlight still shows.
_VEIL_LEVELS = 185 * (1 - np.exp(-(np.linspace(0, 2, 256) ** 1.4) * 1.8))
_STREAK_REACH, _MOST_STREAKS, _LEAST_FOR_A_STREAK = 48, 24, 25.0  # in texels of 4 pixels; lamps; their excess light
_BRIGHTER = np.interp(np.arange(256), [BURNT, 253], [1, 5])  # the top codes stand for brighter lamps


def burnt_out(coded: Exposure) -> Exposure:
    lamps = (coded.thumbnail()[..., 3] > BURNT).astype(np.uint8)
    return coded.burnt_out(np.asarray(cv2.dilate(lamps, np.ones((3, 3)))) > 0) if lamps.any() else coded


def bloom(coded: Exposure, light: Floats, strength: float, fog: float, smeared: float, glass: int) -> Image | None:
    """The halos' colours, at a thumbnail's size, unless there are none.

    `light` is what each code stands for once exposed. `fog`, and how `smeared` the glass is, run from 0 to 1.
    """
    if not (strength or fog) or not (excess := coded.block_means((light - 1).clip(0) * _BRIGHTER)).any():
        return None
    rows, columns, _ = excess.shape
    # Exact halvings are OpenCV's fast case, and move nothing.
    octaves = [cv2.copyMakeBorder(excess, 0, -rows % 16, 0, -columns % 16, cv2.BORDER_REPLICATE)]
    while len(octaves) < len(_SHARES):
        octaves.append(_halved(octaves[-1]))
    shares = strength * _SHARES + fog * _SHARES_IN_FOG
    halo = np.zeros_like(octaves[-1])
    for octave, share in zip(octaves[::-1], shares[::-1], strict=True):
        halo = cv2.GaussianBlur(cv2.scaleAdd(octave, share, cv2.resize(halo, octave.shape[1::-1])), (5, 5), 0)
    halo = halo[:rows, :columns]
    if strength and excess.max() > _LEAST_FOR_A_STREAK:
        _add_flare(halo, excess * strength, smeared, glass)
    return np.asarray(cv2.LUT(cv2.convertScaleAbs(cv2.sqrt(halo), alpha=127.5), _VEIL_LEVELS.astype(np.uint8)))


def _add_flare(halo: MatLike, excess: MatLike, smeared: float, glass: int) -> None:
    """The ghosts and the streaks of the brightest lamps."""
    lamps = cv2.GaussianBlur(excess, (5, 5), 0)
    halo += lamps[::-1, ::-1] * _GHOST
    brightness = cv2.transform(lamps, np.ones((1, 3), np.float32))
    peaks = np.argwhere((brightness >= cv2.dilate(brightness, np.ones((7, 7)))) & (brightness > _LEAST_FOR_A_STREAK))
    star, reach = _star(smeared, glass), _STREAK_REACH
    for row, column in peaks[np.argsort(-brightness[tuple(peaks.T)], kind="stable")[:_MOST_STREAKS]].tolist():
        top, left = max(row - reach, 0), max(column - reach, 0)
        patch = halo[top : row + reach + 1, left : column + reach + 1]
        rays = star[top - row + reach :, left - column + reach :][: patch.shape[0], : patch.shape[1]]
        patch += cv2.merge([rays * level for level in lamps[row, column].tolist()])


def _star(smeared: float, glass: int) -> Floats:
    """The share of a lamp's light in each texel around it: a lens's short spikes, and a wiper's long, upright one."""
    rng = stream("star", glass)
    spikes = int(rng.integers(2, 4))
    turns_rad = np.append(rng.uniform(0, np.pi) + np.arange(spikes) * np.pi / spikes, np.pi / 2 + rng.normal(0, 0.4))
    levels = np.append(rng.uniform(0, 0.012) * rng.uniform(0.5, 1, spikes), 0.012 * smeared * rng.random())
    lengths = np.append(np.full(spikes, rng.uniform(2, 4.5)), rng.uniform(5, 11))
    down, across = np.ogrid[-_STREAK_REACH : _STREAK_REACH + 1, -_STREAK_REACH : _STREAK_REACH + 1]
    star = np.zeros((len(down), len(down)))
    for turn_rad, level, length in zip(turns_rad, levels, lengths, strict=True):
        along, aside = (
            np.abs(across * np.cos(each) + down * np.sin(each)) for each in (turn_rad, turn_rad + np.pi / 2)
        )
        star += level * np.exp(-along / length - (aside / (0.6 + 0.035 * along)) ** 2)
    return (star * (1 - np.hypot(down, across) / _STREAK_REACH).clip(0)).astype(np.float32)


def _halved(pixels: MatLike) -> MatLike:
    return cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
