"""A source's pictures, checked before anything is written. Pillow is loaded late, since a plan needs none."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pedspec.digest import digest
from pedspec.formats.faults import BadFile
from pedspec.formats.frame import Blob
from pedspec.formats.listing import leads_outside
from pedspec.formats.reader import Files

_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "MPO": ".jpg"}
_ORIENTATION_TAG = 0x0112


def only_image(name: str, found: Sequence[str], label_file: str | None) -> str:
    """The one image that a label file's name stands for."""
    if len(found) == 1:
        return found[0]
    if found:
        raise BadFile(name, f"is named in {label_file}, and could be any of {', '.join(found)}")
    outside = leads_outside(name)
    raise BadFile(name, f"is named in {label_file}, but {'lies outside the dataset' if outside else 'is missing'}")


def open_picture(files: Files, path: str, size_px: tuple[int, int] | None = None) -> tuple[Blob, tuple[int, int]]:
    """As PNG or JPEG, with its size. `size_px` is the size that its labels were made for, where they say.

    Trainers disagree on orientation tags, so a picture that has one is written again without: upright, as labelling
    tools show it, unless its labels are for the size that it is stored at.
    """
    blob, (kind, width, height, orientation) = files.open(path, _inspect_picture)
    upright = (height, width) if orientation > 4 else (width, height)
    if size_px not in (None, upright, (width, height)):
        assert size_px
        raise BadFile(path, f"is {width} by {height} pixels, but its labels are for {size_px[0]} by {size_px[1]}")
    if kind in _SUFFIXES and orientation == 1:
        return replace(blob, suffix=_SUFFIXES[kind]), upright
    turn = size_px in (None, upright)
    return Blob(digest(blob.key, turn), ".png", lambda: _as_png(blob.read(), turn)), size_px or upright


def header_size(root: Path, path: str) -> tuple[int, int]:
    """A picture's upright size, without reading its pixels."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(root / path) as picture:
            turned = picture.format != "PNG" and picture.getexif().get(_ORIENTATION_TAG) in range(5, 9)
            return (picture.height, picture.width) if turned else picture.size
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise BadFile(path, "cannot be read as an image") from None


def _inspect_picture(data: bytes) -> tuple[str | None, int, int, int]:
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as picture:
            kind, (width, height) = picture.format, picture.size
            # A PNG's checksums tell whether it is whole; a JPEG must be decoded, but a small draft will do.
            if kind == "PNG":
                picture.verify()
                return kind, width, height, 1
            orientation = picture.getexif().get(_ORIENTATION_TAG, 1)
            picture.draft("L", (1, 1))
            picture.load()
    except UnidentifiedImageError:
        raise ValueError("is not an image" if data else "is empty") from None
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(f"is a cut-off or damaged image: {error}") from None
    return kind, width, height, orientation if orientation in range(1, 9) else 1


def _as_png(data: bytes, turn: bool) -> bytes:
    from PIL import Image, ImageOps

    with Image.open(io.BytesIO(data)) as picture, io.BytesIO() as file:
        (ImageOps.exif_transpose(picture) if turn else picture).convert("RGB").save(file, "PNG", compress_level=1)
        return file.getvalue()
