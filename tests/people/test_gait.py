import math

import msgspec
import numpy as np
import pytest

from pedspec.model.pose import Pose
from pedspec.people.gait import ACTIVITIES, GAITS, draw_pose


@pytest.mark.parametrize("activity", ACTIVITIES)
def test_a_pose_survives_json_and_depends_only_on_its_stream(activity):
    pose = draw_pose(activity, np.random.default_rng(4))
    assert pose.activity == activity
    assert msgspec.json.decode(msgspec.json.encode(pose), type=Pose) == draw_pose(activity, np.random.default_rng(4))
    assert pose != draw_pose(activity, np.random.default_rng(5))


@pytest.mark.parametrize("activity", ACTIVITIES)
def test_a_cycle_passes_through_its_table_and_closes_without_a_jump(activity):
    gait = GAITS[activity]
    for curve, table in gait.cycle.items():
        sampled = [math.degrees(gait.angle_rad(curve, step / len(table))) for step in range(len(table))]
        assert sampled == pytest.approx(table)
        assert np.abs(np.diff([gait.angle_rad(curve, phase) for phase in np.linspace(0, 2, 1000)])).max() < 0.02
