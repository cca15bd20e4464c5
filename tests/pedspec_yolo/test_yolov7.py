import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pedspec_yolo import catalogue
from pedspec_yolo.v7.blocks import Maker, Pyramid
from pedspec_yolo.v7.detector import VARIANTS, Yolov7
from pedspec_yolo.v7.loss import Truth, ota_loss

ANCHORS = VARIANTS["yolov7"]["anchors"]
SIZE = 96


@pytest.mark.parametrize(
    ("name", "classes", "count"),
    [
        ("yolov7", 80, 37_622_682),
        ("yolov7", 1, 37_196_556),
        ("yolov7-tiny", 80, 6_228_762),
        ("yolov7-tiny", 1, 6_014_988),
    ],
)
def test_the_networks_have_the_originals_parameter_counts(name, classes, count):
    with torch.device("meta"):
        assert sum(parameter.numel() for parameter in Yolov7(name, 1, classes).parameters()) == count


@pytest.mark.parametrize("name", VARIANTS)
def test_fusing_changes_no_prediction(name):
    model, images = catalogue.build(name, 0.1), torch.rand(2, 3, 64, 96, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        model(images)  # moves batch norm's statistics
        before = model.eval().candidates(images)
        model.fuse()
        torch.testing.assert_close(model.candidates(images), before, atol=1e-3, rtol=1e-4)
    assert before.shape == (2, 3 * (8 * 12 + 4 * 6 + 2 * 3), 5)


def test_the_pyramid_pools_over_5_9_and_13_cells():
    pyramid = Pyramid(Maker(1, torch.nn.SiLU), 8, 8, tiny=False)
    pyramid.before, seen = torch.nn.Identity(), []
    pyramid.after.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs))
    pyramid(x := torch.rand(1, 8, 20, 20))
    assert torch.equal(seen[0], torch.cat([torch.max_pool2d(x, k, 1, k // 2) for k in (1, 5, 9, 13)], 1))


def test_logits_of_zero_are_anchors_at_the_cells_centres():
    model = catalogue.build("yolov7", 0.1).eval()
    for level in model.levels:
        level.factor.data.zero_()
    found = model.candidates(torch.zeros(1, 3, 64, 64))[0].tolist()
    assert found[3 * 9 + 1] == [12, 12, 19, 36, 0.5]
    assert found[-1] == [48, 48, 459, 401, 0.5]


# The loss once more, one number at a time.


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def bce(p, target):
    return -target * math.log(p) - (1 - target) * math.log(1 - p)


def iou(a, b):
    width = min(a[0] + a[2] / 2, b[0] + b[2] / 2) - max(a[0] - a[2] / 2, b[0] - b[2] / 2)
    height = min(a[1] + a[3] / 2, b[1] + b[3] / 2) - max(a[1] - a[3] / 2, b[1] - b[3] / 2)
    shared = max(width, 0) * max(height, 0)
    return shared / (a[2] * a[3] + b[2] * b[3] - shared)


def ciou(a, b):
    width = max(a[0] + a[2] / 2, b[0] + b[2] / 2) - min(a[0] - a[2] / 2, b[0] - b[2] / 2)
    height = max(a[1] + a[3] / 2, b[1] + b[3] / 2) - min(a[1] - a[3] / 2, b[1] - b[3] / 2)
    shape = 4 / math.pi**2 * (math.atan(b[2] / b[3]) - math.atan(a[2] / a[3])) ** 2
    return iou(a, b) - math.dist(a[:2], b[:2]) ** 2 / (width**2 + height**2) - shape**2 / (1 - iou(a, b) + shape)


def candidates(box):
    for level, stride in enumerate((8, 16, 32)):
        x, y = box[0] / stride, box[1] / stride
        column, row = int(x), int(y)
        beside, above = column + (-1 if x % 1 < 0.5 else 1), row + (-1 if y % 1 < 0.5 else 1)
        for cell in [(row, column), (row, beside), (above, column)]:
            for anchor, (width, height) in enumerate(ANCHORS[level]):
                inside = all(0 <= index < SIZE // stride for index in cell)
                if inside and 1 / 4 < box[2] / width < 4 and 1 / 4 < box[3] / height < 4:
                    yield level, *cell, anchor


def literal_loss(logits, people, classes):
    def output(image, level, row, column, anchor):
        return [sigmoid(x) for x in logits[level][image][row][column][anchor]]

    def decoded(image, level, row, column, anchor):
        p, stride, (width, height) = output(image, level, row, column, anchor), 8 << level, ANCHORS[level][anchor]
        x, y = (2 * p[0] - 0.5 + column) * stride, (2 * p[1] - 0.5 + row) * stride
        return x, y, (2 * p[2]) ** 2 * width, (2 * p[3]) ** 2 * height

    def cost(image, slot, kind, box):
        p = output(image, *slot)
        wrong = sum(bce(math.sqrt(p[5 + each] * p[4]), each == kind) for each in range(classes))
        return wrong - 3 * math.log(iou(decoded(image, *slot), box) + 1e-8)

    positives = []
    for image, boxes in enumerate(people):
        pool = [slot for _, box in boxes for slot in candidates(box)]
        takers = [[] for _ in pool]
        for kind, box in boxes:
            count = max(1, int(sum(sorted(iou(decoded(image, *slot), box) for slot in pool)[-10:])))
            for _, index in sorted((cost(image, slot, kind, box), index) for index, slot in enumerate(pool))[:count]:
                takers[index].append((kind, box))
        for slot, taken in zip(pool, takers, strict=True):
            if len(taken) > 1:
                taken = [min((cost(image, slot, *person), person) for person in boxes)[1]]
            positives += [(image, slot, *person) for person in taken]

    total = 0
    for level, weight in enumerate((4.0, 1.0, 0.4)):
        own, targets = [positive for positive in positives if positive[1][0] == level], {}
        for image, slot, kind, box in own:
            overlap = ciou(decoded(image, *slot), box)
            targets[image, slot] = max(overlap, targets.get((image, slot), 0))
            total += 0.05 * (1 - overlap) / len(own)
            if classes > 1:
                wrong = sum(bce(p, each == kind) for each, p in enumerate(output(image, *slot)[5:])) / classes
                total += 0.3 * classes / 80 * wrong / len(own)
        cells = range(SIZE // (8 << level))
        slots = [(level, row, column, anchor) for row in cells for column in cells for anchor in range(3)]
        terms = [bce(output(i, *slot)[4], targets.get((i, slot), 0)) for i in range(len(people)) for slot in slots]
        total += 0.7 * (SIZE / 640) ** 2 * weight * sum(terms) / len(terms)
    return total * len(people)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from([1, 3]), st.lists(st.integers(0, 7), min_size=1, max_size=3))
def test_the_loss_equals_a_literal_transcription(seed, classes, counts):
    rng = torch.Generator().manual_seed(seed)
    logits = [
        torch.randn(len(counts), cells, cells, 3, 5 + classes, generator=rng, dtype=torch.float64)
        for cells in (12, 6, 3)
    ]
    image = torch.arange(len(counts)).repeat_interleave(torch.tensor(counts))
    # In turn a crowd, whose people compete for slots, and people out to the image's edges.
    spread = SIZE if seed % 2 else 20
    boxes = torch.rand(len(image), 4, generator=rng, dtype=torch.float64) * torch.tensor([spread, spread, 60, 90])
    boxes[:, 2:] += 2
    kind = torch.randint(classes, (len(image),), generator=rng)
    people = [list(zip(kind[image == i].tolist(), boxes[image == i].tolist(), strict=True)) for i in range(len(counts))]
    loss = ota_loss(logits, torch.tensor(ANCHORS).double(), Truth(image, kind, boxes), (0.05, 0.3, 0.7))
    assert loss.item() == pytest.approx(literal_loss([level.tolist() for level in logits], people, classes), rel=1e-5)
