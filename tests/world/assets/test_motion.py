from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pedspec.errors import InputError
from pedspec.model.geometry import unit
from pedspec.people.gait import draw_pose
from pedspec.people.posing import pose_figure
from pedspec.people.recorded import maybe_recorded
from pedspec.streams import stream
from pedspec.world.assets.bones import LIMBS, recognised, upright
from pedspec.world.assets.bvh import read_motion
from pedspec.world.assets.rest_pose import rest_pose
from tests.importing import MIXAMO, asset, opened, read, write_kick

SHOULDER, WRIST, HIP, KNEE, ANKLE = 5, 9, 11, 13, 15  # COCO's left ones; the right ones follow


def posed(figure, motion, phases=(0,)):
    pose = maybe_recorded(draw_pose(motion.activity, stream(1)), stream(1), opened(motion))
    assert pose.recording
    return [pose_figure(figure, replace(pose, phase=phase), 30) for phase in phases]


def direction(body, start, end):
    along = body.keypoints[end] - body.keypoints[start]
    return along / np.linalg.norm(along)


@pytest.mark.parametrize(("axes", "scale"), [((0, 1, 2), 1), ((2, 0, 1), 100)])
def test_limbs_point_as_the_performer_s_do_in_any_axes_and_units(dressed, tmp_path, axes, scale):
    kick = asset("motion", write_kick(tmp_path / "kick.bvh", axes=axes, unit=scale), activity="standing")
    (body,) = posed(dressed(), kick)
    assert direction(body, HIP, KNEE) == pytest.approx((0.707, 0, -0.707), abs=0.01)
    assert direction(body, HIP + 1, KNEE + 1) == pytest.approx((0, 0, -1), abs=0.01)
    assert direction(body, SHOULDER, WRIST)[1] > 0.95
    assert body.mesh.positions[:, 2].min() == 0 and body.keypoints[ANKLE + 1, 2] < 0.13


@pytest.mark.parametrize(
    "names",
    [
        "pelvis spine_02 spine_03 upperarm_l hand_l calf_l | root spine_01 clavicle_l",
        "DEF-spine DEF-spine.001 DEF-spine.002 DEF-upper_arm.L DEF-hand.L DEF-shin.L | DEF-shoulder.L DEF-pelvis.L",
        "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_L_UpperArm J_Bip_L_Hand J_Bip_L_LowerLeg | J_Bip_L_Shoulder",
        "Bip01_Pelvis Bip01_Spine Bip01_Spine2 Bip01_L_UpperArm Bip01_L_Hand Bip01_L_Calf | Bip01 Bip01_Spine1",
        "hip abdomen chest lShldr lHand lShin | lCollar",
        "pelvis spine1 spine2 left_shoulder left_wrist left_knee | left_hand left_collar",
    ],
)
def test_common_rigs_names_are_recognised(names):
    found = recognised(names.split(), {})
    assert [found[bone] for bone in ("pelvis", "spine", "chest", "upper_arm_l", "hand_l", "calf_l")] == list(range(6))


def test_unknown_bones_are_named_and_can_be_mapped(tmp_path):
    path = write_kick(tmp_path / "kick.bvh", MIXAMO | {"calf_l": "Unterschenkel links"})
    with pytest.raises(InputError, match=r"(?s)known as calf_l.*`bones: \{calf_l: NAME\}`.*Unterschenkel links"):
        read_motion(asset("motion", path))
    assert "calf_l" in read_motion(asset("motion", path, bones=(("calf_l", "Unterschenkel links"),))).turns


def test_a_file_from_windows_reads_the_same_and_a_short_one_is_named(tmp_path):
    path = write_kick(tmp_path / "kick.bvh")
    text, clean = path.read_text(), read_motion(asset("motion", path))
    path.write_bytes(text.replace("\n{", " {").replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert np.array_equal(read_motion(asset("motion", path)).turns["calf_l"], clean.turns["calf_l"])
    path.write_text(text[:-4])
    with pytest.raises(InputError, match="frame 1 does not have 42 numbers"):
        read(read_motion, asset("motion", path))


@pytest.mark.parametrize(("name", "activity"), [("02_01", "walking"), ("02_03", "running")])
def test_a_sample_clip_is_cut_into_strides_that_start_with_the_left_foot_ahead(samples, dressed, name, activity):
    clip = asset("motion", samples / f"assets/bvh/{name}.bvh", activity=activity)
    start, middle = (body.keypoints for body in posed(dressed(), clip, (0, 0.5)))
    assert start[ANKLE, 0] > start[ANKLE + 1, 0] + 0.3 and middle[ANKLE + 1, 0] > middle[ANKLE, 0] + 0.3


@pytest.mark.parametrize("name", ["standing01", "standing02"])
def test_a_sample_standing_pose_is_upright_on_both_feet(samples, dressed, name):
    figure = dressed()
    (body,) = posed(figure, asset("motion", samples / f"assets/makehuman/poses/{name}.bvh", activity="standing"))
    assert body.keypoints[ANKLE:, 2].max() < 0.14 and body.keypoints[0, 2] > 0.88 * figure.height_m


def test_a_recording_that_powershell_saved_moves_alike(dressed, tmp_path):
    plain, saved = write_kick(tmp_path / "kick.bvh"), tmp_path / "saved.bvh"
    saved.write_text(plain.read_text(), "utf-16", newline="\r\n")
    (one,), (other,) = (posed(dressed(), asset("motion", path, activity="standing")) for path in (plain, saved))
    assert np.array_equal(one.keypoints, other.keypoints)


def with_other_bone_axes(source, path, root_turn, seed):
    """The same motion, where each joint has random axes of its own, so that the zero pose is a tangle.

    With no seed the joints keep their axes. `root_turn` turns the whole world.
    """
    head, _, motion = source.read_text().partition("MOTION")
    rows = np.array([line.split() for line in motion.strip().splitlines()[2:]], float)
    rng, nesting, column, lines = np.random.default_rng(seed), [root_turn.inv()], 3, []
    rows[:, :3] = root_turn.apply(rows[:, :3])
    for line in head.splitlines():
        word, *rest = line.split() or [""]
        if word == "{":
            nesting.append(Rotation.identity() if seed is None else Rotation.random(random_state=rng))
        elif word == "}":
            nesting.pop()
        elif word == "OFFSET":
            line = "OFFSET {} {} {}".format(*nesting[-2].inv().apply(np.array(rest, float)))
        elif word == "CHANNELS":
            order = "".join(name[0] for name in rest[-3:])
            turn = Rotation.from_euler(order, rows[:, column : column + 3], degrees=True)
            rows[:, column : column + 3] = (nesting[-2].inv() * turn * nesting[-1]).as_euler(order, degrees=True)
            column += 3
        lines.append(line)
    frames = [" ".join(map(str, row)) for row in rows]
    path.write_text("\n".join([*lines, "MOTION", f"Frames: {len(rows)}", "Frame Time: 0.01", *frames]))
    return path


@pytest.mark.filterwarnings("ignore:Gimbal lock")
@pytest.mark.parametrize(("name", "activity"), [("02_01", "walking"), ("02_03", "running")])
@pytest.mark.parametrize(("tipped_deg", "seed"), [(0, 1), (90, 2), (90, None)])
def test_a_clip_moves_alike_whatever_its_zero_pose_and_up_axis(samples, tmp_path, name, activity, tipped_deg, seed):
    source = samples / f"assets/bvh/{name}.bvh"
    other = with_other_bone_axes(source, tmp_path / "other.bvh", Rotation.from_euler("x", tipped_deg, True), seed)
    one, another = (read_motion(asset("motion", path, activity=activity)) for path in (source, other))
    assert np.allclose(*([(take.start, take.stop) for take in each.takes] for each in (one, another)), atol=1)
    frames = one.takes[0][1:-1]

    def off_deg(bone, vector_of):
        ours, theirs = (unit(each.turns[bone][frames] @ vector_of(each)) for each in (one, another))
        return np.degrees(np.arccos((ours * theirs).sum(axis=1).clip(-1, 1))).max()

    for bone, end in LIMBS.items():
        assert off_deg(bone, lambda motion, bone=bone, end=end: motion.joints[end] - motion.joints[bone]) < 3, bone
    for bone in ("pelvis", "chest", "head"):
        assert off_deg(bone, lambda motion: (0, 0, 1)) < 20, bone


@pytest.mark.filterwarnings("ignore:Gimbal lock")
def test_without_a_standing_zero_pose_a_walkers_foot_is_flat_in_mid_stance_and_tips_as_it_leaves(samples, tmp_path):
    path = with_other_bone_axes(samples / "assets/bvh/02_01.bvh", tmp_path / "other.bvh", Rotation.identity(), 1)
    motion = read_motion(asset("motion", path, activity="walking"))
    toes = motion.turns["foot_l"][motion.takes[0], :, 0]
    assert toes[len(toes) // 4] == pytest.approx((1, 0, 0), abs=0.1)
    assert toes[:, 2].min() < -0.6


def test_a_performer_who_lies_on_the_floor_is_refused(tmp_path):
    path = write_kick(tmp_path / "kick.bvh")
    path.write_text(path.read_text().replace("0 90 0", "90 0 0"))
    with pytest.raises(InputError, match="lies down"):
        read_motion(asset("motion", path, activity="standing"))


def test_a_rig_whose_thighs_start_at_one_point_faces_no_way_and_is_refused():
    joints = dict.fromkeys(("thigh_l", "thigh_r", "foot_l", "foot_r"), np.zeros(3)) | {"head": np.array([0, 0, 1.0])}
    with pytest.raises(ValueError, match="thighs start at one point"):
        upright(joints)
    with pytest.raises(ValueError, match="thighs start at one point"):
        rest_pose(None, {bone: joint[None] for bone, joint in joints.items()}, {})
