"""Camera detectors: Ultralytics' architectures, and YOLOv7 (Wang, Bochkovskiy and Liao, 2022), in its trainer."""

from typing import Any

from pedspec.backend.declaration import Backend


def _option(kind: str, description: str, **rules: Any) -> dict[str, Any]:
    return {"description": description, "type": kind, **rules}


def _share(description: str, **rules: Any) -> dict[str, Any]:
    return _option("number", description, minimum=0, maximum=1, **rules)


def _whole(description: str, minimum: int, default: int, **rules: Any) -> dict[str, Any]:
    return _option("integer", description, minimum=minimum, default=default, **rules)


def _one_of(description: str, values: list[str]) -> dict[str, Any]:
    return {"description": description, "enum": values, "default": values[0]}


BACKEND = Backend(
    name="yolo",
    kind="detector",
    version="2",
    factory="pedspec_yolo.backend:Yolo",
    licence="AGPL-3.0",
    options={
        "model": _option("string", "`yolov7`, `yolov7-tiny`, or an Ultralytics architecture.", default="yolo11n"),
        "weights": _option("string", "A file of weights to start from. Without it they are random.", format="path"),
        "backbone": _option("string", "A timm model to download and build on, such as `timm/resnet18.a1_in1k`."),
        "width": _option("number", "Multiplies every layer's channels.", exclusiveMinimum=0, maximum=4, default=1),
        "size": _whole("An image's longer side in pixels, rounded up to the model's stride.", 64, 640, maximum=4096),
        "tiles": _whole("Tiles of `size` to cut from each source, at the frames' own scale. 0 resizes frames.", 0, 0),
        "epochs": _whole("Passes over the training frames, or their tiles.", 1, 50),
        "steps": _whole("Optimiser steps in all, shared out among the epochs. 0 leaves it to `epochs`.", 0, 0),
        "batch": _whole("Frames in each batch.", 1, 16),
        "accumulate": _whole("Batches in each optimiser step. 1 is no accumulation.", 1, 1),
        "frames_at_once": _whole("Frames that batch norm sees together. 0 is the batch, or what fits in memory.", 0, 0),
        "optimizer": _one_of("The optimiser. `sgd` has Nesterov momentum.", ["adamw", "adam", "sgd"]),
        "lr": _option("number", "The learning rate after the warm-up.", exclusiveMinimum=0, default=0.002),
        "final_lr": _share("The learning rate at the end, as a share of `lr`.", default=0.01),
        "schedule": _one_of("How the learning rate falls.", ["linear", "cosine"]),
        "momentum": _option("number", "Or Adam's first beta.", exclusiveMinimum=0, exclusiveMaximum=1, default=0.937),
        "weight_decay": _share("Weight decay.", default=0.0005),
        "warmup_epochs": _option("number", "Epochs over which the learning rate rises.", minimum=0, default=3),
        "min_warmup": _whole("The fewest batches that the warm-up lasts.", 0, 0),
        "warmup_bias_lr": _share("The learning rate that biases start the warm-up with.", default=0.1),
        "augment": _one_of(
            "Whose default augmentation. `auto` is the model's own.",
            ["auto", "ultralytics", "yolov7", "yolov7-tiny", "none"],
        ),
        "mosaic": _share("The chance of a mosaic, in place of `augment`'s."),
        "mixup": _share("The chance of blending two images, in place of `augment`'s."),
        "flip": _share("The chance of mirroring, in place of `augment`'s."),
        "translate": _share("The greatest shift as a share of the image, in place of `augment`'s."),
        "scale": _option("number", "The greatest zoom, in place of `augment`'s.", minimum=0, exclusiveMaximum=1),
        "hsv": _option(
            "array",
            "Gains of hue, saturation and value, in place of `augment`'s.",
            items=_share("A gain."),
            minItems=3,
            maxItems=3,
        ),
        "close_mosaic": _whole("The last epochs, which go without mosaic and mixup.", 0, 0),
        "min_score": _share("The lowest score that is reported.", default=0.001),
        "device": _one_of("Where to run. `auto` takes a CUDA GPU if there is one.", ["auto", "cuda", "cpu"]),
        "precision": _one_of("`auto` trains in bfloat16 where the hardware has it.", ["auto", "float32"]),
    },
    capabilities={"boxes": ("2d",)},
    requires=("torch", "ultralytics"),
    extra="bench",
)
