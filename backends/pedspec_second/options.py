"""The backend's options. The defaults are OpenPCDet's for KITTI."""

from dataclasses import dataclass
from typing import Literal

from pedspec.backend.options import BackendOptions, option


@dataclass(frozen=True)
class Options(BackendOptions):
    epochs: int = option(80, "Passes over the training frames.", minimum=1)
    steps: int = option(0, "Optimiser steps in all, shared out among the epochs. 0 leaves it to `epochs`.", minimum=0)
    batch: int = option(4, "Frames in each optimiser step.", minimum=1)
    frames_at_once: int = option(4, "Frames in memory at once. A larger batch adds up its gradients.", minimum=1)
    optimizer: Literal["adamw", "adam", "sgd"] = option("adamw", "The optimiser.")
    lr: float = option(0.003, "The learning rate: the peak of `one_cycle`, or the start of `step`.", exclusiveMinimum=0)
    weight_decay: float = option(0.01, "Weight decay.", minimum=0)
    loss_weights: tuple[float, float, float] = option(
        (2, 2, 2), "The weights of a box's centre, size and heading, where the score's is 1.", minimum=0
    )
    schedule: Literal["one_cycle", "step"] = option(
        "one_cycle", "How the learning rate changes. `step` is torch's StepLR."
    )
    step_size: int = option(2, "With `schedule: step`, the epochs between cuts of the learning rate.", minimum=1)
    gamma: float = option(
        0.85, "With `schedule: step`, what each cut multiplies the learning rate by.", exclusiveMinimum=0, maximum=1
    )
    width: float = option(1, "Multiplies the channels of every layer.", exclusiveMinimum=0, maximum=4)
    range: tuple[float, float, float, float, float, float] = option(
        (0, -40, -1.27, 70.4, 40, 2.73),
        "The least x, y and z, then the greatest, in metres in the vehicle's frame.",
        minimum=-1000,
        maximum=1000,
    )
    voxel: tuple[float, float, float] = option((0.05, 0.05, 0.1), "A voxel's x, y and z, in metres.", minimum=0.01)
    max_voxels: tuple[int, int] = option(
        (16000, 40000), "The most voxels of a frame in training, and in prediction.", minimum=100
    )
    flatten: bool = option(False, "Whether z is measured from the ground that each scan shows, in `range` too.")
    anchors: int = option(2, "How many sizes of anchor are fitted to the people in the training frames.", minimum=1)
    augment: bool = option(True, "Whether to paste, mirror, turn and scale.")
    paste: int = option(15, "Ground-truth sampling tops a frame up to this many people.", minimum=0)
    min_score: float = option(0.03, "The lowest score that is reported.", exclusiveMinimum=0, maximum=1)
    device: Literal["auto", "cuda", "cpu"] = option("auto", "Where to run. `auto` takes a CUDA GPU if there is one.")
    precision: Literal["auto", "float32"] = option(
        "auto", "`auto` trains the dense layers in bfloat16 where the hardware has it."
    )
