from collections import Counter

import numpy as np
import pytest
import trimesh

from pedspec.model.geometry import face_normals
from pedspec.model.surface import Surface, reduced


def surface(positions, triangles, weights=None):
    positions, count = np.asarray(positions, float), len(positions)
    weights = np.zeros((count, 0)) if weights is None else weights
    return Surface(positions, positions, positions[:, :2], np.ones((count, 3)), weights, np.asarray(triangles))


def sheet(size=30):
    corner = np.arange(size * size).reshape(size, size)[:-1, :-1].reshape(-1, 1)
    positions = np.column_stack([np.indices((size, size)).reshape(2, -1).T / (size - 1), np.zeros(size * size)])
    return positions, np.vstack([corner + np.array([0, size, 1]), corner + np.array([1, size, size + 1])])


def leaves(seed, count=3000):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, 0.03, (count, 3, 3))
    return corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)


@pytest.mark.parametrize("shared", [True, False])
def test_a_ball_stays_closed_and_keeps_its_volume(shared):
    ball = trimesh.creation.icosphere(4)
    if not shared:
        ball.unmerge_vertices()
    coarse = reduced(surface(ball.vertices, ball.faces), 500)
    read = trimesh.Trimesh(coarse.positions, coarse.triangles)
    assert 490 <= len(coarse.triangles) <= 500 and read.is_watertight and read.is_winding_consistent
    assert read.volume == pytest.approx(4 / 3 * np.pi, rel=0.04)


def test_a_sheet_with_a_back_keeps_its_outline_on_both_sides():
    positions, triangles = sheet()
    coarse = reduced(surface(positions, np.vstack([triangles, triangles[:, ::-1]])), 100)
    areas = face_normals(coarse.positions, coarse.triangles)[:, 2] / 2
    assert len(areas) <= 100 and (areas[areas > 0].sum(), areas[areas < 0].sum()) == pytest.approx((1, -1))


@pytest.mark.parametrize("seed", range(3))
def test_loose_leaves_meet_the_count_and_still_fill_their_crown(seed):
    coarse = reduced(surface(*leaves(seed)), 300)
    octants = Counter(map(tuple, coarse.positions[coarse.triangles].mean(axis=1) > 0))
    assert 250 < len(coarse.triangles) <= 300 and len(octants) == 8 and min(octants.values()) > 10


def test_loose_pieces_on_different_bones_are_never_joined():
    positions, triangles = leaves(0)
    coarse = reduced(surface(positions, triangles, np.eye(2)[np.arange(len(positions)) // 3 % 2]), 300)
    assert not np.ptp(coarse.weights[coarse.triangles], axis=1).any()


@pytest.mark.parametrize("corners", [(0, 0, 0), (0, 1, 2)])
def test_one_triangle_given_many_times_is_no_error(corners):
    assert len(reduced(surface(np.eye(3), [corners] * 500), 100).triangles) <= 100
