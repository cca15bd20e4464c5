"""The promises of an asset backend."""

from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest

from pedspec.backend.contract.base import Repeatable
from pedspec.backend.contract.people import PEOPLE, built_in
from pedspec.backend.looks import LOOKS, look_of
from pedspec.backend.protocols import AssetBackend, RayBackend
from pedspec.model.figure import BONE, BONE_PARENTS, LEVEL_LIMITS_M, Figure, Level
from pedspec.model.materials import INDEX
from pedspec.people.head_check import head_faults
from pedspec.people.head_view import view_head

PLAIN_FACE = np.full((128, 128, 3), (190, 150, 125), np.uint8)
_AROUND = [np.array([np.cos(angle), np.sin(angle), 0]) for angle in np.linspace(0.1, 0.1 + 2 * np.pi, 12, False)]


class AssetContract(Repeatable):
    kind = "asset"

    @staticmethod
    def sample(running: AssetBackend) -> str:
        running.prepare()
        return sha256(running.build(PEOPLE[5], PLAIN_FACE).to_bytes()).hexdigest()

    @pytest.fixture(scope="class")
    @classmethod
    def figures(cls, running: AssetBackend) -> list[Figure]:
        """Every third is dressed to go under imported clothes."""
        running.prepare()
        return [running.build(person, PLAIN_FACE, number % 3 == 1) for number, person in enumerate(PEOPLE)]

    def test_levels_are_sound_meshes_on_pedspecs_skeleton(self, figures: list[Figure]) -> None:
        parents = tuple(BONE[parent] if parent else -1 for parent in BONE_PARENTS.values())
        for figure in figures:
            assert (figure.skeleton.names, figure.skeleton.parents) == (tuple(BONE), parents), "see BONE_PARENTS"
            assert len(figure.levels) == len(LEVEL_LIMITS_M) + 1, "one level more than LEVEL_LIMITS_M"
            for level in figure.levels:
                mesh = level.mesh
                assert (level.weights.sum(axis=1) == 255).all(), "each vertex's weights add up to 255"
                materials = mesh.materials[mesh.triangles]
                assert (materials == materials[:, :1]).all(), "a triangle has one material"
                a, b, c = mesh.positions[mesh.triangles.T]
                agreement = (np.cross(b - a, c - a) * mesh.normals[mesh.triangles].mean(axis=1)).sum(axis=1)
                outward = agreement[agreement > 0].sum() > 50 * -agreement[agreement < 0].sum()
                assert outward, "triangles are anticlockwise, seen from where their normals point"

    def test_a_figure_stands_on_the_origin_and_faces_x_at_its_stated_height(self, figures: list[Figure]) -> None:
        for figure in figures:
            lowest_m = figure.levels[0].positions[:, 2].min()
            assert abs(lowest_m) < 1e-4, f"its soles are at z = {lowest_m}"
            assert 1 <= figure.landmarks["crown"][2] / figure.height_m < 1.03, "`height_m` is the crown's, less soles"
            assert np.abs(figure.skeleton.joints[BONE["pelvis"], :2]).max() < 0.02, "the pelvis is over the origin"
            nose, left, right = figure.keypoints[:1], figure.keypoints[1::2], figure.keypoints[2::2]
            assert nose[0, 0] > left[1, 0] and (left[:, 1] > right[:, 1]).all(), "it faces +x, with its left at +y"
            extents = np.array([np.ptp(level.positions, axis=0) for level in figure.levels])
            assert np.ptp(extents, axis=0).max() < 0.025 * figure.height_m, "a box must not jump between levels"

    def test_figures_are_who_their_labels_say(self, figures: list[Figure]) -> None:
        for person, figure in zip(PEOPLE, figures, strict=True):
            low_m, high_m = (0.8, 1.6) if person.age == "very_young" else (1.1, 2.1)
            assert low_m < figure.height_m < high_m, f"{figure.height_m:.2f} m tall at {person.age_years} years"
            assert figure.age_years == person.age_years, "`age_years` is the identity's"
            assert figure.look == look_of(person), "`look` is what `looks.look_of` gives"

    def test_a_look_that_a_quota_forces_is_built(self, running: AssetBackend) -> None:
        for turn in range(max(map(len, LOOKS.values()))):
            look = {attribute: values[turn % len(values)] for attribute, values in LOOKS.items()}
            figure = running.build(replace(PEOPLE[turn % len(PEOPLE)], look=tuple(look.items())), PLAIN_FACE)
            assert figure.look == look, f"asked for {look}, and built {figure.look}"

    def test_everyone_is_dressed(self, figures: list[Figure]) -> None:
        """At every level, rays from all round at the spine and the thigh bones first meet something other than skin."""
        rays = built_in("rays", "numba")
        for person, figure in zip(PEOPLE, figures, strict=True):
            for number, level in enumerate(figure.levels):
                assert _covered(figure, level, rays), (
                    f"{person} is not covered from shoulders to knees at level {number}"
                )

    def test_the_face_changes_the_atlas_and_nothing_else(self, running: AssetBackend) -> None:
        one = running.build(PEOPLE[5], PLAIN_FACE)
        other = running.build(replace(PEOPLE[5], id="val-0000"), np.full((1024, 1024, 3), 60, np.uint8))
        assert not np.array_equal(one.atlas, other.atlas), "the face is not in the atlas"
        same = replace(other, atlas=one.atlas).to_bytes() == one.to_bytes()
        assert same, "scenes and labels are reused when only faces change, so the geometry must not follow the face"

    def test_a_face_lands_on_the_heads_own_features(self, running: AssetBackend) -> None:
        people = PEOPLE[::3]
        for person, face in zip(people, built_in("texture", "painted").faces(people), strict=True):
            faults = head_faults(person, face.texture, view_head(running.build(person, face.texture)))
            assert not faults, f"{person}: {', '.join(faults)}"


def _covered(figure: Figure, level: Level, rays: RayBackend) -> bool:
    shoulders, hips, knees = figure.keypoints[5:7], figure.keypoints[11:13], figure.keypoints[13:15]
    spine = np.linspace(hips.mean(axis=0), shoulders.mean(axis=0), 14)[:-2]
    targets = np.vstack([spine, np.linspace(hips, knees, 10)[:-3].reshape(-1, 3)])
    # Arms may be bare, and hang in the way.
    on_arm = level.influence[[row for name, row in BONE.items() if "arm" in name or "hand" in name]].sum(axis=0) > 0.5
    triangles = level.mesh.triangles[~on_arm[level.triangles].any(axis=1)]
    body = rays.target(level.positions, triangles)
    for target in targets:
        for side in _AROUND:
            (distance_m,), (hit,) = body.cast(target + 2 * side, -side[None])
            if distance_m > 2 or level.materials[triangles[hit, 0]] == INDEX["skin"]:
                return False
    return True
