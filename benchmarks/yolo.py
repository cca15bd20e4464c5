"""Show that the camera detectors learn: AP50 by pycocotools on 8 frames learned by heart, and on unseen frames.

python benchmarks/yolo.py FOLDER [RUN...]

The frames of yolo.yaml are compiled into FOLDER, and kept there. The runs are those of yolo_runs.yaml.
"""

import io
import resource
import sys
import time
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import pedspec
from pedspec.backend.detectors import Detection, Training
from pedspec.backend.protocols import Setup
from pedspec_yolo.backend import Yolo

HERE = Path(__file__).parent
# For each kind of run: the changes to the spec, and the split that is scored.
DATASETS = {"heart": (["splits={train: {frames: 8}}"], "train"), "unseen": ([], "val")}


def compiled(folder: Path, kind: str) -> Path:
    if not (folder / kind).exists():
        pedspec.compile(HERE / "yolo.yaml", folder / kind, overrides=DATASETS[kind][0], jobs=1)
    return folder / kind


def ap50(found: Iterable[Detection], dataset: Path, split: str) -> float:
    with redirect_stdout(io.StringIO()):
        truth = COCO(dataset / "coco" / f"{split}.json")
        ids = {Path(image["file_name"]).stem[:6]: image["id"] for image in truth.imgs.values()}
        [category] = truth.cats
        rows = np.array([[ids[each.frame], *each.box, each.score, category] for each in found if each.box])
        if not len(rows):
            return 0
        rows[:, 3:5] -= rows[:, 1:3]
        scorer = COCOeval(truth, truth.loadRes(rows), "bbox")
        scorer.evaluate()
        scorer.accumulate()
        scorer.summarize()
    return scorer.stats[1]


def main(folder: str, *names: str) -> None:
    runs = yaml.safe_load((HERE / "yolo_runs.yaml").read_bytes())
    for name in names or runs:
        kind = name.partition("/")[0]
        dataset, split = compiled(Path(folder), kind), DATASETS[kind][1]
        with TemporaryDirectory() as scratch:
            yolo, began = Yolo(Setup(runs[name], Path(scratch))), time.process_time()
            weights = yolo.train(Training(dataset, 0, Path(scratch), None, lambda *_: None))
            seconds = time.process_time() - began
            score = ap50(yolo.predict(weights, dataset, split), dataset, split)
        peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"{name}: AP50 {score:.3f} after {seconds:.0f} CPU s on one thread; peak so far {peak_gb:.1f} GB",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
