"""Captioned pictures in rows."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from pedspec.backend.codecs import encode_image
from pedspec.model.arrays import Image
from pedspec_stylegan2.folder import writing_to

_PAPER, _TEXT = (18, 21, 27), (226, 230, 237)
Tile = tuple[Image, str]

_GAP_PX, _CAPTION_PX = 6, 22


def sheet(rows: Sequence[Sequence[Tile]]) -> Image:
    """The rows must be equally wide. One without captions takes no room for them."""
    strips = [np.hstack([_framed(*tile, any(caption for _, caption in row)) for tile in row]) for row in rows]
    return _padded(np.vstack(strips), _GAP_PX, 0, _GAP_PX, 0)


def write_picture(path: Path, picture: Image) -> None:
    write_new(path, encode_image(picture, path.suffix))


def write_new(path: Path, content: bytes) -> None:
    with writing_to(path.parent), path.open("xb") as file:
        file.write(content)


def _framed(picture: Image, caption: str, captioned: bool) -> Image:
    tile = _padded(picture, 0, _GAP_PX + _CAPTION_PX * captioned, 0, _GAP_PX)
    cv2.putText(tile, caption, (1, len(picture) + 16), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _TEXT, 1, cv2.LINE_AA)
    return tile


def _padded(picture: Image, top: int, bottom: int, left: int, right: int) -> Image:
    padded = cv2.copyMakeBorder(picture, top, bottom, left, right, cv2.BORDER_CONSTANT, value=_PAPER)
    return np.asarray(padded, np.uint8)
