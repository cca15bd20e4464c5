"""One YOLO11n training through `pedspec bench` and in Ultralytics alone, as whole commands on all cores.

    python -m benchmarks.yolo_speed

Both train on the same frames with the same recipe, and then score the same test frames. The frames are rendered
beforehand; `bench` still assembles them into datasets, and writes its report.
"""

import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import PEDSPEC, measure, scratch

SPEC = Path(__file__).with_name("yolo.yaml")
FRAMES, TEST_FRAMES, SIZE, EPOCHS = 300, 80, 96, 16


def alone(dataset: Path) -> None:
    import torch

    from pedspec_yolo.library import DetectionTrainer, contained

    recipe = {"imgsz": SIZE, "epochs": EPOCHS, "optimizer": "AdamW", "lr0": 0.002, "nbs": 16, "warmup_epochs": 1}
    files = {"model": "yolo11n.yaml", "data": str(dataset / "yolo/data.yaml"), "project": str(dataset.parent / "runs")}
    threads = os.cpu_count() or 1
    with contained(threads), patch("ultralytics.data.utils.check_font"):  # it would download one
        trainer = DetectionTrainer(overrides={**files, **recipe, "close_mosaic": 0, "val": False, "plots": False})
        torch.set_num_threads(threads)
        trainer.train()


def main() -> None:
    benchmark = {
        "benchmark": 1,
        "data": str(SPEC),
        "detector": {"backend": "yolo", "size": SIZE, "epochs": EPOCHS, "warmup_epochs": 1},
        "rows": {"yolo11n": {"frames": FRAMES}},
        "tests": {"val": {"frames": TEST_FRAMES}},
    }
    with scratch() as (folder, environment):
        file = folder / "benchmark.yaml"
        file.write_text(json.dumps(benchmark))
        measure([*PEDSPEC, "compile", SPEC, "-o", folder / "dataset"], environment)
        seconds = {"alone": measure([sys.executable, "-m", __spec__.name, folder / "dataset"]).seconds}
        for precision in ("auto", "float32"):
            command = [*PEDSPEC, "bench", file, "-o", folder / precision, "--set", f"detector.precision={precision}"]
            seconds[f"bench, {precision}"] = measure(command, environment).seconds
    for name, taken in seconds.items():
        print(f"{name}: {taken:.1f} s, {taken / seconds['alone']:.2f} of Ultralytics alone")


if __name__ == "__main__":
    alone(Path(sys.argv[1])) if sys.argv[1:] else main()
