"""Riders, and people who sit or lie, touch what bears them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from pedspec.model.figure import BONE
from pedspec.model.materials import INDEX
from pedspec.people.gait import draw_pose
from pedspec.people.posing import pose_figure
from pedspec.people.rides import RIDES
from tests.pedspec_anny.test_dressed import assert_covered, first_hits

RIDERS = [
    *(("childrens", 3), ("childrens", 9), ("mountain", 10), ("mountain", 30), ("road", 16), ("road", 45)),
    *(("city", 12), ("city", 85), ("cargo", 35), ("child_seat", 31)),
    *(("motorbike", 18), ("motorbike", 70), ("motor_scooter", 19), ("motor_scooter", 50)),
]
DOWN = np.array([0, 0, -1.0])


@pytest.fixture(scope="module")
def rider(builder, person, plain_face):
    @cache
    def figure(kind, years):
        look = {"ride": RIDES[kind].ride, "ride_kind": kind, "helmet": "yes"}
        look |= dict.fromkeys(("aid", "holding", "headwear"), "none")
        identity = person(years, years, ("female", "male")[years % 2])
        return builder.build(replace(identity, look=tuple(look.items())), plain_face)

    return figure


def pose(activity, seed=0, **changes):
    return replace(draw_pose(activity, np.random.default_rng(seed)), **changes)


def part(figure, body, *bones):
    weights = figure.levels[0].influence[[BONE[bone] for bone in bones]].sum(axis=0)
    return body.mesh.positions[np.flatnonzero(weights > 0.9)]


def gap_below_m(figure, body, point):
    """From a point down to the first thing that is not the person."""
    gear = body.mesh.triangles[len(figure.levels[0].triangles) :]
    return first_hits(body.mesh.positions, gear, np.array([point]), DOWN)[0][0]


@pytest.mark.parametrize(("kind", "years"), RIDERS)
def test_a_rider_is_dressed_and_touches_saddle_pedals_and_bars_all_through_a_turn(rider, kind, years):
    figure, ride = rider(kind, years), RIDES[kind]
    size, ankles = ride.size_for(figure), []
    assert_covered(figure, pose("riding"), 3)
    for phase in np.arange(6) / 6:
        body = pose_figure(figure, pose("riding", phase=phase), 3)
        assert body.mesh.positions[:, 2].min() == pytest.approx(0, abs=0.004)
        assert 0.04 < gap_below_m(figure, body, body.keypoints[11:13].mean(axis=0)) / figure.scale < 0.1
        for side, sign in (("l", 1), ("r", -1)):
            turn = 2 * np.pi * phase
            pedal = np.multiply(ride.foot, (1, sign, 1)) + sign * ride.crank * np.array([np.sin(turn), 0, np.cos(turn)])
            foot = part(figure, body, f"foot_{side}", f"toes_{side}")
            assert np.linalg.norm(foot - size * pedal, axis=1).min() < 0.055 * size
            hand = part(figure, body, f"hand_{side}")
            assert np.linalg.norm(hand - size * np.multiply(ride.grip, (1, sign, 1)), axis=1).min() < 0.03
        ankles.append(body.keypoints[15, 2])
    assert (np.ptp(ankles) > 0.2 * size) == (ride.ride == "bicycle")


@pytest.mark.parametrize(("kind", "years"), RIDERS)
def test_a_rider_who_has_stopped_has_a_foot_on_the_ground(rider, kind, years):
    figure = rider(kind, years)
    body = pose_figure(figure, pose("standing"), 3)
    assert part(figure, body, "foot_l", "toes_l")[:, 2].min() == pytest.approx(0, abs=0.025)


@pytest.mark.parametrize(("kind", "years"), RIDERS[::3])
def test_a_helmet_covers_the_crown_at_every_distance(rider, kind, years):
    for distance_m in (3, 12, 40):
        body = pose_figure(rider(kind, years), pose("riding"), distance_m)
        above = body.keypoints[3:5].mean(axis=0) + np.array([[0, 0.003, 1], [-0.03, 0.02, 1], [0.03, -0.02, 1]])
        _, hit, facing = first_hits(body.mesh.positions, body.mesh.triangles, above, DOWN)
        assert (body.mesh.materials[body.mesh.triangles[hit, 0]] == INDEX["car_paint"]).all() and facing.all()


def test_a_rider_who_leans_left_keeps_the_tyres_on_their_line(rider):
    body = pose_figure(rider("road", 45), pose("riding", bank_rad=0.3), 3)
    lowest, hips = body.mesh.positions[body.mesh.positions[:, 2].argmin()], body.keypoints[11:13].mean(axis=0)
    assert np.abs(lowest[1:]).max() < 0.01 and hips[1] / hips[2] == pytest.approx(np.tan(0.3), abs=0.01)


def test_everyone_who_sits_is_on_the_bench_and_no_foot_is_in_the_ground(crowd):
    for seed, figure in enumerate(crowd[::3]):
        body = pose_figure(figure, pose("sitting", seed), 3)
        hips = body.keypoints[11:13].mean(axis=0)
        gaps_m = [gap_below_m(figure, body, hips + np.array([x, 0, 0])) for x in (-0.02, 0.02)]  # past a slot
        assert 0.04 < min(gaps_m) / figure.scale < 0.1
        assert body.mesh.positions[:, 2].min() > -0.01 and body.wheeled_triangles


def test_everyone_who_lies_rests_on_the_ground_from_head_to_foot(crowd):
    for seed, figure in enumerate(crowd[::2]):
        body = pose_figure(figure, pose("lying", seed), 3)
        assert part(figure, body, "pelvis", "spine", "chest")[:, 2].min() < 0.01
        assert body.keypoints[:, 2].min() > 0 and body.keypoints[[0, 15, 16], 2].max() < 0.2 * figure.height_m
        assert np.ptp(body.mesh.positions[:, 0]) > 0.8 * figure.height_m
