"""A source's pictures and scans, checked before anything is written. Pillow is loaded late, since a plan needs none."""

import io
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pedspec.digest import digest
from pedspec.formats.faults import BadFile
from pedspec.formats.frame import Blob
from pedspec.formats.listing import leads_outside
from pedspec.formats.reader import Files

_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "MPO": ".jpg"}
_ORIENTATION_TAG = 0x0112
_POINT_BYTES = 16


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


def open_scan(files: Files, path: str, kittis_own: bool) -> Blob:
    """Four float32 a point. Intensities of 0 to 255 are brought down to KITTI's 0 to 1.

    A scan has no header, so a cut between two points shows only where the order of the points is known.
    """
    blob, (brightest, unfinished) = files.open(path, _inspect_scan)
    if kittis_own and unfinished:
        raise BadFile(path, "is a cut-off scan: it ends before the LiDAR's lowest beams")
    if brightest <= 1:
        return replace(blob, suffix=".bin")

    def rescaled() -> bytes:
        return (np.frombuffer(blob.read(), "<f4").reshape(-1, 4) / np.array([1, 1, 1, 255], "<f4")).tobytes()

    return Blob(digest(blob.key, 255), ".bin", rescaled)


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


def _inspect_scan(data: bytes) -> tuple[float, bool]:
    if not data or len(data) % _POINT_BYTES:
        raise ValueError(f"is a cut-off scan: it has {len(data):,} bytes, and each point takes {_POINT_BYTES}")
    points = np.frombuffer(data, "<f4").reshape(-1, 4)
    if not np.isfinite(points).all() or points[:, 3].min() < 0 or points[:, 3].max() > 255:
        raise ValueError("does not hold x, y, z and intensity as finite float32")
    x, y, z = points[::8, :3].astype(float).T
    elevations_deg = np.degrees(np.arctan2(z, np.hypot(x, y)))
    # KITTI's whole turns run beam by beam, from 2.3 degrees down to -23.6. Those cut to the image never look back.
    unfinished = 1.5 < np.median(elevations_deg[:12]) < 3.5 and x.min() < 0 and elevations_deg.min() > -22.5
    return float(points[:, 3].max()), bool(unfinished)
