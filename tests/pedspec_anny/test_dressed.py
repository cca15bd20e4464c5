"""Everyone is dressed: checked with rays, as a camera or a LiDAR would find out."""

from dataclasses import replace

import numpy as np
import open3d as o3d
import pytest

from pedspec.model.figure import BONE
from pedspec.model.materials import INDEX
from pedspec.people.gait import ACTIVITIES, draw_pose
from pedspec.people.posing import pose_figure
from pedspec_anny.atlas import ATLAS_SIZE, TILES
from pedspec_anny.wardrobe import WARDROBE, draw_outfit
from tests.pedspec_anny.conftest import ON_FOOT

DISTANCES_M = (3, 12, 40)
ROUND = np.array([(np.cos(a), np.sin(a), 0) for a in np.linspace(0.1, 6.38, 20, endpoint=False)])


def first_hits(positions, triangles, origins, directions):
    scene = o3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(o3d.core.Tensor(positions), o3d.core.Tensor(triangles))
    rays = np.concatenate(np.broadcast_arrays(origins, directions), axis=-1).reshape(-1, 6).astype(np.float32)
    hits = scene.cast_rays(o3d.core.Tensor(rays), nthreads=1)
    facing = (hits["primitive_normals"].numpy() * rays[:, 3:]).sum(axis=1) < 0
    return hits["t_hit"].numpy(), hits["primitive_ids"].numpy(), facing


def on_arm(level):
    return level.influence[[row for name, row in BONE.items() if "arm" in name or "hand" in name]].sum(axis=0) > 0.5


def in_tile(level, name):
    top, left, rows, columns = TILES[name]
    u, v = (level.mesh.uvs * ATLAS_SIZE[::-1]).T
    return (u > left) & (u < left + columns) & (v > top) & (v < top + rows)


def assert_covered(figure, pose, distance_m):
    """Rays at the spine and the thigh bones, from all round, first meet the front of something that is not skin."""
    body, level = pose_figure(figure, pose, distance_m), figure.level_at(distance_m)
    shoulders, hips, knees = body.keypoints[5:7], body.keypoints[11:13], body.keypoints[13:15]
    spine = np.linspace(hips.mean(axis=0), shoulders.mean(axis=0), 14)[:-2]
    targets = np.vstack([spine, np.linspace(hips, knees, 10)[:-3].reshape(-1, 3)])
    # Arms, the head and the calves may pass in front, so they are left out.
    rest_z, knee_z = level.positions[:, 2], figure.skeleton.joints[BONE["calf_l"], 2]
    # The cloth over the knees stays, for a ray that runs along a seated thigh.
    calves = rest_z < knee_z - 0.06 * figure.height_m * (level.materials != INDEX["skin"])
    in_front = on_arm(level) | in_tile(level, "head") | calves
    in_front |= level.materials == INDEX["retroreflective"]
    # Gear is left out too: nobody may depend on it for cover.
    triangles = level.triangles[~in_front[level.triangles].all(axis=1) & ~on_arm(level)[level.triangles].any(axis=1)]
    triangles = triangles.astype(np.uint32)
    around = ROUND[:, ::-1] if pose.activity == "lying" else ROUND
    distances, hit, _ = first_hits(body.mesh.positions, triangles, targets[:, None] + 2 * around, -around)
    assert distances.max() < 2.0
    bare = body.mesh.materials[triangles[hit, 0]] == INDEX["skin"]
    assert (level.positions[triangles[hit[bare]], 2].min(axis=1, initial=0) < knee_z).all()


@pytest.mark.parametrize("distance_m", DISTANCES_M)
def test_no_skin_is_modelled_on_the_torso_hips_or_thighs(crowd, distance_m):
    for figure in crowd:
        level, joints = figure.level_at(distance_m), figure.skeleton.joints
        skin = level.positions[(level.materials == INDEX["skin"]) & ~on_arm(level)]
        above_knee = skin[skin[:, 2] > joints[BONE["calf_l"], 2] + 0.02 * figure.height_m]
        assert above_knee[:, 2].min() > joints[BONE["upper_arm_l"], 2]
        assert np.abs(above_knee[:, 1]).max() < joints[BONE["upper_arm_l"], 1]


@pytest.mark.parametrize("distance_m", DISTANCES_M)
def test_cloth_covers_the_torso_hips_and_thighs_at_every_age(crowd, distance_m):
    rng = np.random.default_rng(distance_m)
    for number, figure in enumerate(crowd):
        assert_covered(figure, draw_pose(ACTIVITIES[number // 2 % len(ACTIVITIES)], rng), distance_m)


@pytest.fixture(scope="module")
def every_garment(builder, person, plain_face):
    """Each top and each bottom, as the wardrobe deals them, on a small child and on an adult."""
    figures = []
    for years in (4, 45):
        missing = [*WARDROBE.tops.values(), *(bottom for bottom in WARDROBE.bottoms.values() if not bottom.skirt)]
        for seed in range(3000):
            identity = replace(person(seed, years), look=ON_FOOT)
            outfit = draw_outfit(identity)
            if outfit.top in missing or outfit.bottom in missing:
                missing = [entry for entry in missing if entry not in (outfit.top, outfit.bottom)]
                figures.append(builder.build(identity, plain_face))
            if not missing:
                break
        assert not missing
    return figures


def test_every_garment_covers(every_garment):
    rng = np.random.default_rng(0)
    for figure in every_garment:
        for activity in ("running", "crouching"):
            assert_covered(figure, draw_pose(activity, rng), 40)
        assert_covered(replace(figure, look=figure.look | {"aid": "wheelchair"}), draw_pose("walking", rng), 40)


def assert_inside(level, mesh, inner, outer):
    """No `inner` vertex that is above the hem of `outer` at rest has come through it in `mesh`."""
    sideways = np.abs(level.normals[:, 2]) < 0.95
    under = inner & sideways & (level.positions[:, 2] > level.positions[outer, 2].min() + 0.01)
    if under.any():
        walls = mesh.triangles[(outer & sideways)[mesh.triangles].all(axis=1)]
        # A vertex that had come through would have the garment's front just behind it.
        depths, _, facing = first_hits(mesh.positions, walls, mesh.positions[under], -mesh.normals[under])
        assert not (facing & (depths < 0.03)).any()


@pytest.mark.parametrize("distance_m", DISTANCES_M)
def test_limbs_do_not_poke_through_clothes_in_the_longest_stride(every_garment, distance_m):
    rng = np.random.default_rng(1)
    for figure in every_garment:
        level = figure.level_at(distance_m)
        left = level.positions[:, 1] > 0
        arm, skin, legs = on_arm(level) & left, in_tile(level, "skin"), in_tile(level, "legs")
        for activity, phase in (("walking", 0.0), ("walking", 0.75), ("running", 0.35), ("running", 0.8)):
            mesh = pose_figure(figure, replace(draw_pose(activity, rng), phase=phase, stride=1.1), distance_m).mesh
            assert_inside(level, mesh, legs, in_tile(level, "top") | in_tile(level, "skirt"))
            assert_inside(level, mesh, skin & arm, in_tile(level, "sleeve") & left)
            assert_inside(level, mesh, skin & left & ~arm, legs & left)


def test_nobody_can_be_seen_through(crowd):
    """A renderer that culls back faces and a ray caster that does not must find the same surface."""
    rng = np.random.default_rng(2)
    for figure in crowd[::3]:
        for distance_m in DISTANCES_M:
            mesh = pose_figure(figure, draw_pose("walking", rng), distance_m).mesh
            targets = mesh.positions[mesh.triangles[rng.integers(len(mesh.triangles), size=3000)]].mean(axis=1)
            directions = rng.normal(size=targets.shape) * (1, 1, 0.3)
            directions /= np.linalg.norm(directions, axis=1, keepdims=True)
            depths, _, facing = first_hits(mesh.positions, mesh.triangles, targets - 3 * directions, directions)
            assert facing[np.isfinite(depths)].mean() > 0.99
