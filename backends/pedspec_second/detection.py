"""From the network's outputs to detections."""

from collections.abc import Iterator

import numpy as np

from pedspec.backend.detectors import Detection, labelling_camera
from pedspec.model.arrays import Floats
from pedspec.model.frame import Frame
from pedspec.model.geometry import project_box
from pedspec.model.labels import Box3D
from pedspec.model.overlap import bev_iou
from pedspec_second.anchors import Anchors
from pedspec_second.network import Outputs
from pedspec_second.terrain import Terrain

_CANDIDATES, _MOST = 4096, 500  # boxes before and after suppression, as in OpenPCDet
_OVERLAP = 0.01  # two people do not stand in one place


def detections(
    frame: Frame, outputs: Outputs, anchors: Anchors, min_score: float, terrain: Terrain | None = None
) -> Iterator[Detection]:
    """Best first. `outputs` are of this frame alone, and in heights above the `terrain` if there is one."""
    scores = outputs.logits[0, :, 0].sigmoid().cpu().numpy()
    offsets, directions = outputs.offsets[0].cpu().numpy(), outputs.directions[0].cpu().numpy()
    numbers = np.flatnonzero((scores >= min_score) & np.isfinite(offsets).all(axis=1))
    numbers = numbers[np.argsort(-scores[numbers], kind="stable")[:_CANDIDATES]]
    boxes = anchors.decode(numbers, offsets[numbers], directions[numbers].argmax(axis=1))
    if terrain:
        boxes[:, 2] += terrain.under(boxes)
    camera = labelling_camera(frame)
    for index in suppress(boxes):
        x, y, z, length, width, height, yaw = boxes[index].tolist()
        solid = Box3D((x, y, z), (length, width, height), yaw)
        flat = project_box(camera, solid)[0] if camera else None  # KITTI's protocol goes by its height
        yield Detection(frame.id, float(scores[numbers[index]]), flat, solid)


def suppress(boxes: Floats) -> list[int]:
    """Rotated non-maximum suppression: of (N, 7) boxes, best first, those that no better survivor overlaps."""
    kept: list[int] = []
    left = np.arange(len(boxes))
    while len(left) and len(kept) < _MOST:
        kept.append(int(left[0]))
        left = left[1:][bev_iou(boxes[left[0]], boxes[left[1:]]) <= _OVERLAP]
    return kept
