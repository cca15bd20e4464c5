"""Train SECOND on a compiled dataset and print its AP at a 3D IoU of 0.5.

python benchmarks/second.py DATASET [--split val] [--threads 1] [--set width=0.25 ...]
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import yaml

import pedspec
from pedspec.backend.detectors import Detection, Training
from pedspec.backend.protocols import Setup
from pedspec.model.overlap import box_rows, iou_3d
from pedspec_second.backend import Second


def average_precision(found: Iterable[Detection], dataset: Path, split: str, iou: float) -> float:
    """Over 101 recall points. Every labelled person counts, however far or hidden."""
    frames = pedspec.open_dataset(dataset).frames(split)
    left = {frame.id: box_rows(person.box3d for person in frame.labels.people if person.box3d) for frame in frames}
    people = sum(map(len, left.values()))
    hits = []
    for detection in sorted(found, key=lambda detection: -detection.score):
        assert detection.box3d
        overlap = iou_3d(box_rows([detection.box3d]), left[detection.frame])
        hits.append(overlap.max(initial=0) >= iou)
        if hits[-1]:
            left[detection.frame] = np.delete(left[detection.frame], overlap.argmax(), axis=0)
    right = np.cumsum(hits)
    precision = right / np.arange(1, len(hits) + 1)
    return float(np.mean([precision[right >= recall * people].max(initial=0) for recall in np.linspace(0, 1, 101)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--split", default="val", help="the split to score; `train` checks overfitting")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--set", nargs="*", default=[], metavar="OPTION=VALUE")
    arguments = parser.parse_args()
    options = {name: yaml.safe_load(value) for name, value in (pair.split("=") for pair in arguments.set)}

    def on_epoch(done: int, epochs: int, loss: float) -> None:
        print(f"epoch {done} of {epochs}: loss {loss:.3f}, {time.process_time():.0f} CPU s", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        second = Second(Setup(options, Path(folder), arguments.threads))
        began, began_cpu = time.perf_counter(), time.process_time()
        weights = second.train(Training(arguments.dataset, 0, Path(folder), None, on_epoch))
        print(f"training: {time.perf_counter() - began:.0f} s, {time.process_time() - began_cpu:.0f} CPU s")
        found = list(second.predict(weights, arguments.dataset, arguments.split))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")
    for iou in (0.25, 0.5):
        print(f"AP at 3D IoU {iou}: {average_precision(found, arguments.dataset, arguments.split, iou):.3f}")


if __name__ == "__main__":
    main()
