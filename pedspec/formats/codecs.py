"""A frame's files as arrays."""

import cv2
import numpy as np

from pedspec.arrays import Floats, Image
from pedspec.errors import PedspecError
from pedspec.formats.frame import Blob


def decode_image(image: Blob) -> Image:
    # Labels refer to the pixels as they are stored, whatever a JPEG's orientation tag says.
    pixels = cv2.imdecode(np.frombuffer(image.read(), np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise PedspecError(f"the image {image.key} is damaged")
    return np.ascontiguousarray(pixels[..., ::-1], np.uint8)


def encode_image(pixels: Image, suffix: str, *settings: int) -> bytes:
    """`settings` are those of OpenCV's `imencode`."""
    return cv2.imencode(suffix, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), settings)[1].tobytes()


def decode_scan(scan: Blob) -> Floats:
    """(N, 4), read-only."""
    return np.frombuffer(scan.read(), "<f4").reshape(-1, 4)
