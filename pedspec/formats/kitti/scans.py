"""Scans in KITTI's layout, as other LiDARs and converters write them too, brought to KITTI's four float32 a point."""

import io
import re
import struct
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pedspec.backend.faults import BadFile
from pedspec.backend.reader import Files
from pedspec.errors import PedspecError
from pedspec.formats.kitti.layout import SUFFIXES
from pedspec.model.digest import digest
from pedspec.model.frame import Blob
from pedspec.words import listing

Points = NDArray[Any]  # (N, 3 or more): x, y, z, then intensity
_WIDTHS = (4, 5, 3, 6, 7, 8)  # the numbers that a point may have in a file without a header, the likeliest first
_BLOCK = 840  # a multiple of each
_FARTHEST_M = 1e5
_INTENSITY_FIELDS = ("intensity", "i", "scalar_intensity", "reflectivity", "reflectance", "remission", "signal")
_PCD = re.compile(rb"(?:\s*#.*\n)*\s*(?:VERSION|FIELDS) ")


def open_scan(files: Files, path: str, kittis_own: bool, others: Callable[[], Iterable[str]]) -> Blob:
    """`others` gives some of the source's scans. They set the scale of intensities, so that all frames share one."""
    if not path.lower().endswith(SUFFIXES["velodyne"]):
        raise BadFile(path, f"is not a scan that can be read. Save it as {listing(SUFFIXES['velodyne'])}.")
    blob, (plain, scale, unfinished) = files.open(path, _inspect_scan)
    if kittis_own and unfinished:
        raise BadFile(path, "is a cut-off scan: it ends in the middle of a beam, above the LiDAR's lowest")
    if plain:
        return replace(blob, suffix=".bin")
    if scale > 1:
        usual = 1
        for other in others():
            with suppress(BadFile):  # it is named if it is drawn
                usual = max(usual, files.open(other, _inspect_scan)[1][1])
        scale = usual if usual > 255 else scale

    def converted() -> bytes:
        points = _returns(_points(blob.read()))
        points[:, 3] = (points[:, 3] / np.float32(scale)).clip(0, 1)
        return points.tobytes()

    return Blob(digest(blob.key, scale), ".bin", converted)


def _inspect_scan(data: bytes) -> tuple[bool, int, bool]:
    """Whether its bytes can be kept, its intensities' full scale, and whether it is one of KITTI's, cut short."""
    stored = _points(data)
    points = _returns(stored)
    if not len(points):
        raise ValueError("has no points")
    faintest, brightest = float(points[:, 3].min()), float(points[:, 3].max())
    if faintest < -1:
        raise ValueError(f"has intensities from {faintest:g} to {brightest:g}, and none may be negative")
    # Shares of a white surface's echo pass 1 only on reflectors. Anything else is a count, of 8 bits or more.
    counted = brightest > 1 and np.median(points[points[:, 3] > 0, 3]) >= 1
    plain = faintest >= 0 and brightest <= 1 and points.tobytes() == data
    return plain, 2 ** max(int(brightest).bit_length(), 8) - 1 if counted else 1, _is_unfinished(points)


def _returns(stored: Points) -> Points:
    """(N, 4) float32, without the points that stand for no return."""
    points = np.zeros((len(stored), 4), "<f4")
    points[:, : stored.shape[1]] = stored[:, :4]
    if np.isfinite(points).all():
        return points
    return np.nan_to_num(points[np.isfinite(points[:, :3]).all(axis=1)], posinf=0, neginf=0)


def _points(data: bytes) -> Points:
    if _PCD.match(data):
        return _pcd(data)
    if not data.startswith(b"\x93NUMPY"):
        return _headerless(data)
    points = np.load(io.BytesIO(data))
    if points.ndim != 2 or points.shape[1] < 3 or points.dtype.kind not in "fiu":
        raise ValueError(f"holds an array of shape {points.shape}, where a scan has a row of x, y and z a point")
    return points


def _headerless(data: bytes) -> Points:
    if not data:
        raise ValueError("is empty")
    for size in (4, 8):
        values = np.frombuffer(data, f"<f{size}", len(data) // size)
        width = _width(values)
        points = values[: len(values) // width * width].reshape(-1, width)
        lengths_m = np.abs(points[:, :3])
        if not ((lengths_m > _FARTHEST_M) & (lengths_m < np.inf)).any():
            if len(data) % (size * width):
                raise ValueError(f"is a cut-off scan: it has {len(data):,} bytes, and each point takes {size * width}")
            return points
    raise ValueError("does not hold x, y and z in metres, as float32 or float64")


def _width(values: Points) -> int:
    """Its size cannot tell: 400 numbers are 100 points or 80. But only at the right width do the columns differ."""
    if len(values) < 60:
        return next((width for width in _WIDTHS if not len(values) % width), 4)
    if blocks := len(values) // _BLOCK:
        values = values[: blocks * _BLOCK].reshape(blocks, _BLOCK)[:: -(-blocks // 8)].ravel()
    with np.errstate(invalid="ignore"):
        values = np.nan_to_num(values, posinf=0, neginf=0)
    traits = np.stack([np.log(np.abs(values) + 1e-3), values < 0, values == np.round(values)], axis=1)
    traits = (traits - traits.mean(axis=0)) / (traits.std(axis=0) + 1e-6)

    def explained(width: int) -> float:
        """The variance between the columns, less what chance gives."""
        columns = traits[: len(traits) // width * width].reshape(-1, width, 3).mean(axis=0)
        return float(columns.var(axis=0).sum()) - 3 * (width - 1) / len(traits)

    shares = {width: explained(width) for width in _WIDTHS}
    best = max(shares.values())
    return next(width for width in _WIDTHS if shares[width] >= 0.9 * best) if best > 0.02 else 4


def _pcd(data: bytes) -> Points:
    try:
        from pypcd4.pypcd4 import PointCloud
    except ImportError:
        raise PedspecError("reading .pcd scans needs the `pcd` extra. Install it: pip install pypcd4") from None

    if b"DATA ascii" in data[:4096]:
        data = re.sub(rb"(?m)^ | \r?$", b"", re.sub(rb"[ \t]+", b" ", data))  # pypcd4 splits on single spaces
    try:
        with warnings.catch_warnings(action="ignore"):
            cloud = PointCloud.from_fileobj(io.BytesIO(data))  # type: ignore[arg-type]
    except (ValueError, LookupError, TypeError, RuntimeError, struct.error) as error:
        raise ValueError(f"cannot be read as a PCD file: {' '.join(str(error).split())[:200]}") from None
    rows, fields = np.atleast_1d(cloud.pc_data), {name.lower(): name for name in cloud.fields}
    if len(rows) < cloud.metadata.points:
        raise ValueError(f"is a cut-off scan: it has {len(rows):,} of the {cloud.metadata.points:,} points it states")
    if not fields.keys() >= set("xyz"):
        raise ValueError(f"has the fields {', '.join(cloud.fields)}, and needs x, y and z")
    wanted = [*"xyz", *[name for name in _INTENSITY_FIELDS if name in fields][:1]]
    return np.column_stack([rows[fields[name]] for name in wanted])


def _is_unfinished(points: Points) -> bool:
    """A scan has no header, so a cut between two points shows only where the order of the points is known.

    KITTI's run beam by beam from 2.3 degrees down to -23.6, and each beam turns left from straight ahead. A scan whose
    ground or lowest beams were removed ends on a thin beam, or at a beam's end. One cut to the image never looks back.
    """
    x, y, z = points[::8, :3].astype(float).T
    elevations_deg = np.degrees(np.arctan2(z, np.hypot(x, y)))
    if not (1.5 < np.median(elevations_deg[:12]) < 3.5 and x.min() < 0 and elevations_deg.min() > -22.5):
        return False
    azimuths_deg = np.degrees(np.arctan2(points[-1000:, 1], points[-1000:, 0]))
    turned_deg = ((np.diff(azimuths_deg) + 1) % 360 - 1).sum()
    return bool(turned_deg < 300 and not -20 < azimuths_deg[-1] < 0.5)
