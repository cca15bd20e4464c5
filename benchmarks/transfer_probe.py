"""A quick stand-in for the trainings of `transfer-2d`: a linear detector on a frozen ResNet-18's features.

    python -m benchmarks.transfer_probe STREETS_ROOT FOLDER DATASET...

BDD100K's training frames are halved by video. The detector learns from tiles of one half (`real`), of each compiled
DATASET's train split (`synthetic`), and of both (`mixed`), and is scored on tiles of the other half. No test frame is
opened. FOLDER keeps the real tiles' features for the next run.
"""

import contextlib
import io
import json
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import timm
import torch
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate
from torchvision.ops import box_convert, box_iou, nms, ps_roi_align

import pedspec
from pedspec_yolo.examples import read_examples
from pedspec_yolo.tiles import cut_tiles

SIZE, TILES, MIN_HEIGHT_PX = 256, 300, 40
BINS = (6, 3)  # rows and columns that a window and its surroundings are pooled into
STEPS, BATCH = 300, 8  # the same for every row, as in the trainings
Tile = dict[str, Tensor]  # "fine" and "coarse" features, and the boxes of "people" and "ignored"


@cache
def windows() -> Tensor:
    """(windows, 4): upright boxes of every height that is scored, all over a tile."""
    rows = []
    for height in np.geomspace(MIN_HEIGHT_PX, SIZE * 0.9, 8):
        centres = (torch.arange(0, SIZE, step) for step in (height / 8, height / 5))
        grid = torch.cartesian_prod(*centres)
        rows.append(torch.cat([grid, torch.tensor([0.4 * height, height]).expand_as(grid)], 1))
    return box_convert(torch.cat(rows).float(), "cxcywh", "xyxy")


@torch.no_grad()
def describe(dataset: Path, split: str) -> list[Tile]:
    network: Any = timm.create_model("resnet18.a1_in1k", pretrained=True, features_only=True, out_indices=(2, 3))
    network.eval().to(memory_format=torch.channels_last)
    mean, deviation = (torch.tensor(network.pretrained_cfg[name]) for name in ("mean", "std"))
    described = []
    with TemporaryDirectory() as scratch:
        for tile in cut_tiles(read_examples(dataset, split), TILES, SIZE, 0, Path(scratch)):
            pixels = (torch.from_numpy(tile.pixels()).flip(2) / 255 - mean) / deviation
            fine, coarse = (level[0].half() for level in network(pixels[None].permute(0, 3, 1, 2)))
            people, regions = torch.from_numpy(tile.people), torch.from_numpy(tile.ignored)
            tall = people[:, 3] - people[:, 1] >= MIN_HEIGHT_PX
            ignored = torch.cat([regions, people[~tall]])
            described.append({"fine": fine, "coarse": coarse, "people": people[tall], "ignored": ignored})
    return described


def targets(tile: Tile) -> Tensor:
    """For each window: 1 on a person, 0 on background, and NaN where it is neither."""

    def best_overlap(boxes: Tensor) -> Tensor:
        return box_iou(windows(), torch.cat([boxes, torch.zeros(1, 4)])).amax(1)

    person, region = best_overlap(tile["people"]), best_overlap(tile["ignored"])
    return torch.where(person >= 0.55, 1.0, torch.where((person < 0.35) & (region < 0.1), 0.0, torch.nan))


class Probe(nn.Module):
    """A window's score is linear in the features of its bins, so each bin's share is mapped once for all windows."""

    def __init__(self, like: Tile) -> None:
        super().__init__()
        self.maps = nn.ModuleDict(
            {name: nn.Conv2d(len(like[name]), BINS[0] * BINS[1], 1, bias=False) for name in ("fine", "coarse")}
        )
        for parameter in self.parameters():
            nn.init.zeros_(parameter)
        self.bias = nn.Parameter(torch.tensor(-5.0))
        surroundings = box_convert(windows(), "xyxy", "cxcywh") * torch.tensor([1, 1, 1.8, 1.3])
        self.pooled = box_convert(surroundings, "cxcywh", "xyxy")

    def forward(self, tiles: list[Tile]) -> Tensor:
        """(tiles, windows) of logits."""
        fine, coarse = (each(torch.stack([tile[name] for tile in tiles]).float()) for name, each in self.maps.items())
        maps = fine + interpolate(coarse, scale_factor=2, mode="bilinear")
        bins = ps_roi_align(maps, [self.pooled] * len(tiles), BINS, maps.shape[-1] / SIZE, sampling_ratio=1)
        return bins.sum((1, 2, 3)).view(len(tiles), -1) + self.bias


def fit(tiles: list[Tile]) -> Probe:
    probe, wanted = Probe(tiles[0]), torch.stack([targets(tile) for tile in tiles])
    optimiser = torch.optim.Adam(probe.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, STEPS)
    for batch in np.resize(np.random.default_rng(0).permutation(len(tiles)), (STEPS, BATCH)).tolist():
        known = ~wanted[batch].isnan()
        optimiser.zero_grad()
        logits = probe([tiles[index] for index in batch])
        binary_cross_entropy_with_logits(logits[known], wanted[batch][known], reduction="sum").backward()
        optimiser.step()
        schedule.step()
    return probe


@torch.no_grad()
def ap50(probe: Probe, tiles: list[Tile]) -> float:
    def rows(image: int, boxes: Tensor, key: str, values: list[Any]) -> list[dict[str, Any]]:
        pairs = zip(box_convert(boxes, "xyxy", "xywh").tolist(), values, strict=True)
        return [{"image_id": image, "category_id": 1, "area": 1, "bbox": box, key: value} for box, value in pairs]

    truths, found = [], []
    for image, tile in enumerate(tiles):
        for crowd, name in enumerate(("people", "ignored")):
            truths += rows(image, tile[name], "iscrowd", [crowd] * len(tile[name]))
        scores, best = probe([tile])[0].topk(300)
        kept = nms(windows()[best], scores, 0.3)
        found += rows(image, windows()[best[kept]].clamp(0, SIZE), "score", scores[kept].tolist())
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO()
        coco.dataset = {
            "images": [{"id": image} for image in range(len(tiles))],
            "categories": [{"id": 1}],
            "annotations": [truth | {"id": number} for number, truth in enumerate(truths, 1)],
        }
        coco.createIndex()
        evaluation = COCOeval(coco, coco.loadRes(found), "bbox")
        evaluation.params.iouThrs = np.array([0.5])
        evaluation.evaluate()
        evaluation.accumulate()
    return round(100 * float(evaluation.eval["precision"][0, :, 0, 0, -1].mean()), 1)


def real_halves(streets: Path, folder: Path) -> list[list[Tile]]:
    if not (kept := folder / "features.pt").exists():
        labels = streets.resolve() / "bdd100k/annotations/instances_train.json"
        source = {"format": "coco", "path": str(labels), "split": {"train": "50%", "val": "50%"}}
        splits = {name: {"mix": {"bdd100k": "all"}} for name in ("train", "val")}
        folder.mkdir(parents=True, exist_ok=True)
        spec = folder / "halves.yaml"
        spec.write_text(json.dumps({"pedspec": 1, "sources": {"bdd100k": source}, "splits": splits, "exports": []}))
        pedspec.compile(spec, folder / "halves")
        torch.save([describe(folder / "halves", split) for split in splits], kept)
    return torch.load(kept)


def main(streets: str, folder: str, *datasets: str) -> None:
    real, held_out = real_halves(Path(streets), Path(folder))
    print(f"real: {ap50(fit(real), held_out)}", flush=True)
    for dataset in datasets:
        tiles = describe(Path(dataset), "train")
        for row, taught in (("synthetic", tiles), ("mixed", real + tiles)):
            print(f"{row}, {dataset}: {ap50(fit(taught), held_out)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
