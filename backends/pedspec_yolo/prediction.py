"""From a frame to its detections."""

import cv2
import numpy as np
import torch
from torchvision.ops import nms

from pedspec.backend.detectors import Detection
from pedspec.errors import InputError
from pedspec.formats.frame import Frame
from pedspec_yolo.data import DECODING
from pedspec_yolo.library import augment, ops
from pedspec_yolo.model import Model

_MAX_DETECTIONS = 300


@torch.inference_mode()
def detect(model: Model, frame: Frame, size: int, min_score: float) -> list[Detection]:
    """In the first camera. The image keeps its shape, and is padded only up to the model's stride."""
    encoded = frame.images[frame.rig.cameras[0].name].read()
    image = cv2.imdecode(np.frombuffer(encoded, np.uint8), DECODING) if encoded else None
    if image is None:
        raise InputError(f"the image of frame {frame.id} is damaged. Compile the dataset again to restore it.")
    letterbox = augment.LetterBox((size, size), auto=True, stride=max(32, int(model.stride.max())))
    boxed = np.asarray(letterbox(image=image))
    pixels = torch.from_numpy(cv2.cvtColor(boxed, cv2.COLOR_BGR2RGB)).to(next(model.parameters()).device)
    found = model.candidates(pixels[None].permute(0, 3, 1, 2) / 255)[0]
    found = found[found[:, 4] > min_score]
    corners, scores = ops.xywh2xyxy(found[:, :4]), found[:, 4]
    # Not Ultralytics' NMS, which has a time limit.
    kept = nms(corners, scores, model.nms_iou)[:_MAX_DETECTIONS]
    boxes = ops.scale_boxes(boxed.shape[:2], corners[kept], image.shape[:2]).tolist()
    return [
        Detection(frame.id, score, (left, top, right, bottom))
        for score, (left, top, right, bottom) in zip(scores[kept].tolist(), boxes, strict=True)
        if right > left and bottom > top
    ]
