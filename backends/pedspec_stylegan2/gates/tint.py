"""The tint gate: nearest neighbours among normal, blue and red examples.

A texture is described by two colours. One is its skin's. The other is that of the tissue in its top corners, which is
the same for everyone and so serves as a grey card: it tells a ruddy or an ashen person from a cast over the picture.
"""

from collections.abc import Collection
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from pedspec.backend.face_layout import Box, skin_color
from pedspec.backend.face_tone import lab_from_srgb, tone_of_color
from pedspec.model.arrays import Floats, Image, Ints
from pedspec.model.color import LUMA
from pedspec.streams import stream
from pedspec_stylegan2.gates.view import SIZE

CLASSES = ("normal", "blue", "red")

_CARD_BOX = Box(0.01, 0.01, 0.08, 0.08)
_CARD = np.array([124.0, 73.5, 81.0])
_EXAMPLES = 4000  # of each class
_NEIGHBOURS = 11  # odd, so that a vote has no tie
# This far from every normal example, in its skin or in all, a cast of any colour fails.
_STRANGE_SKIN, _STRANGE = 3.5, 9.0


def swatches(texture: Image) -> Floats:
    """(2, 3) sRGB: the skin and the card. Corners far from the tissue's hue tell nothing, and count as untinted."""
    rows, columns = _CARD_BOX.slices(SIZE)
    card = np.median([texture[rows, columns], texture[:, ::-1][rows, columns]], axis=(0, 1, 2))
    return np.stack([skin_color(texture), card if 1.1 * card[1] + 3 < card[0] < 2.9 * card[1] else _CARD])


def _features(colors: Floats) -> Floats:
    """(..., 6) from (..., 2, 3) swatches, scaled so that 1 is about one CIELAB step of the skin's colour."""
    skin = lab_from_srgb(colors[..., 0, :])
    # Chroma shrinks with lightness; undoing that makes a cast count the same on dark skin.
    skin[..., 1:] *= 80 / (skin[..., :1] + 20)
    red, green, blue = np.moveaxis(np.log(np.maximum(colors[..., 1, :], 1) / _CARD), -1, 0)
    card = np.stack([10 * red, 38 * (red - green), 38 * (blue - green)], axis=-1)
    return np.concatenate([skin * (0.2, 1, 0.8), card], axis=-1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class TintModel:
    features: Floats  # (N, 6)
    classes: Ints  # (N,) indices of CLASSES

    @classmethod
    def fit(cls, references: Floats, covered_tones: Collection[str]) -> "TintModel":
        """From the (N, 2, 3) swatches of clean textures. Other tones get the whole range of human skin."""
        rng = stream("tint examples")
        general = _human_swatches(rng)
        general = general[[tone_of_color(skin) not in covered_tones for skin in general[:, 0]]]
        repeats = max(_EXAMPLES - len(general), 2 * _NEIGHBOURS * min(len(references), 20))
        clean = np.concatenate([general, np.resize(references, (repeats if len(references) else 0, 2, 3))])
        normal = clean * np.exp(rng.normal(0, 0.012, (len(clean), 1, 3)) + rng.normal(0, 0.03, (len(clean), 1, 1)))
        examples = [normal, _tinted(normal, 2, rng), _tinted(normal, 0, rng)]
        return cls(
            _features(np.concatenate(examples).clip(0, 255)), np.repeat(np.arange(3, dtype=np.uint8), len(clean))
        )

    def is_tinted(self, colors: Floats) -> bool:
        offsets = self.features - _features(colors)
        squares = np.einsum("nf,nf->n", offsets, offsets)
        votes = np.count_nonzero(self.classes[np.argpartition(squares, _NEIGHBOURS)[:_NEIGHBOURS]])
        normal = self.classes == CLASSES.index("normal")
        strange_skin = (offsets[normal, :3] ** 2).sum(axis=1).min() > _STRANGE_SKIN**2
        return bool(2 * votes > _NEIGHBOURS or strange_skin or squares[normal].min() > _STRANGE**2)


def _human_swatches(rng: Generator) -> Floats:
    """Skin of every lightness, from ashen to saturated and from ruddy to olive."""
    lightness = rng.uniform(20, 88, _EXAMPLES)
    least, most = (np.interp(lightness, (20, 45, 62, 88), chroma) for chroma in ((7, 11, 13, 11), (21, 33, 33, 21)))
    hue_deg = rng.triangular(36, 50, 84, _EXAMPLES)
    chroma = rng.uniform(least, most * np.interp(hue_deg, (52, 66), (1, 1.65)))
    lab = np.stack([lightness, chroma * np.cos(np.radians(hue_deg)), chroma * np.sin(np.radians(hue_deg))], axis=-1)
    skin = 255 * cv2.cvtColor(lab[None].astype(np.float32), cv2.COLOR_Lab2RGB)[0]
    return np.stack([skin, _cards(skin.clip(1, 254), rng)], axis=1)


def _cards(skin: Floats, rng: Generator) -> Floats:
    """A card for each skin: untouched, or graded with it from a light original by a gain or a tone curve."""
    original = np.array([205, 167, 148]) * np.exp(rng.normal(0, 0.02, skin.shape) + rng.normal(0, 0.06, (len(skin), 1)))
    red, green, blue = np.log(skin / original).T
    darkening = np.maximum(-green, 0)
    # Grading follows melanin, which darkens and yellows. A change towards red or blue is a tint.
    is_graded = (red - green + 0.8 * (blue - green) < 0.03 + 0.16 * darkening) & (blue - red < 0.03 + 0.05 * darkening)
    is_graded &= red - green < 0.08 + 0.45 * darkening
    by_gain = np.where((is_graded & (rng.random(len(skin)) < 0.65))[:, None], _CARD * skin / original, _CARD)
    power = np.log(skin @ LUMA / 255) / np.log((original @ LUMA).clip(1, 240) / 255)
    by_curve = 255 * (_CARD / 255) ** power[:, None]
    by_curve += (_CARD - by_curve) * rng.uniform(-1, 0.4, (len(skin), 1)).clip(0) * (1, 0.3, 0.5)
    return np.where(((darkening > 0.2) & (rng.random(len(skin)) < 0.3))[:, None], by_curve, by_gain)


def _tinted(colors: Floats, channel: int, rng: Generator) -> Floats:
    """Raise one channel against the others, by a gain or by an offset, in the whole picture or in the skin alone."""
    count = len(colors)
    direction = np.eye(3)[channel] - rng.uniform(0, 0.6, (count, 1, 1)) + rng.normal(0, 0.12, (count, 1, 3))
    direction[..., 2 - channel] -= rng.uniform(-0.8, 0.8, (count, 1)).clip(0)  # as a wrong white balance does
    whole = rng.random((count, 1, 1)) < 0.65
    cast = direction * rng.uniform(np.where(whole, 0.13, 0.2), 0.45)
    cast = np.concatenate([cast, cast * whole], axis=1)
    return np.where(rng.random((count, 1, 1)) < 0.5, colors * np.exp(cast), colors + 130 * cast)
