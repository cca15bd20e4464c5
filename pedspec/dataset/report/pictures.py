"""Pictures as every page embeds them."""

import cv2

from pedspec.backend.codecs import encode_image
from pedspec.model.arrays import Image

# Colour is kept at full resolution, or thin boxes would lose theirs.
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 80, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def page_jpeg(picture: Image) -> bytes:
    """For the templates' `jpeg_uri`."""
    return encode_image(picture, ".jpg", *_JPEG)
