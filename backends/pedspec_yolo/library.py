"""The only import of Ultralytics, which as it loads looks up two hosts and reads and rewrites the user's settings."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch

_OFFLINE = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "0", "YOLO_VERBOSE": "0"}

# The settings' folder goes at once, since a worker is killed and would never remove it.
with (
    TemporaryDirectory(prefix="pedspec-ultralytics-") as settings,
    patch.dict(os.environ, _OFFLINE, YOLO_CONFIG_DIR=settings),
    redirect_stdout(StringIO()),
):
    from ultralytics.data import augment
    from ultralytics.data.dataset import YOLODataset
    from ultralytics.models.rtdetr import RTDETRPredictor
    from ultralytics.models.yolo.detect import DetectionPredictor, DetectionTrainer
    from ultralytics.models.yolo.pose import PosePredictor
    from ultralytics.nn import modules, tasks
    from ultralytics.utils import LOGGER, ROOT, callbacks, ops
    from ultralytics.utils.metrics import bbox_iou
    from ultralytics.utils.tal import make_anchors

__all__ = [
    "ROOT",
    "DetectionPredictor",
    "DetectionTrainer",
    "PosePredictor",
    "RTDETRPredictor",
    "YOLODataset",
    "augment",
    "bbox_iou",
    "contained",
    "make_anchors",
    "modules",
    "ops",
    "tasks",
]


@contextmanager
def contained(threads: int) -> Iterator[None]:
    """No log, no telemetry and no integration, even where the user's program had imported Ultralytics first."""
    level, threads_before = LOGGER.level, torch.get_num_threads()
    LOGGER.setLevel(logging.CRITICAL)
    torch.set_num_threads(threads)
    try:
        with patch.object(callbacks, "add_integration_callbacks"):
            yield
    finally:
        LOGGER.setLevel(level)
        torch.set_num_threads(threads_before)
