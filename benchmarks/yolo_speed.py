"""CPU time of one YOLO11n training in Ultralytics alone and through the backend, by turns, on one thread.

python benchmarks/yolo_speed.py DATASET [--size 128] [--epochs 2] [--rounds 2]

Ultralytics alone always ends with a validation, which is left out of its time.
"""

import argparse
import shutil
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch

from pedspec.backend.detectors import Training
from pedspec.backend.protocols import Setup
from pedspec_yolo.backend import Yolo
from pedspec_yolo.library import DetectionTrainer, contained


def alone(dataset: Path, size: int, epochs: int, scratch: Path) -> float:
    copy = shutil.copytree(dataset / "yolo", scratch / "yolo")
    settings = {"model": "yolo11n.yaml", "data": str(copy / "data.yaml"), "project": str(scratch), "device": "cpu"}
    recipe = {"imgsz": size, "epochs": epochs, "optimizer": "AdamW", "lr0": 0.002, "nbs": 16, "warmup_epochs": 1}
    with (
        contained(1),
        patch("ultralytics.data.utils.check_font"),  # it would download one
        patch.object(DetectionTrainer, "validate", return_value=({}, 0.0)),
        patch.object(DetectionTrainer, "final_eval"),
    ):
        began = time.process_time()
        trainer = DetectionTrainer(overrides={**settings, **recipe, "close_mosaic": 0, "val": False, "plots": False})
        torch.set_num_threads(1)
        trainer.train()
        return time.process_time() - began


def backend(precision: str, dataset: Path, size: int, epochs: int, scratch: Path) -> float:
    began = time.process_time()
    options = {"size": size, "epochs": epochs, "warmup_epochs": 1, "precision": precision, "device": "cpu"}
    Yolo(Setup(options, scratch)).train(Training(dataset, 0, scratch, None, lambda *_: None))
    return time.process_time() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    for name, default in (("--size", 128), ("--epochs", 2), ("--rounds", 2)):
        parser.add_argument(name, type=int, default=default)
    given = parser.parse_args()
    ways = {
        "backend": partial(backend, "auto"),
        "backend, float32": partial(backend, "float32"),
        "alone": partial(alone),
    }
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(given.rounds):
        for name, way in ways.items():
            with TemporaryDirectory() as scratch:
                seconds[name].append(way(given.dataset, given.size, given.epochs, Path(scratch)))
    for name, taken in seconds.items():
        rounds = ", ".join(f"{each:.1f}" for each in taken)
        print(f"{name}: {rounds} CPU s; the best is {min(taken) / min(seconds['alone']):.2f} of Ultralytics alone")


if __name__ == "__main__":
    main()
