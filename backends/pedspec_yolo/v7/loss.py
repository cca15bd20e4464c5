"""The OTA loss: each box takes the predictions that already suit it best."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import one_hot
from torchvision.ops import box_iou

from pedspec_yolo.library import bbox_iou, ops
from pedspec_yolo.v7.head import ANCHORS, STRIDES, Slots, flatten

_LEVEL_WEIGHTS = (4.0, 1.0, 0.4)  # of objectness at each stride, as in the original


@dataclass(frozen=True)
class Truth:
    image: Tensor  # (boxes,)
    kind: Tensor  # (boxes,): the class
    boxes_px: Tensor  # (boxes, 4): centre and size


def ota_loss(
    logits: Sequence[Tensor], anchors_px: Tensor, truth: Truth, gains: Sequence[float], ignored: Tensor | None = None
) -> Tensor:
    """`gains` are those of box, class and objectness, as stated for 80 classes and 640 pixels.

    `ignored` is (images, slots): those that are no background, if no box takes them.
    """
    flat, slots = flatten(logits), Slots.of(logits, anchors_px)
    images, classes = len(flat), flat.shape[2] - 5
    box, slot = _assign(flat.detach(), slots, truth, *_candidates(logits, anchors_px, truth))
    image, taken = truth.image[box], slots[slot]
    positives = flat[image, slot]
    overlap = bbox_iou(taken.boxes_px(positives) / taken.stride, truth.boxes_px[box] / taken.stride, CIoU=True)[:, 0]

    # Where two boxes share a slot's objectness, the better overlap counts, whatever their order.
    wanted = torch.zeros_like(flat[..., 4]).flatten()
    wanted = wanted.scatter_reduce(0, image * flat.shape[1] + slot, overlap.detach(), "amax").view(images, -1)
    objectness = cross_entropy(flat[..., 4], wanted, reduction="none")
    if ignored is not None:
        objectness = objectness.masked_fill(ignored & (wanted == 0), 0)
    kinds = cross_entropy(positives[:, 5:], one_hot(truth.kind[box], classes).float(), reduction="none").mean(1)

    size_px = max(logits[0].shape[1:3]) * STRIDES[0]
    of_positives = gains[0] * (1 - overlap) + (gains[1] * classes / 80 if classes > 1 else 0) * kinds
    total = flat.new_zeros(())
    for stride, weight in zip(STRIDES, _LEVEL_WEIGHTS, strict=True):
        here = taken.stride[:, 0] == stride
        total += of_positives[here].sum() / here.sum().clamp(min=1)
        total += gains[2] * (size_px / 640) ** 2 * weight * objectness[:, slots.stride[:, 0] == stride].mean()
    return total * images


def _candidates(logits: Sequence[Tensor], anchors_px: Tensor, truth: Truth) -> tuple[Tensor, Tensor]:
    """Pairs of a box and a slot: an anchor of about its size, in its cell or in one of the two nearest."""
    boxes, slots, first = [], [], 0
    for level, anchors, stride in zip(logits, anchors_px, STRIDES, strict=True):
        rows, columns = level.shape[1:3]
        ratio = truth.boxes_px[:, None, 2:] / anchors
        fits = torch.maximum(ratio, 1 / ratio).amax(2) < 4  # (boxes, anchors)
        centre, last = truth.boxes_px[:, :2] / stride, anchors.new_tensor([columns - 1, rows - 1])
        own = torch.minimum(centre.floor().clamp(min=0), last)
        towards = (centre - own - 0.5).sign()
        cells = own[:, None] + towards[:, None] * anchors.new_tensor([[0, 0], [1, 0], [0, 1]])  # (boxes, 3, 2)
        exists = ((cells >= 0) & (cells <= last)).all(2)
        exists[:, 1:] &= towards != 0
        box, cell, anchor = (exists[:, :, None] & fits[:, None]).nonzero().T
        column, row = cells[box, cell].long().T
        boxes.append(box)
        slots.append(first + (row * columns + column) * ANCHORS + anchor)
        first += rows * columns * ANCHORS
    return torch.cat(boxes), torch.cat(slots)


def _assign(flat: Tensor, slots: Slots, truth: Truth, proposer: Tensor, slot: Tensor) -> tuple[Tensor, Tensor]:
    """The positives, as pairs of a box and a slot. A slot that two boxes propose is in an image's pool twice."""
    image = truth.image[proposer]
    logits = flat[image, slot]
    corners, true_corners = ops.xywh2xyxy(slots[slot].boxes_px(logits)), ops.xywh2xyxy(truth.boxes_px)
    belief = (logits[:, 5:].sigmoid() * logits[:, 4:5].sigmoid()).sqrt().clamp(1e-7, 1 - 1e-7)
    # The cross entropy with each class's one-hot row: (candidates, classes).
    class_cost = -(-belief).log1p().sum(1, keepdim=True) - belief.logit()
    owner = torch.full_like(slot, -1)
    for index in image.unique():
        pool, boxes = (image == index).nonzero()[:, 0], (truth.image == index).nonzero()[:, 0]
        overlap = box_iou(true_corners[boxes], corners[pool]).nan_to_num()
        cost = class_cost[pool][:, truth.kind[boxes]].T - 3 * (overlap + 1e-8).log()
        wanted = overlap.topk(min(10, len(pool))).values.sum(1, keepdim=True).floor().clamp(min=1)
        takes = cost.argsort(dim=1, stable=True).argsort(dim=1) < wanted
        takers = takes.sum(0)
        winner = torch.where(takers > 1, cost.argmin(0), takes.byte().argmax(0))
        owner[pool] = torch.where(takers > 0, boxes[winner], -1)
    return owner[owner >= 0], slot[owner >= 0]
