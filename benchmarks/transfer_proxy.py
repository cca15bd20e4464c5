"""A quick stand-in for the trainings of `transfer-2d`: a far smaller detector, trained from nothing on the same tiles.

    python -m benchmarks.transfer_proxy STREETS_ROOT FOLDER DATASET...

It learns from the train split of each compiled DATASET, and is scored on tiles of BDD100K's training frames. No test
frame is opened. FOLDER keeps the real tiles for the next run.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate
from torchvision.ops import box_area, box_iou, generalized_box_iou_loss, nms

import pedspec
from pedspec.backend.networks import has_bfloat16
from pedspec_yolo.examples import read_examples
from pedspec_yolo.tiles import cut_tiles

SIZE, TILES, MIN_HEIGHT_PX, STRIDE = 192, 2000, 40, 8
STEPS, BATCH = 1500, 16
Tile = dict[str, Tensor]  # "pixels", and the boxes of "people" and "ignored"
CELLS = (torch.cartesian_prod(*[torch.arange(SIZE // STRIDE)] * 2).flip(1) + 0.5) * STRIDE  # (cells, 2) centres


def tiles_of(dataset: Path) -> list[Tile]:
    with TemporaryDirectory() as scratch:
        return [
            {"pixels": torch.from_numpy(tile.pixels())}
            | {"people": torch.from_numpy(tile.people), "ignored": torch.from_numpy(tile.ignored)}
            for tile in cut_tiles(read_examples(dataset), TILES, SIZE, 0, Path(scratch))
        ]


def block(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.SiLU())


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # It starts as finely as YOLO does, or it would not notice how sharp or how noisy a camera is.
        self.fine = nn.Sequential(block(3, 16, 2), block(16, 32, 2), block(32, 64, 2), block(64, 48))
        self.middle = nn.Sequential(block(48, 96, 2), block(96, 96))
        self.coarse = nn.Sequential(block(96, 96, 2), block(96, 96), block(96, 96))
        self.joined = block(96, 48)
        self.head = nn.Sequential(block(48, 48), nn.Conv2d(48, 5, 1))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """(tiles, cells) logits and (tiles, cells, 4) boxes, from (tiles, size, size, 3) grey levels."""
        with torch.autocast("cpu", torch.bfloat16, has_bfloat16(torch.device("cpu"))):
            fine = self.fine(pixels.permute(0, 3, 1, 2))
            middle = self.middle(fine)
            joined = self.joined(middle + interpolate(self.coarse(middle), scale_factor=2))
            outputs = self.head(fine + interpolate(joined, scale_factor=2))
        outputs = outputs.float().flatten(2).transpose(1, 2)
        reach = outputs[..., 1:].clamp(max=4).exp() * torch.tensor([-12, -30, 12, 30])
        return outputs[..., 0] - 4, CELLS.repeat(1, 2) + reach


def targets(tile: Tile) -> tuple[Tensor, Tensor]:
    """Each cell's label, which is 1 at a person's middle, 0 on background and NaN in an ignored region, and its box."""
    people = torch.cat([tile["people"], torch.tensor([[-99.0, -99, -98, -98]])])
    middles, sides = (people[:, :2] + people[:, 2:]) / 2, people[:, 2:] - people[:, :2]
    apart = ((CELLS[:, None] - middles).abs() / (sides / 5).clamp(min=0.6 * STRIDE)).amax(2)
    nearest, person = apart.min(1)
    ignored = ((CELLS[:, None] > tile["ignored"][:, :2]) & (CELLS[:, None] < tile["ignored"][:, 2:])).all(2).any(1)
    return torch.where(nearest < 1, 1.0, torch.where(ignored, torch.nan, 0.0)), people[person]


def mirrored(tile: Tile) -> Tile:
    boxes = {name: tile[name][:, [2, 1, 0, 3]] for name in ("people", "ignored")}
    for each in boxes.values():
        each[:, ::2] = SIZE - each[:, ::2]
    return {"pixels": tile["pixels"].flip(1), **boxes}


def fit(tiles: list[Tile], seed: int) -> Detector:
    torch.manual_seed(seed)
    detector = Detector().to(memory_format=torch.channels_last)
    tiles = [*tiles, *map(mirrored, tiles)]
    pixels = torch.stack([tile["pixels"] for tile in tiles])
    labels, boxes = map(torch.stack, zip(*map(targets, tiles), strict=True))
    optimiser = torch.optim.AdamW(detector.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, STEPS, pct_start=0.1)
    order = torch.cat([torch.randperm(len(pixels)) for _ in range(STEPS * BATCH // len(pixels) + 1)])
    for batch in order.split(BATCH)[:STEPS]:
        logits, found = detector(pixels[batch] * (1 + 0.4 * (2 * torch.rand(BATCH, 1, 1, 1) - 1)))
        known, people = ~labels[batch].isnan(), labels[batch] == 1
        loss = binary_cross_entropy_with_logits(logits[known], labels[batch][known], reduction="sum")
        loss += 2 * generalized_box_iou_loss(found[people], boxes[batch][people], "sum")
        optimiser.zero_grad()
        (loss / people.sum().clamp(min=1)).backward()
        optimiser.step()
        schedule.step()
    return detector.eval()


@torch.no_grad()
def ap50(detector: Detector, tiles: list[Tile]) -> float:
    """All-point AP. A box on an ignored region, or on somebody under 40 pixels, counts neither way."""
    outcomes, wanted = [], 0
    for tile in tiles:
        [logits], [boxes] = detector(tile["pixels"][None].float())
        best = logits.topk(100).indices
        best = best[nms(boxes[best], logits[best], 0.4)][:20]
        boxes, tall = boxes[best].clamp(0, SIZE), tile["people"][:, 3] - tile["people"][:, 1] >= MIN_HEIGHT_PX
        people, ignored = tile["people"][tall], torch.cat([tile["ignored"], tile["people"][~tall]])
        inside = torch.minimum(boxes[:, None, 2:], ignored[:, 2:]) - torch.maximum(boxes[:, None, :2], ignored[:, :2])
        excused = (inside.clamp(min=0).prod(2) > box_area(boxes)[:, None] / 2).any(1)
        excused |= boxes[:, 3] - boxes[:, 1] < 0.8 * MIN_HEIGHT_PX
        free, wanted = np.ones(len(people)), wanted + len(people)
        for logit, overlaps, excuse in zip(logits[best].tolist(), box_iou(boxes, people).numpy(), excused, strict=True):
            if hit := (overlaps * free).max(initial=0) >= 0.5:
                free[(overlaps * free).argmax()] = 0
            if hit or not excuse:
                outcomes.append((logit, hit))
    hits = np.array([hit for _, hit in sorted(outcomes, reverse=True)])
    precisions = np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[::-1]
    return 100 * float(precisions[hits].sum()) / wanted


def real_tiles(streets: Path, folder: Path) -> list[Tile]:
    if not (kept := folder / "tiles.pt").exists():
        sources = {"bdd100k": {"format": "coco", "path": str(streets.resolve() / "bdd100k")}}
        splits = {"train": {"mix": {"bdd100k": "all"}}}
        folder.mkdir(parents=True, exist_ok=True)
        spec = folder / "real.yaml"
        spec.write_text(json.dumps({"pedspec": 1, "sources": sources, "splits": splits, "exports": []}))
        pedspec.compile(spec, folder / "real")
        torch.save(tiles_of(folder / "real"), kept)
    return torch.load(kept)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("streets", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("datasets", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    real = real_tiles(arguments.streets, arguments.folder)
    for dataset in arguments.datasets:
        start = time.process_time()
        score = ap50(fit(tiles_of(dataset), arguments.seed), real)
        print(f"{dataset}: {score:.1f}, in {time.process_time() - start:.0f} CPU s", flush=True)


if __name__ == "__main__":
    main()
