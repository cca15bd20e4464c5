"""A KITTI frame's calib file, which need hold only what the frame's own sensors use."""

import re
from functools import lru_cache

from pedspec.backend.faults import BadFile
from pedspec.model.location import Source
from pedspec.model.spec import Rig
from pedspec.spec.calibration.file import CalibrationFile
from pedspec.spec.calibration.kitti import SPELLINGS, read_kitti
from pedspec.spec.diagnostics import SpecError

_CAMERA = "721.5377 0 609.5593 0 0 721.5377 172.854 0 0 0 1 0"
# In KITTI's order, with what stands in for each where a file has none.
_MATRICES = {
    **dict.fromkeys(("P0", "P1", "P2", "P3"), _CAMERA),
    "R0_rect": "1 0 0 0 1 0 0 0 1",
    "Tr_velo_to_cam": "0 -1 0 0 0 0 -1 0 1 0 0 0",
    "Tr_imu_to_velo": "1 0 0 0 0 1 0 0 0 0 1 0",
}


def read_calibration(path: str, text: str, size_px: tuple[int, int], picture: bool, scan: bool) -> tuple[Rig, str]:
    """Its rig, and the file as an export writes it."""
    try:
        return _read(text, size_px, picture, scan)
    except SpecError as error:
        raise BadFile(path, error.diagnostics[0].message, error.diagnostics[0].where.line) from None


def is_kittis_own(calibration: str | None) -> bool:
    """Other data in KITTI's layout has nothing to rectify. It may have another LiDAR, and labels all the way round."""
    return bool(calibration and re.search(r"R0_rect:?\s+(9\.9|0\.99)", calibration))


@lru_cache(maxsize=256)  # the frames of one day share theirs
def _read(text: str, size_px: tuple[int, int], picture: bool, scan: bool) -> tuple[Rig, str]:
    lines = text.splitlines()
    rows = {SPELLINGS.get(row[0], row[0]): row[1:] for line in lines if (row := line.replace(":", " ").split())}
    unused = [name for name, used in (("P2", picture), ("Tr_velo_to_cam", scan)) if not used and name not in rows]
    filled = [*lines, *(f"{name}: {_MATRICES[name]}" for name in unused)]
    rig = read_kitti(CalibrationFile(Source("calib", filled)), size_px)
    # Toolkits want all seven, go by line number and split on one space.
    whole = {name: rows.get(name) or (name[0] == "P" and rows.get("P2")) or v.split() for name, v in _MATRICES.items()}
    whole = {name: values[:12] for name, values in whole.items()}
    if len(whole["R0_rect"]) > 9:
        del whole["R0_rect"][3::4]
    ending = "\n" if lines and not lines[-1].strip() else ""
    return rig, "".join(f"{name}: {' '.join(values)}\n" for name, values in (whole | rows | whole).items()) + ending
