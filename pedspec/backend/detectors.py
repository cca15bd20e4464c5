"""The interface of a detector backend. Its declaration's capability "boxes" is ("2d",) or ("3d",).

Its capability "exports" lists the formats that it trains from, if pedspec's own frames will not do.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pedspec.errors import PedspecError
from pedspec.formats.kitti.calibration import is_kittis_own, read_calibration
from pedspec.model.classes import PEDESTRIAN
from pedspec.model.frame import Frame
from pedspec.model.labels import Box2D, Box3D
from pedspec.model.spec import Camera
from pedspec.spec.calibration.kitti import USUAL_SIZE_PX


@dataclass(frozen=True)
class Training:
    """Everything but the model and its hyperparameters, which are the backend's options."""

    dataset: Path  # compiled, and only ever read; no frame outside its `train` split may be opened
    seed: int
    folder: Path  # for a checkpoint each epoch; where it holds one, training goes on from there
    start: Path | None  # weights that an earlier training returned, to fine-tune
    on_epoch: Callable[[int, int, float], None]  # epochs done, of how many, and the mean loss


@dataclass(frozen=True)
class Detection:
    frame: str  # its id
    score: float
    box: Box2D | None = None  # in the first camera
    box3d: Box3D | None = None
    category: str = PEDESTRIAN  # one of `CLASSES`


class Diverged(PedspecError):
    """The loss stopped being finite."""


class DetectorBackend(Protocol):
    device: str

    def train(self, training: Training) -> Path:
        """The file of the last epoch's weights. No checkpoint is ever picked by its score."""

    def predict(self, weights: Path, dataset: Path, split: str) -> Iterator[Detection]:
        """What it finds in each frame of a split, down to scores low enough for average precision."""


def labelling_camera(frame: Frame) -> Camera | None:
    """The camera outside whose view nobody is labelled. KITTI's frames have one also where its picture is left out."""
    if not frame.rig.cameras and frame.kitti_calibration and is_kittis_own(frame.kitti_calibration):
        return read_calibration("calib", frame.kitti_calibration, USUAL_SIZE_PX, True, True)[0].cameras[0]
    return next(iter(frame.rig.cameras), None)
