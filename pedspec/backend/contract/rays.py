"""The promises of a rays backend. Every label and every scan rests on them."""

from hashlib import sha256

import numpy as np

from pedspec.backend.contract.base import Repeatable
from pedspec.backend.protocols import RayBackend
from pedspec.model.arrays import Floats, Ints
from pedspec.model.geometry import unit
from pedspec.streams import stream

ORIGIN = np.array([0.3, -0.2, 1.6])


def _scattered() -> tuple[Floats, Ints]:
    """Triangles that face every way and hide one another, all round the origin."""
    rng = stream("contract", "triangles")
    corners = rng.uniform(-12, 12, (300, 1, 3)) + rng.normal(0, 1.5, (300, 3, 3))
    return corners.reshape(-1, 3).astype(np.float32), rng.permutation(np.arange(900, dtype=np.uint32).reshape(-1, 3))


def _directions() -> Floats:
    return unit(stream("contract", "rays").normal(size=(600, 3))).astype(np.float32)


def _solved(positions: Floats, triangles: Ints, directions: Floats) -> tuple[Floats, Ints, Floats]:
    """Each ray against each triangle: the distances, the triangles, and how near each ray comes to any edge."""
    a, b, c = positions[triangles.T].astype(float)
    across, offset = np.cross(directions[:, None], c - a), ORIGIN - a
    turned, determinant = np.cross(offset, b - a), (across * (b - a)).sum(axis=2)
    u, v = (across * offset).sum(axis=2) / determinant, directions @ turned.T / determinant
    distances, inside = (turned * (c - a)).sum(axis=1) / determinant, np.minimum(np.minimum(u, v), 1 - u - v)
    distances[(inside < 0) | (distances < 0)] = np.inf
    return distances.min(axis=1), distances.argmin(axis=1), np.abs(inside).min(axis=1)


class RaysContract(Repeatable):
    kind = "rays"

    @staticmethod
    def sample(running: RayBackend) -> str:
        positions, triangles = _scattered()
        # Each is there twice: which of two coincident triangles a ray reports must not vary either.
        distances, hit = running.target(positions, np.vstack([triangles] * 2)).cast(ORIGIN, _directions())
        return sha256(distances.tobytes() + hit[np.isfinite(distances)].tobytes()).hexdigest()

    def test_a_ray_reports_the_nearest_triangle_from_either_side(self, running: RayBackend) -> None:
        mesh, directions = _scattered(), _directions()
        distances, hit = running.target(*mesh).cast(ORIGIN, directions)
        true_distances, true_hit, margin = _solved(*mesh, directions)
        hits, misses = ((margin > 1e-3) & (np.isfinite(true_distances) == wanted) for wanted in (True, False))
        assert np.isposinf(distances[misses]).all(), "a miss has an infinite distance"
        assert np.allclose(distances[hits], true_distances[hits], rtol=0, atol=1e-3), "distances are wrong"
        assert (hit[hits] == true_hit[hits]).all(), "triangles are numbered as they were given"

    def test_no_ray_slips_between_two_triangles(self, running: RayBackend) -> None:
        wall = np.array([[9, -3, -1], [9, 3, -1], [9, 3, 4], [9, -3, 4]], np.float32)
        seam = np.linspace(wall[0], wall[2], 500)[1:-1]
        target = running.target(wall, np.array([[0, 1, 2], [0, 2, 3]], np.uint32))
        missed = np.isinf(target.cast(ORIGIN, unit(seam - ORIGIN).astype(np.float32))[0]).mean()
        assert missed < 0.01, f"{missed:.0%} of the rays at a shared edge pass through it"

    def test_paint_two_millimetres_above_the_road_is_met_first_at_100_m(self, running: RayBackend) -> None:
        road = np.array([[50, -50, 0], [200, 0, 0], [50, 50, 0]], np.float32)
        layers = np.vstack([road, road + np.array([0, 0, 0.002], np.float32), road])
        target = running.target(layers, np.arange(9, dtype=np.uint32).reshape(3, 3))
        far = unit(np.array([[100, 0, 0]]) - ORIGIN).astype(np.float32)
        assert target.cast(ORIGIN, far)[1].tolist() == [1], "it lacks precision"

    def test_a_ray_depends_on_neither_its_batch_nor_other_targets(self, running: RayBackend) -> None:
        (positions, triangles), directions = _scattered(), _directions()
        for array in (positions, triangles, directions):
            array.flags.writeable = False  # as they are when they come from the cache
        target = running.target(positions, triangles)
        whole = target.cast(ORIGIN, directions)[0]
        kept = whole.copy()
        running.target(2 * positions, triangles).cast(ORIGIN, directions)
        part = target.cast(ORIGIN, directions[::-7])[0]
        assert np.array_equal(whole, kept), "a later cast wrote over an earlier result"
        assert np.array_equal(part, kept[::-7]), "the same ray gave another distance"

    def test_no_rays_give_no_hits(self, running: RayBackend) -> None:
        found = running.target(*_scattered()).cast(ORIGIN, np.empty((0, 3), np.float32))
        assert [array.shape for array in found] == [(0,), (0,)], "someone out of view is cast at with no rays"
