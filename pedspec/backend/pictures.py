"""A source's pictures, checked before anything is written. Pillow is loaded late, since a plan needs none.

Trainers' decoders disagree on orientation tags, 16-bit samples and CMYK. A picture with any of those is written again
as an 8-bit PNG without tags, so that its boxes fit whichever decoder reads it.
"""

import io
import struct
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pedspec.backend.faults import BadFile
from pedspec.backend.reader import Files
from pedspec.formats.listing import leads_outside
from pedspec.model.digest import digest
from pedspec.model.frame import Blob
from pedspec.model.labels import Box2D

if TYPE_CHECKING:
    from PIL.Image import Image

_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "MPO": ".jpg"}
_WIDTH_TAG, _HEIGHT_TAG, _BITS_TAG, _ORIENTATION_TAG = 0x0100, 0x0101, 0x0102, 0x0112
_PNG_DEPTH_AT = 24
# By orientation tag: the number in Pillow's `Transpose` that brings an upright picture back to how it is stored.
_TURN_BACK = {5: 5, 6: 2, 7: 6, 8: 4}


def only_image(name: str, found: Sequence[str], label_file: str | None) -> str:
    """The one image that a label file's name stands for."""
    if len(found) == 1:
        return found[0]
    if found:
        raise BadFile(name, f"is named in {label_file}, and could be any of {', '.join(found)}")
    outside = leads_outside(name)
    raise BadFile(name, f"is named in {label_file}, but {'lies outside the dataset' if outside else 'is missing'}")


def open_picture(
    files: Files, path: str, size_px: tuple[int, int] | None = None, boxes: Iterable[Box2D] = ()
) -> tuple[Blob, tuple[int, int]]:
    """As PNG or JPEG, with its size. It is upright, as labelling tools show it, unless its labels are not.

    `size_px` is the size that its labels state. Where that is the size before the orientation tag turns it, either
    the size or the tag is wrong, and only its `boxes` can tell which.
    """
    blob, (suffix, width, height, orientation) = files.open(path, _inspect_picture)
    upright, turn_back = _upright((width, height), orientation), None
    if size_px and size_px != upright:
        if size_px != (width, height):
            raise BadFile(path, f"is {width} by {height} pixels, but its labels are for {size_px[0]} by {size_px[1]}")
        corners = [box[2:] for box in boxes]
        fit_stored, fit_upright = (all(x <= w + 1 and y <= h + 1 for x, y in corners) for w, h in (size_px, upright))
        if corners and fit_stored == fit_upright:
            raise BadFile(
                path,
                f"has an orientation tag that turns it to {height} by {width} pixels, but its labels say {width} by "
                f"{height}. If it was labelled upright, swap that width and height; if not, remove the tag.",
            )
        if not fit_upright:
            upright, turn_back = size_px, _TURN_BACK[orientation]
    if suffix:
        return replace(blob, suffix=suffix), upright
    return Blob(digest(blob.key, "8-bit", turn_back), ".png", lambda: _as_png(blob.read(), turn_back)), upright


def header_size(root: Path, path: str) -> tuple[int, int]:
    """A picture's upright size, without reading its pixels."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(root / path) as picture:
            return _upright(_stored_size(picture), _orientation(picture))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise BadFile(path, "cannot be read as an image") from None


def _upright(stored_px: tuple[int, int], orientation: int) -> tuple[int, int]:
    return stored_px[::-1] if orientation in _TURN_BACK else stored_px


def _stored_size(picture: "Image") -> tuple[int, int]:
    """Pillow turns a TIFF by itself, and its versions differ in when `size` shows that."""
    tags = getattr(picture, "tag_v2", None)
    return (tags[_WIDTH_TAG], tags[_HEIGHT_TAG]) if tags else picture.size


def _orientation(picture: "Image") -> int:
    """From what has been read so far. A PNG's own `getexif` would decode it, to look behind its pixels."""
    from PIL.Image import Image

    with suppress(SyntaxError, ValueError, struct.error):  # decoders pass over tags that are damaged
        if (orientation := Image.getexif(picture).get(_ORIENTATION_TAG, 1)) in range(2, 9):
            return int(orientation)
    return 1


def _is_deep(picture: "Image", data: bytes) -> bool:
    """Whether a sample has more than 8 bits. Pillow's mode does not show that for a colour picture."""
    if picture.format == "PNG":
        return data[_PNG_DEPTH_AT] > 8
    return picture.mode[0] in "IF" or max(getattr(picture, "tag_v2", {}).get(_BITS_TAG, [8])) > 8


def _inspect_picture(data: bytes) -> tuple[str | None, int, int, int]:
    """Its suffix if its bytes can be kept, its size as stored, and its orientation."""
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as picture:
            if tagged_png := picture.format == "PNG" and b"eXIf" in data:
                picture.load()  # its tags may come after its pixels
            size_px, orientation = _stored_size(picture), _orientation(picture)
            plain = picture.mode != "CMYK" and not _is_deep(picture, data)
            # A PNG's checksums tell whether it is whole; a JPEG must be decoded, but a small draft will do.
            if picture.format != "PNG":
                picture.draft("L", (1, 1))
                picture.load()
            elif not tagged_png:
                picture.verify()
            return _SUFFIXES.get(f"{picture.format}") if plain and orientation == 1 else None, *size_px, orientation
    except UnidentifiedImageError:
        raise ValueError("is not an image that can be read. Save it as PNG or JPEG." if data else "is empty") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        problem = "is a cut-off image" if "truncated" in str(error).lower() else "cannot be decoded"
        raise ValueError(f"{problem}: {error}") from None


def _as_png(data: bytes, turn_back: int | None) -> bytes:
    from PIL import Image

    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as picture, io.BytesIO() as file:
        pixels = _upright_rgb(picture, data)
        if turn_back is not None:
            pixels = pixels.transpose(Image.Transpose(turn_back))
        pixels.info.clear()
        pixels.save(file, "PNG", compress_level=1)
        return file.getvalue()


def _upright_rgb(picture: "Image", data: bytes) -> "Image":
    import numpy as np
    from PIL import Image, ImageOps

    from pedspec.backend.codecs import decode_deep_colour, to_8_bits

    picture.load()
    if not _is_deep(picture, data):
        pixels = picture.convert("RGB")
    else:
        samples = np.asarray(picture) if picture.mode[0] in "IF" else decode_deep_colour(data)
        pixels = Image.fromarray(to_8_bits(samples)).convert("RGB")
    pixels.info = {}
    pixels.getexif()[_ORIENTATION_TAG] = 1 if picture.format == "TIFF" else _orientation(picture)  # both turn a TIFF
    return ImageOps.exif_transpose(pixels) or pixels
