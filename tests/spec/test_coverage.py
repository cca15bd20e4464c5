import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pedspec
from pedspec.model.spec import Camera, Mount
from pedspec.placement.coverage import in_view, polar
from pedspec.spec.coverage import covered_deg

TWO_WAYS = "{cameras: {a: {fov: 60, position: [0, 0, 1.6]}, b: {fov: 60, position: [0, 0, 1.6], rotation: {yaw: 180}}}}"


@pytest.fixture
def problems(tmp_path):
    def validate(rig, bearing, more=""):
        head = "pedspec: 1\nsplits: {train: {frames: 4}}\n"
        (tmp_path / "spec.yaml").write_text(f"{head}population: {{quotas: {{bearing: {bearing}}}}}\nrig: {rig}\n{more}")
        return pedspec.validate(tmp_path / "spec.yaml")

    return validate


def test_a_bearing_that_no_camera_covers_is_refused_with_the_angles_that_are(problems):
    (problem,) = problems(TWO_WAYS.replace("60", "61"), "{front: 50%, back: 30%, left: 20%}")
    assert problem.where.line == 3
    assert "left 20%" in problem.message
    assert "-30° to 30° and 150° to -150°" in problem.hint


@pytest.mark.parametrize("rig", ["nuscenes", "a2d2", "{lidars: {top: {model: hdl64e}}}"])
def test_a_rig_that_sees_all_round_takes_any_bearing(problems, rig):
    assert not problems(rig, "{front: 25%, left: 25%, right: 25%, back: 25%}")


def test_only_the_quota_that_holds_in_a_scenario_is_checked(problems):
    assert problems("kitti", "back")
    assert not problems("kitti", "back", "scenarios: [{use: crosswalk, quotas: {bearing: front}}]")


@settings(max_examples=15)
@given(st.integers(-180, 180), st.integers(-30, 30), st.integers(-90, 90), st.sampled_from(["pinhole", "fisheye"]))
def test_validate_and_layout_agree_on_what_a_camera_covers(yaw, pitch, roll, lens):
    camera = Camera("a", Mount((1.3, 0.4, 1.7), yaw, pitch, roll), (640, 400), (310, 300), (330, 190), lens=lens)
    angles = np.arange(-179, 181)
    seen = in_view((camera,), polar(np.radians(angles), 12.0))[0]
    assert covered_deg((camera,), (12.0, 12.0)) == set(angles[seen].tolist())
