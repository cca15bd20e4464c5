from collections import defaultdict

from tests.planner.test_appearance_quotas import GROUP, PLACE, quotas, worst_errors


def test_bearing_holds_after_every_frame_and_companions_share_theirs(plan):
    bearing = "bearing: {front: 40%, left: 20%, right: 20%, back: 20%}"
    made = plan("rig=nuscenes", "splits={train: {frames: 1000}}", quotas(bearing, PLACE, GROUP))
    frames = list(made.splits[0].frames_in())
    worst = worst_errors(frames, made.spec.splits[0].quotas)
    assert worst.pop("group") <= 2
    assert "bearing" in worst
    assert max(worst.values()) <= 1
    bearings = defaultdict(set)
    for frame in frames:
        for one in filter(lambda one: one.group_number, frame.appearances):
            bearings[frame.index, one.group_number].add(one.bearing)
    assert {len(each) for each in bearings.values()} == {1}
