import numpy as np
import open3d
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pedspec.model.geometry import unit
from pedspec.world.sketch import sheet_triangles
from pedspec_numba.rays import Target

FLOOR = np.array([(-500, -500, 0), (500, -500, 0), (500, 500, 0), (-500, 500, 0)]), np.array([(0, 1, 2), (0, 2, 3)])


def soup(rng, count):
    """Triangles from specks to some that surround the origin."""
    corners = rng.normal(0, 8, (count, 1, 3)) + rng.normal(size=(count, 3, 3)) * rng.lognormal(-0.5, 1.3, (count, 1, 1))
    return corners.reshape(-1, 3).astype(np.float32), np.arange(3 * count, dtype=np.uint32).reshape(-1, 3)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 2**32), st.integers(1, 400), st.integers(1, 3000), st.sampled_from([1e-3, 0.1, 10]))
def test_rays_meet_what_open3d_says_they_meet(seed, triangles, rays, spread):
    rng = np.random.default_rng(seed)
    mesh, origin = soup(rng, triangles), rng.normal(size=3).astype(np.float32)
    directions = unit(rng.normal(size=3) + rng.normal(0, spread, (rays, 3))).astype(np.float32)
    scene = open3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(*map(open3d.core.Tensor, mesh))
    peer = scene.cast_rays(open3d.core.Tensor(np.hstack([np.tile(origin, (rays, 1)), directions])), nthreads=1)
    distances, hits = Target(*mesh).cast(origin, directions)
    assert np.array_equal(hits, peer["primitive_ids"].numpy())
    np.testing.assert_allclose(distances, peer["t_hit"].numpy(), rtol=1e-3, atol=1e-4)


def test_a_rays_answer_does_not_depend_on_the_rays_cast_with_it():
    rng = np.random.default_rng(0)
    target, directions = Target(*soup(rng, 300)), unit(rng.normal(size=(500, 3)))
    alone = [target.cast(np.zeros(3), direction[None]) for direction in directions]
    for together, apart in zip(target.cast(np.zeros(3), directions), zip(*alone, strict=True), strict=True):
        assert np.array_equal(together, np.concatenate(apart))


def test_no_ray_slips_through_a_shared_edge_or_corner():
    steps = np.arange(-20, 21) / 4
    floor = np.stack(np.broadcast_arrays(steps, steps[:, None], 0.0), axis=-1)
    aims = np.vstack([floor[1:-1, 1:-1].reshape(-1, 3), floor[:-1, :-1].reshape(-1, 3) + np.array([0.125, 0.125, 0])])
    origin = np.array([0, 0, 2.0])
    target = Target(floor.reshape(-1, 3), sheet_triangles(41, 41).reshape(-1, 3))
    distances, _ = target.cast(origin, unit(aims - origin))
    np.testing.assert_allclose(distances, np.linalg.norm(aims - origin, axis=1), rtol=1e-6)


def test_of_two_coincident_triangles_the_earlier_is_met():
    target = Target(FLOOR[0], np.tile(FLOOR[1], (20, 1)))
    assert target.cast(np.array([5, 1, 2]), np.array([(0, 0, -1)]))[1].tolist() == [0]


def test_rays_to_the_sky_and_rays_without_a_direction_miss():
    directions = np.array([(0, 0, 1), (1, 0, 0), (0, 0, 0), (np.nan, 0, -1), (0, 0, -1)])
    assert Target(*FLOOR).cast(np.array([0, 0, 2]), directions)[0].tolist() == [np.inf] * 4 + [2]


def test_there_may_be_no_rays_or_no_triangles():
    assert Target(*FLOOR).cast(np.zeros(3), np.empty((0, 3)))[0].shape == (0,)
    assert np.isinf(Target(np.empty((0, 3)), np.empty((0, 3), int)).cast(np.zeros(3), np.eye(3))[0]).all()


def test_a_triangle_with_a_missing_vertex_is_refused():
    with pytest.raises(ValueError, match="vertex"):
        Target(FLOOR[0][:3], FLOOR[1])
