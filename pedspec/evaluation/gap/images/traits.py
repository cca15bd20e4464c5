"""What one picture shows of the camera that took it, as nearly apart from its street as can be."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from pedspec.evaluation.gap.images.compression import jpeg_quality
from pedspec.model.arrays import Floats, Image
from pedspec.model.color import LUMA

Traits = dict[str, float]  # NaN for what a picture has too little of to tell

_THUMBNAIL_PX = 16_000
_WINDOW_PX = (720, 1280)  # rows and columns; detail is read at full size, so only this much of it
_BLACK = 10  # grey levels, below which a ratio would be all noise
_BLOCK_PX = 8
_EDGE_SCALE_PX = 1.5
_STRONG_EDGE = 4.0  # grey levels a pixel, at that scale
_MOST_EDGES, _FEWEST_EDGES = 1500, 30
_FLAT_SHARE = 0.15
_CURVATURE = np.array([1, -2, 1], np.float32) / np.sqrt(np.float32(6))  # white noise keeps its size through it


def of(image: Image) -> Traits:
    grey = grey_window(image)
    return tones(thumbnail(image)) | {name: read(grey) for name, read in DETAIL.items()}


def thumbnail(image: Image) -> Image:
    height, width, _ = image.shape
    scale = min((_THUMBNAIL_PX / (height * width)) ** 0.5, 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)


def tones(small: Image) -> Traits:
    """Of a thumbnail, so that neither size nor noise counts. Levels are sRGB's, and colours CIELAB's."""
    counts = np.bincount(cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).ravel(), minlength=256)
    shadow, low, middle, high, light = np.interp(
        [0.02, 0.1, 0.5, 0.9, 0.95], np.cumsum(counts) / counts.sum(), np.arange(256) + 0.5
    )
    means, spreads = (each.ravel() for each in cv2.meanStdDev(cv2.cvtColor(small, cv2.COLOR_RGB2LAB)))
    return {
        "brightness": middle,
        "contrast": float(np.log2((high + _BLACK) / (low + _BLACK))),  # a ratio, which exposure moves little
        "shadows": shadow,
        "highlights": light,
        "saturation": float(np.hypot(*spreads[1:])),
        "cast": float(np.hypot(*(means[1:] - 128))),
        "warmth": float(means[2] - 128),
    }


def grey_window(image: Image) -> Floats:
    """(rows, columns) of luma from the picture's middle, in whole blocks of JPEG's grid."""
    spans = []
    for side, most in zip(image.shape, _WINDOW_PX, strict=False):
        start = max(side - most, 0) // 2 // _BLOCK_PX * _BLOCK_PX
        spans.append(slice(start, start + min(side, most) // _BLOCK_PX * _BLOCK_PX))
    return image[spans[0], spans[1]].astype(np.float32) @ LUMA


def noise(grey: Floats) -> float:
    """The standard deviation in the flattest blocks that are neither black nor white, in grey levels."""
    size = grey.shape[1] // _BLOCK_PX, grey.shape[0] // _BLOCK_PX
    if not all(size):
        return np.nan
    fine = np.asarray(cv2.sepFilter2D(grey, -1, _CURVATURE, _CURVATURE))
    power, level = (np.asarray(cv2.resize(each, size, interpolation=cv2.INTER_AREA)) for each in (fine * fine, grey))
    usable = power[(level > 12) & (level < 235)]
    return float(np.sqrt(np.quantile(usable, _FLAT_SHARE))) if len(usable) >= 20 else np.nan


def edge_width_px(grey: Floats, upright: bool) -> float:
    """The blur of the strongest level or upright edges, as a standard deviation.

    Smoothing flattens a sharp step much and a soft one little, so the ratio of its slopes gives its width.
    """
    if min(grey.shape) < 2 * _BLOCK_PX:
        return np.nan
    across = np.asarray(cv2.transpose(grey)) if upright else grey
    slope = np.asarray(cv2.blur(across[1:] - across[:-1], (3, 1)))
    coarse = np.abs(np.asarray(cv2.GaussianBlur(slope, (1, 9), sigmaX=0, sigmaY=_EDGE_SCALE_PX)))
    middle = coarse[1:-1]
    rows, columns = np.nonzero((middle > _STRONG_EDGE) & (middle >= coarse[:-2]) & (middle > coarse[2:]))
    rows += 1
    # An edge that slants is wider along a column than it is across itself.
    ends = (across[rows, np.clip(columns + step, 0, across.shape[1] - 1)] for step in (-2, 2))
    square = np.abs(np.subtract(*ends)) < 2 * coarse[rows, columns]
    rows, columns = rows[square], columns[square]
    if len(rows) < _FEWEST_EDGES:
        return np.nan
    strongest = np.argsort(-coarse[rows, columns], kind="stable")[: min(len(rows) // 2, _MOST_EDGES)]
    rows, columns = rows[strongest], columns[strongest]
    ratio = np.median(np.abs(slope[rows, columns]) / coarse[rows, columns])
    return float(_EDGE_SCALE_PX / np.sqrt(max(ratio**2 - 1, 0.05)))


# The traits that are read from `grey_window`.
DETAIL: dict[str, Callable[[Floats], float]] = {
    "level_edges": partial(edge_width_px, upright=False),
    "upright_edges": partial(edge_width_px, upright=True),
    "noise": noise,
    "jpeg_quality": jpeg_quality,
}
