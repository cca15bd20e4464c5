"""nuScenes-lidarseg and Panoptic nuScenes: two more tables, and two files for each scan.

The devkit counts those files in a folder named after the version, and a split's versions are known only at the end. So
the labels are spooled, compressed, and written with the tables.
"""

import base64
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from pedspec.backend.writer import IndexFile, Spool, json_list
from pedspec.formats.clouds import merged_point_labels
from pedspec.formats.nuscenes.sensors import LIDAR
from pedspec.formats.nuscenes.split import encode
from pedspec.formats.nuscenes.vocabulary import WORDS
from pedspec.model.arrays import Ints
from pedspec.model.digest import digest
from pedspec.model.frame import Frame
from pedspec.model.points import POINT_CLASSES
from pedspec.model.spec import SYNTHETIC

CATEGORIES: list[str] = WORDS["lidarseg"].split()
_INDEX = np.array([CATEGORIES.index(WORDS["points"][name]) for name in POINT_CLASSES], np.uint16)
_CHILD, _GROWN_UP_YEARS = CATEGORIES.index("human.pedestrian.child"), 18
_INSTANCES = 1000  # a panoptic label is this times the category, plus the instance
_POINT_BYTES = 16


def panoptic(frame: Frame) -> bytes | int | None:
    """The frame's .npz file. For a real frame, which has no such labels, the number of its points."""
    if not frame.point_labels:
        real = frame.source != SYNTHETIC and frame.scans
        return sum(len(scan.read()) for scan in frame.scans.values()) // _POINT_BYTES if real else None
    classes, instances, _ = merged_point_labels(frame).T
    children = [
        one.instance for one in frame.labels.people if one.identity and one.identity.age_years < _GROWN_UP_YEARS
    ]
    categories = np.where(np.isin(instances, np.array(children)), _CHILD, _INDEX[classes])
    return _npz(categories * _INSTANCES + instances % _INSTANCES)


class PointRecords:
    """Those of one split."""

    def __init__(self, scratch: Path) -> None:
        self._lines, self.labelled = Spool(scratch), False

    def add(self, frame: Frame, file: bytes | int | None) -> None:
        if file is not None:
            token = digest("sample_data", digest("sample", frame.number), LIDAR)
            content = f"#{file}" if isinstance(file, int) else base64.b64encode(file).decode()
            self._lines.append(f"{token} {content}\n".encode())
            self.labelled |= isinstance(file, bytes)

    def __iter__(self) -> Iterator[tuple[str, bytes]]:
        """Each scan's token and file. The points of a real scan are all `noise`, which is neither learnt nor scored."""
        for token, content in map(bytes.split, self._lines.lines()):
            real = content.startswith(b"#")
            yield token.decode(), _npz(np.zeros(int(content[1:]), np.uint16)) if real else base64.b64decode(content)


def point_files(version: str, splits: Iterable[PointRecords], scratch: Path) -> Iterator[IndexFile]:
    tables = {task: Spool(scratch, b",\n") for task in ("lidarseg", "panoptic")}
    for token, file in (each for split in splits for each in split):
        categories = (np.load(io.BytesIO(file))["data"] // _INSTANCES).astype(np.uint8)
        for task, suffix, content in (("lidarseg", "bin", categories.tobytes()), ("panoptic", "npz", file)):
            filename = f"{task}/{version}/{token}_{task}.{suffix}"
            tables[task].append(encode({"token": token, "sample_data_token": token, "filename": filename}))
            yield f"nuscenes/{filename}", [content]
    yield from ((f"nuscenes/{version}/{task}.json", json_list(spool)) for task, spool in tables.items() if spool.count)


def _npz(labels: Ints) -> bytes:
    np.savez_compressed(file := io.BytesIO(), data=labels.astype("<u2"))
    return file.getvalue()
