"""From a frame to its detections."""

import math

import cv2
import numpy as np
import torch
from torchvision.ops import nms

from pedspec.backend.detectors import Detection
from pedspec.model.frame import Frame
from pedspec_yolo.examples import decode, padded
from pedspec_yolo.library import augment, ops
from pedspec_yolo.model import Model

_MAX_DETECTIONS = 300  # Ultralytics' default


@torch.inference_mode()
def detect(model: Model, frame: Frame, size: int | None, min_score: float) -> list[Detection]:
    """In the first camera, with its longer side at `size` or else as it is. It is padded only up to the stride."""
    blob, stride = frame.images[frame.rig.cameras[0].name], max(32, int(model.stride.max()))
    image = decode(blob.read, blob.key, frame.id)
    if size:
        boxed = np.asarray(augment.LetterBox((size, size), auto=True, stride=stride)(image=image))
    else:
        boxed = padded(image, *(math.ceil(side / stride) * stride for side in image.shape[1::-1]))
    pixels = torch.from_numpy(cv2.cvtColor(boxed, cv2.COLOR_BGR2RGB)).to(next(model.parameters()).device)
    found = model.candidates(pixels[None].permute(0, 3, 1, 2) / 255)[0]
    found = found[found[:, 4] > min_score]
    corners, scores = ops.xywh2xyxy(found[:, :4]), found[:, 4]
    # Not Ultralytics' NMS, which has a time limit.
    kept = nms(corners, scores, model.nms_iou)[:_MAX_DETECTIONS]
    boxes = ops.scale_boxes(boxed.shape[:2] if size else image.shape[:2], corners[kept], image.shape[:2]).tolist()
    return [
        Detection(frame.id, score, (left, top, right, bottom))
        for score, (left, top, right, bottom) in zip(scores[kept].tolist(), boxes, strict=True)
        if right > left and bottom > top
    ]
