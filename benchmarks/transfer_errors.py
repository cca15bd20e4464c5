"""Contact sheets of the real pedestrians that a detector misses, and of what it takes for one.

    python -m benchmarks.transfer_errors WEIGHTS DATASET SPLIT FOLDER

WEIGHTS are a row's from `pedspec bench`, and DATASET is compiled. FOLDER gets misses.png, with the tallest first, and
false.png, with the surest first. The captions are frame ids, and errors.csv lists every error with its box.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torchvision.ops import box_area, box_iou

import pedspec
from pedspec.backend.protocols import Setup
from pedspec_yolo.backend import Yolo
from pedspec_yolo.examples import Example, Pixels, read_examples

MIN_SCORE, MIN_HEIGHT_PX = 0.25, 40
SIDE_PX, ROWS, COLUMNS = 128, 8, 12


class Error(NamedTuple):
    rank: float  # a miss's height in pixels, or a false positive's score
    frame: str
    box: list[float]
    example: Example


def errors(frame: str, example: Example, found: list[list[float]]) -> tuple[list[Error], list[Error]]:
    """The misses and the false positives. A second box on a person who was found is neither."""
    boxes, scores = torch.tensor(found).reshape(-1, 5).split([4, 1], 1)
    people, regions = torch.from_numpy(example.people), torch.from_numpy(example.ignored)
    heights = people[:, 3] - people[:, 1]
    regions = torch.cat([regions, people[heights < MIN_HEIGHT_PX]])
    hits = box_iou(boxes, people) >= 0.5
    sides = torch.minimum(boxes[:, None, 2:], regions[:, 2:]) - torch.maximum(boxes[:, None, :2], regions[:, :2])
    excused = (sides.clamp(min=0).prod(2) >= 0.5 * box_area(boxes)[:, None]).any(1)

    def listed(ranks: torch.Tensor, corners: torch.Tensor, chosen: torch.Tensor) -> list[Error]:
        pairs = zip(ranks[chosen].tolist(), corners[chosen].tolist(), strict=True)
        return [Error(rank, frame, box, example) for rank, box in pairs]

    missed, false = ~hits.any(0) & (heights >= MIN_HEIGHT_PX), ~hits.any(1) & ~excused
    return listed(heights, people, missed), listed(scores[:, 0], boxes, false)


def sheet(listed: list[Error]) -> Pixels:
    cells = np.zeros((ROWS * COLUMNS, SIDE_PX, SIDE_PX, 3), np.uint8)
    for cell, error in zip(cells, listed, strict=False):
        box = np.reshape(error.box, (2, 2))
        scale = SIDE_PX / (1.5 * (box[1] - box[0]).max())
        shift = SIDE_PX / 2 - box.mean(0) * scale
        cell[:] = cv2.warpAffine(error.example.pixels(), np.c_[np.eye(2) * scale, shift], (SIDE_PX, SIDE_PX))
        corner, opposite = np.rint(box * scale + shift).astype(int).tolist()
        cv2.rectangle(cell, corner, opposite, (0, 0, 255))
        cv2.putText(cell, error.frame, (2, 11), cv2.FONT_HERSHEY_PLAIN, 0.9, (0, 255, 255))
    return np.vstack([np.hstack(list(row)) for row in np.split(cells, ROWS)])


def main(weights: Path, dataset: Path, split: str, folder: Path) -> None:
    found = defaultdict(list)
    for each in Yolo(Setup({"min_score": MIN_SCORE}, folder)).predict(weights, dataset, split):
        found[each.frame].append([*(each.box or ()), each.score])
    examples = {example.key: example for example in read_examples(dataset, split)}
    kinds: dict[str, list[Error]] = {"misses": [], "false": []}
    for frame in pedspec.open_dataset(dataset).frames(split):
        example = examples[frame.images[frame.rig.cameras[0].name].key]
        for listed, more in zip(kinds.values(), errors(frame.id, example, found[frame.id]), strict=True):
            listed += more
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "errors.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["kind", "frame", "height_or_score", "left", "top", "right", "bottom"])
        for kind, listed in kinds.items():
            listed.sort(key=lambda error: -error.rank)
            table.writerows([kind, error.frame, *np.round([error.rank, *error.box], 2)] for error in listed)
            cv2.imwrite(str(folder / f"{kind}.png"), sheet(listed))
            print(f"{kind}: {len(listed)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], Path(sys.argv[4]))
