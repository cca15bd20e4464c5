import weakref
from dataclasses import replace

import numpy as np
import pytest

from pedspec.model.figure import BONE
from pedspec.people.gait import activity_at, cadence_hz, draw_pose, usual_speed_m_s
from pedspec.people.posing import pose_figure
from pedspec.people.stepping import Stepper, on_ground

STEP_S = 0.025
GROUNDS = {
    "level": lambda xy: 0 * xy[:, 0],
    "uphill": lambda xy: 0.1 * xy[:, 0] + 0.03 * xy[:, 1],
    "off a kerb": lambda xy: np.where(xy[:, 0] < 1.5, 0.13, 0.0),
    "onto a kerb": lambda xy: np.where(xy[:, 0] < 1.5, 0.0, 0.13),
}


def travel(figure, activity, speeds_m_s, ground, turn_rad_s=0.0):
    """Each moment's pose, and its vertices in the world."""
    stepper = Stepper(figure, draw_pose(activity, np.random.default_rng(2)), ground)
    yaws_rad = turn_rad_s * STEP_S * np.arange(len(speeds_m_s))
    velocities = speeds_m_s * np.exp(1j * yaws_rad)
    poses, vertices = [], []
    moments = zip(np.cumsum(velocities) * STEP_S, yaws_rad, velocities, np.gradient(speeds_m_s, STEP_S), strict=True)
    for step, (at, yaw_rad, velocity, gain_m_s2) in enumerate(moments):
        position = (at.real, at.imag, ground(np.array([(at.real, at.imag)]))[0])
        poses.append(
            stepper.step(step * STEP_S, position, yaw_rad, (velocity.real, velocity.imag), gain_m_s2, turn_rad_s)
        )
        x, y, z = pose_figure(figure, poses[-1], 100).mesh.positions.T
        plan = at + (x + 1j * y) * np.exp(1j * yaw_rad)
        vertices.append(np.column_stack([plan.real, plan.imag, z + position[2]]))
    return poses, np.array(vertices)


def feet_of(figure, vertices):
    influence = figure.levels[-1].influence
    return [vertices[:, influence[[BONE[f"foot_{side}"], BONE[f"toes_{side}"]]].sum(0) > 0.9] for side in "lr"]


def test_people_walk_at_the_published_speeds_and_cadences_for_their_age(crowd):
    def median(measure, youngest, oldest):
        rng, figures = np.random.default_rng(0), [one for one in crowd if youngest <= one.age_years <= oldest]
        return np.median([measure(figure, draw_pose("walking", rng)) for figure in figures for _ in range(40)])

    def steps_a_minute(figure, pose):
        return 120 * cadence_hz(figure, pose, usual_speed_m_s(figure, pose))

    assert median(usual_speed_m_s, 21, 60) == pytest.approx(1.35, abs=0.05)
    assert median(usual_speed_m_s, 80, 90) == pytest.approx(0.95, abs=0.07)
    assert 108 < median(steps_a_minute, 21, 60) < 122
    assert 140 < median(steps_a_minute, 3, 4) < 170


@pytest.mark.parametrize("activity", ["walking", "running", "standing"])
def test_everyones_usual_speed_is_one_of_their_activity(crowd, activity):
    rng = np.random.default_rng(0)
    for figure in crowd:
        for aid in ("none", "cane", "wheelchair", "scooter"):
            aided, pose = replace(figure, look=figure.look | {"aid": aid}), draw_pose(activity, rng)
            assert activity_at(aided, pose, usual_speed_m_s(aided, pose)) == activity


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize(("activity", "top_m_s"), [("walking", 1.4), ("running", 3.0)])
def test_feet_neither_slide_nor_sink_as_someone_starts_turns_and_stops(crowd, ground, activity, top_m_s):
    figure, height_m = crowd[36], GROUNDS[ground]
    speeds_m_s = np.interp(np.arange(0, 3.6, STEP_S), (0.1, 1.2, 2.2, 3.3), (0, top_m_s, top_m_s, 0))
    poses, vertices = travel(figure, activity, speeds_m_s, height_m, turn_rad_s=0.3)
    assert (poses[0].activity, poses[70].activity, poses[-1].activity) == ("standing", activity, "standing")
    for foot in feet_of(figure, vertices):
        above_m = foot[..., 2] - height_m(foot.reshape(-1, 3)).reshape(foot.shape[:2])
        assert np.percentile(above_m.min(axis=1), 3) > -0.015 and above_m[-1].min() < 0.01
        touching = (np.abs(above_m[1:]) < 0.002) & (np.abs(above_m[:-1]) < 0.002)
        assert np.percentile(np.linalg.norm(np.diff(foot, axis=0), axis=2)[touching] / STEP_S, 80) < 0.06
    assert np.abs(np.diff(vertices[..., 2].max(axis=1))).max() < 0.05  # the head does not jump


def test_no_toe_is_inside_a_kerb_however_near_someone_stands(crowd):
    for figure in crowd[::9]:
        pose = draw_pose("standing", np.random.default_rng(2))
        tip_m = feet_of(figure, pose_figure(figure, pose, 100).mesh.positions[None])[0][..., 0].max()
        for edge_m in tip_m + np.linspace(-0.03, 0.01, 9):

            def ground(xy, edge_m=edge_m):
                return np.where(xy[:, 0] < edge_m, 0.0, 0.1)

            vertices = pose_figure(figure, on_ground(figure, pose, (0, 0, 0), 0, ground), 100).mesh.positions
            for [foot] in feet_of(figure, vertices[None]):
                assert (foot[:, 2] - ground(foot)).min() > -0.015


def test_a_figure_that_has_been_posed_is_freed_with_its_last_use(crowd):
    figure = replace(crowd[36])
    for activity in ("standing", "walking"):
        pose = on_ground(figure, draw_pose(activity, np.random.default_rng(0)), (0, 0, 0), 0, GROUNDS["uphill"])
        pose_figure(figure, pose, 5)
    alive = weakref.ref(figure)
    del figure
    assert alive() is None


def test_runners_leave_the_ground_and_lean_and_walkers_do_not(crowd):
    def flight_and_lean(speed_m_s):
        pose = replace(draw_pose("running", np.random.default_rng(2)), speed_m_s=speed_m_s)
        bodies = [pose_figure(crowd[36], replace(pose, phase=phase), 100) for phase in np.arange(40) / 40]
        return np.mean([body.mesh.positions[:, 2].min() > 0 for body in bodies]), bodies[10].keypoints[5:7, 0].mean()

    (walking, upright_m), (running, leaning_m) = flight_and_lean(1.4), flight_and_lean(3.2)
    assert walking == 0 and 0.2 < running < 0.45
    assert leaning_m > upright_m + 0.03


def test_a_wheelchair_tilts_with_the_slope_and_its_spokes_turn_as_far_as_it_rolls(crowd):
    figure = replace(crowd[36], look=crowd[36].look | {"aid": "wheelchair"})
    pose = on_ground(figure, draw_pose("standing", np.random.default_rng(0)), (0, 0, 0), 0, lambda xy: 0.1 * xy[:, 0])
    turn_m = 2 * np.pi * 0.3 * figure.scale
    start, part, whole = (pose_figure(figure, replace(pose, rolled_m=m), 3).mesh.positions for m in (0, 0.1, turn_m))
    above_m = start[:, 2] - 0.1 * start[:, 0]
    assert np.abs([above_m[start[:, 0] < 0.1].min(), above_m[start[:, 0] > 0.2].min()]).max() < 0.01
    assert np.abs(whole - start).max() < 1e-4
    assert np.linalg.norm(part - start, axis=1).max() == pytest.approx(0.1, abs=0.01)
