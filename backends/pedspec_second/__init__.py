"""SECOND (Yan, Mao and Li, 2018), a LiDAR detector, in plain torch. The defaults are OpenPCDet's for KITTI."""

from typing import Any

from pedspec.backend.declaration import Backend


def _count(description: str, default: int, minimum: int = 1) -> dict[str, Any]:
    return {"description": description, "type": "integer", "minimum": minimum, "default": default}


def _positive(description: str, default: float, **limits: float) -> dict[str, Any]:
    return {"description": description, "type": "number", "exclusiveMinimum": 0, **limits, "default": default}


def _choice(description: str, *values: str) -> dict[str, Any]:
    return {"description": description, "enum": list(values), "default": values[0]}


def _several(description: str, default: list[float], **items: Any) -> dict[str, Any]:
    size = {"minItems": len(default), "maxItems": len(default)}
    return {"description": description, "type": "array", "items": items, **size, "default": default}


BACKEND = Backend(
    name="second",
    kind="detector",
    version="1",
    factory="pedspec_second.backend:Second",
    licence="Apache-2.0",
    options={
        "epochs": _count("Passes over the training frames.", 80),
        "steps": _count("Optimiser steps in all, shared out among the epochs. 0 leaves it to `epochs`.", 0, minimum=0),
        "batch": _count("Frames in each optimiser step.", 4),
        "frames_at_once": _count("Frames in memory at once. A larger batch adds up its gradients.", 4),
        "optimizer": _choice("The optimiser.", "adamw", "adam", "sgd"),
        "lr": _positive("The learning rate: the peak of `one_cycle`, or the start of `step`.", 0.003),
        "weight_decay": {"description": "Weight decay.", "type": "number", "minimum": 0, "default": 0.01},
        "loss_weights": _several(
            "The weights of a box's centre, size and heading, where the score's is 1.",
            [2, 2, 2],
            type="number",
            minimum=0,
        ),
        "schedule": _choice("How the learning rate changes. `step` is torch's StepLR.", "one_cycle", "step"),
        "step_size": _count("With `schedule: step`, the epochs between cuts of the learning rate.", 2),
        "gamma": _positive("With `schedule: step`, what each cut multiplies the learning rate by.", 0.85, maximum=1),
        "width": _positive("Multiplies the channels of every layer.", 1, maximum=4),
        "range": _several(
            "The least x, y and z, then the greatest, in metres in the vehicle's frame.",
            [0, -40, -1.27, 70.4, 40, 2.73],
            type="number",
            minimum=-1000,
            maximum=1000,
        ),
        "voxel": _several("A voxel's x, y and z, in metres.", [0.05, 0.05, 0.1], type="number", minimum=0.01),
        "max_voxels": _several(
            "The most voxels of a frame in training, and in prediction.", [16000, 40000], type="integer", minimum=100
        ),
        "flatten": {
            "description": "Whether z is measured from the ground that each scan shows, in `range` too.",
            "type": "boolean",
            "default": False,
        },
        "anchors": _count("How many sizes of anchor are fitted to the people in the training frames.", 2),
        "augment": {"description": "Whether to paste, mirror, turn and scale.", "type": "boolean", "default": True},
        "paste": _count("Ground-truth sampling tops a frame up to this many people.", 15, minimum=0),
        "min_score": _positive("The lowest score that is reported.", 0.03, maximum=1),
        "device": _choice("Where to run. `auto` takes a CUDA GPU if there is one.", "auto", "cuda", "cpu"),
        "precision": _choice(
            "`auto` trains the dense layers in bfloat16 where the hardware has it.", "auto", "float32"
        ),
    },
    capabilities={"boxes": ("3d",)},
    requires=("torch",),
)
