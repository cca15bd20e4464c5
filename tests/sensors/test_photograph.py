from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import pedspec
from pedspec.backend.rendering import code_light
from pedspec.model.scene import Scene
from pedspec.model.world import World
from pedspec.planner.plan import make_plan
from pedspec.sensors import frame
from pedspec.sensors.camera.photograph import lighting_of, photograph

SPEC = """\
pedspec: 1
splits: {train: {frames: 6}}
scenarios: [{use: crosswalk, time: day, weather: clear, riders: 0}]
rig:
  cameras:
    front: &unit {size: [96, 64], fov: 30, veil: 0, windscreen: 0}
    left: {<<: *unit, rotation: {yaw: 90}}
"""
WALL = SimpleNamespace(expose=lambda world, lighting, views: [code_light(np.full((64, 96, 3), (0.3, 0.17, 0.08)))])


@pytest.fixture
def pictures(tmp_path):
    """(frames, cameras, height, width, 3) of one plain wall."""
    (tmp_path / "spec.yaml").write_text(SPEC)
    plan = make_plan(pedspec.load_spec(tmp_path / "spec.yaml"))
    scenes = [Scene(each, 0, plan.spec.labels, None, (), World((), ())) for each in plan.splits[0].frames_in()]

    def pictures(**keys):
        cameras = [replace(camera, **keys) for camera in plan.spec.rig.cameras]
        return np.array(
            [[photograph(scene, plan.spec.rig, camera, WALL)(None).image for camera in cameras] for scene in scenes],
            float,
        )

    return pictures


def test_a_rigs_cameras_share_a_response_that_differs_from_frame_to_frame(pictures):
    colors = pictures().mean(axis=(2, 3))
    assert np.abs(colors[:, 0] - colors[:, 1]).max() < 2
    assert np.ptp(colors[:, 0], axis=0).min() > 20


@pytest.mark.parametrize("own", [{"noise": 5}, {"veil": 0.5}, {"windscreen": 1}])
def test_each_camera_has_its_own_noise_and_dirt(pictures, own):
    plain = {"noise": 0, "motion_blur": 0, "jpeg_quality": 100}
    assert not np.diff(pictures(**plain), axis=1).any()
    assert np.abs(np.diff(pictures(**plain | own), axis=1)).mean() > 0.5


def test_a_scenario_turns_street_lamps_off_and_high_beams_on(tmp_path):
    (tmp_path / "spec.yaml").write_text(SPEC.replace("time: day", "time: night"))

    def lightings(*overrides):
        plan = make_plan(pedspec.load_spec(tmp_path / "spec.yaml", overrides))
        return [lighting_of(Scene(frame, 0, None, None, (), None)) for frame in plan.splits[0].frames_in()]

    assert all(any(each.street_lamp) and not each.high_beams for each in lightings())
    unlit = lightings("every_scenario={street_lamps: 0%, high_beams: 100%}")
    assert all(each.high_beams and not any(each.street_lamp) for each in unlit)


def test_every_camera_is_set_drawing_before_the_labels_are_made_and_is_finished_after(tmp_path, monkeypatch):
    (tmp_path / "spec.yaml").write_text(SPEC)
    plan, steps = make_plan(pedspec.load_spec(tmp_path / "spec.yaml")), []
    scene = Scene(next(iter(plan.splits[0].frames_in())), 0, plan.spec.labels, None, (), World((), ()))
    wall = SimpleNamespace(expose=lambda *given: steps.append("draw") or WALL.expose(*given))
    monkeypatch.setattr(frame, "label_scene", lambda *_: steps.append("label"))
    monkeypatch.setattr("pedspec.sensors.camera.photograph.finish_picture", lambda *_: steps.append("finish"))
    frame.make_frame(scene, plan.spec.rig, frame.Backends(None, wall))
    assert steps == ["draw", "draw", "label", "finish", "finish"]
