"""People cut from their pictures at one size, and features of them that need no trained network."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pedspec.evaluation.gap.separability import FEWEST_ROWS
from pedspec.model.arrays import Floats, Image
from pedspec.model.labels import Box2D
from pedspec.streams import stream

SMALLEST_PX = 24
_WIDTH, _HEIGHT = 32, 64
_MARGIN = 1.25
_BODY = slice(16, 48), slice(12, 20)  # from the shoulders to the knees
_SIDES = slice(8, 56), np.r_[0:5, 27:32]
_DIRECTIONS = 6
_BANDS_AN_OCTAVE = 3


@dataclass(frozen=True, eq=False)
class Crop:
    group: str
    height_px: float  # of the box, in its picture
    pixels: Image  # (64, 32, 3)


def cut(image: Image, box: Box2D, group: str) -> Crop | None:
    """None for someone too small to show anything, or so near the edge that their crop would hold little else."""
    left, top, right, bottom = box
    middle, half = np.array([top + bottom, left + right]) / 2, (bottom - top) * _MARGIN / np.array([2, 4])
    low, high = np.rint([middle - half, middle + half]).astype(int)
    start, stop = np.maximum(low, 0), np.minimum(high, image.shape[:2])
    if bottom - top < SMALLEST_PX or (stop - start < 0.75 * (high - low)).any():
        return None
    # Mirrored, since a flat border would tell the classifier which side has the smaller pictures.
    margins = [*zip(start - low, high - stop, strict=True), (0, 0)]
    window = np.pad(image[start[0] : stop[0], start[1] : stop[1]], margins, "symmetric")
    how = cv2.INTER_AREA if len(window) >= _HEIGHT else cv2.INTER_LINEAR
    return Crop(group, bottom - top, np.asarray(cv2.resize(window, (_WIDTH, _HEIGHT), interpolation=how), np.uint8))


def matched(a: Sequence[Crop], b: Sequence[Crop], seed: int) -> tuple[list[Crop], list[Crop]] | None:
    """As many of each as leaves both with the same spread of heights; None where they have too few in common.

    A small person is a blurred crop, so without this a classifier would need nothing but their size.
    """
    bands = [np.floor(np.log2([crop.height_px for crop in side]) * _BANDS_AN_OCTAVE).astype(int) for side in (a, b)]
    counts = np.array([np.bincount(side, minlength=20 * _BANDS_AN_OCTAVE) for side in bands])
    # The side with more keeps several for each of the other's, though not so many that it runs short.
    totals = counts.sum(axis=1, keepdims=True)
    ratios = np.maximum(totals // (3 * max(totals.min(), 1)), 1)
    kept = []
    for side, band, room in zip((a, b), bands, (counts // ratios).min(axis=0) * ratios, strict=True):
        order = stream(seed, "crops", len(side)).permutation(len(side))
        chosen = np.concatenate([order[band[order] == each][:most] for each, most in enumerate(room)])
        kept.append([side[index] for index in np.sort(chosen)])
    return (kept[0], kept[1]) if min(map(len, kept)) >= FEWEST_ROWS else None


def looks(crop: Crop) -> dict[str, float]:
    """Of the clothes, in CIELAB."""
    return _looks(*_regions(_lab(crop)))


def _regions(lab: Floats) -> tuple[Floats, Floats]:
    return lab[_BODY].reshape(-1, 3), lab[_SIDES].reshape(-1, 3)


def _looks(body: Floats, sides: Floats) -> dict[str, float]:
    return {
        "lightness": float(body[:, 0].mean()),
        "colour": float(np.hypot(body[:, 1], body[:, 2]).mean()),
        "contrast": float(np.linalg.norm(body.mean(axis=0) - sides.mean(axis=0))),
    }


def features(crop: Crop) -> Floats:
    """(D,) colours of the body and around it, detail at four scales, and which way edges run from head to foot."""
    lab = _lab(crop)
    regions = _regions(lab)
    found = [statistic(region, axis=0) for region in regions for statistic in (np.mean, np.std)]
    found += [np.array(list(_looks(*regions).values())[1:]), np.percentile(lab[..., 0], [2, 98])]
    layers = [lab, *(np.asarray(cv2.GaussianBlur(lab, (0, 0), sigma)) for sigma in (0.7, 1.4, 2.8, 5.6))]
    detail = np.abs(np.diff(layers, axis=0))  # (scales, rows, columns, 3)
    for rows, columns in (_BODY, _SIDES):
        power = detail[:, rows, columns].mean(axis=(1, 2)) + 0.01
        found += [power[:, 0], power[:-1, 0] / power[1:, 0], power[1::2, 1:].sum(axis=1) / power[1::2, 0]]
    down, across = np.gradient(layers[1][..., 0])
    direction = np.rint(np.arctan2(down, across) / np.pi * _DIRECTIONS).astype(int) % _DIRECTIONS
    cell = np.arange(_HEIGHT)[:, None] * 4 // _HEIGHT * _DIRECTIONS + direction
    edges = np.bincount(cell.ravel(), np.hypot(down, across).ravel(), 4 * _DIRECTIONS).reshape(4, -1)
    return np.concatenate([*found, (edges / (edges.sum(axis=1, keepdims=True) + 1e-6)).ravel()])


def _lab(crop: Crop) -> Floats:
    return np.asarray(cv2.cvtColor(crop.pixels.astype(np.float32) / 255, cv2.COLOR_RGB2LAB))
