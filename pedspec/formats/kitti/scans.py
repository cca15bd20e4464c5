"""KITTI's scans, checked before anything is written."""

from dataclasses import replace

import numpy as np

from pedspec.digest import digest
from pedspec.formats.faults import BadFile
from pedspec.formats.frame import Blob
from pedspec.formats.reader import Files

_POINT_BYTES = 16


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
