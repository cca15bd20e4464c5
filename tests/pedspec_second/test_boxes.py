import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torchvision.ops import sigmoid_focal_loss

from pedspec_second.anchors import NEGATIVE, NEITHER, POSITIVE, Anchors, Targets, fit_shapes
from pedspec_second.detection import suppress
from pedspec_second.loss import summed_loss
from pedspec_second.network import Outputs
from pedspec_second.voxels import Grid

CHILD, ADULT = (0.55, 0.4, 0.35, 1.1), (0.87, 0.8, 0.6, 1.74)
ANCHORS = Anchors(Grid((0, -3.2, -1), (0.05, 0.05, 0.1), (192, 128, 40)), (CHILD, ADULT))
NOWHERE = np.empty((0, 3))


def with_role(targets, role):
    return ANCHORS.boxes(np.flatnonzero(targets.roles == role))


def test_a_few_children_among_many_adults_get_an_anchor():
    heights = np.concatenate([np.random.default_rng(0).normal(1.72, 0.09, 970), np.full(30, 1.1)])
    boxes = np.outer(heights, [0, 0, 0.5, 0.4, 0.3, 1, 0])
    child, adult = fit_shapes(boxes, 2)
    assert child == pytest.approx((0.55, 0.44, 0.33, 1.1), abs=0.03)
    assert adult[3] == pytest.approx(1.72, abs=0.01)


def test_one_person_gives_one_shape():
    assert fit_shapes(np.array([[5, 0, *ADULT, 0]]), 3) == (ADULT,)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.floats(0, 9.59), st.floats(-3.2, 3.19), st.floats(0.1, 1.5), st.floats(0.8, 2), st.floats(-3.14, 3.14))
def test_everyone_has_an_anchor_and_any_that_may_fire_learns_their_box(x, y, length, height, yaw):
    person = np.array([x, y, height / 2, length, 0.3, height, yaw])
    targets = ANCHORS.match(person[None], NOWHERE)
    numbers = np.flatnonzero(targets.roles != NEGATIVE)
    assert POSITIVE in targets.roles
    assert np.array_equal(targets.boxed, numbers)
    # The loss does not tell a heading from its opposite, so the direction alone must.
    for turn in (0, np.pi):
        offsets = targets.offsets + np.array([0, 0, 0, 0, 0, 0, turn])
        assert np.abs(ANCHORS.decode(numbers, offsets, targets.directions) - person).max() < 1e-5


@pytest.mark.parametrize("shape", [CHILD, ADULT])
def test_a_person_is_matched_with_the_anchor_of_their_height(shape):
    targets = ANCHORS.match(np.array([[4.025, 0.025, *shape, 0]]), NOWHERE)
    assert with_role(targets, POSITIVE)[0] == pytest.approx([4.025, 0.025, *shape, 0])
    assert set(with_role(targets, POSITIVE)[:, 5]) == {shape[3]}


def test_anchors_between_the_thresholds_are_neither():
    # 0.3 m off along 0.8 m is an IoU of 5/11.
    targets = ANCHORS.match(np.array([[4.125, 0.025, *ADULT, 0]]), NOWHERE)
    assert [4.425, 0.025, *ADULT, 0] in with_role(targets, NEITHER).round(6).tolist()


def test_unsure_places_are_neither_but_a_labelled_person_there_is_positive():
    unsure = np.array([[4, 0, 1], [40, 0, 1]])
    empty = ANCHORS.match(np.empty((0, 7)), unsure)
    assert np.abs(with_role(empty, NEITHER)[:, :2] - (4, 0)).max() < 0.5
    assert np.abs(with_role(empty, NEGATIVE)[:, :2] - (4, 0)).max(axis=1).min() > 0.7
    assert len(with_role(ANCHORS.match(np.array([[4, 0, *ADULT, 0]]), unsure), POSITIVE))


def test_the_loss_is_focal_plus_box_plus_direction_over_the_positives():
    logits = torch.tensor([[[0.3], [-1.0], [2.0], [9.0]]])
    offsets = torch.zeros(1, 4, 7)
    offsets[0, 0, 0], offsets[0, 1, 6] = 1, torch.pi
    roles = np.array([POSITIVE, POSITIVE, NEGATIVE, NEITHER], np.int8)
    targets = Targets(roles, np.array([0, 1]), np.zeros((2, 7), np.float32), np.array([0, 1]))
    focal = sigmoid_focal_loss(logits[0, :3, 0], torch.tensor([1.0, 1, 0]), reduction="sum").item()
    expected = (focal + 2 * (1 - 1 / 18) + 0.2 * 2 * np.log(2)) / 2
    outputs = Outputs(logits, offsets, torch.zeros(1, 4, 2))
    assert summed_loss(outputs, [targets], (2, 2, 2)).item() == pytest.approx(expected)
    assert summed_loss(outputs, [targets], (1, 2, 0)).item() == pytest.approx((focal + 1 - 1 / 18) / 2)


def test_suppression_goes_by_the_turned_footprint():
    def plank(x, y):
        return [x, y, 0, 4, 0.2, 1, np.pi / 4]

    # The second lies beside the first and the third along it. The fourth touches only the third, which is gone.
    assert suppress(np.array([plank(0, 0), plank(0.5, 0), plank(2, 2), plank(4, 4)])) == [0, 1, 3]
