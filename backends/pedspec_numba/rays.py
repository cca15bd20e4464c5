"""The `RayBackend`.

A frame's triangles are new and are cast at only a few times, so a tree over them would cost more than its rays do.
All the rays of a cast start at one point, so they are sorted instead, and the triangles are drawn onto them.
"""

import numpy as np

from pedspec.arrays import Floats, Ints
from pedspec.backend.protocols import Setup
from pedspec_numba.kernels import cast, run_boxes


class Target:
    def __init__(self, positions: Floats, triangles: Ints) -> None:
        if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(positions):
            raise ValueError("a triangle names a vertex that is not there")  # compiled loops check no index
        self._positions, self._triangles = _packed(positions, np.float32), _packed(triangles, np.uint32)
        self._boxes = run_boxes(self._positions, self._triangles)

    def cast(self, origin: Floats, directions: Floats) -> tuple[Floats, Ints]:
        x, y, z = map(float, origin)
        return cast(self._positions, self._triangles, self._boxes, (x, y, z), _packed(directions, np.float32))


class NumbaRays:
    def __init__(self, setup: Setup) -> None:
        pass

    def target(self, positions: Floats, triangles: Ints) -> Target:
        return Target(positions, triangles)


def _packed(rows: Floats | Ints, dtype: type[np.generic]) -> Floats | Ints:
    """(N, 3), laid out in one way, since Numba compiles a function again for each other."""
    packed = np.ascontiguousarray(rows, dtype).reshape(len(rows), 3)
    packed.flags.writeable = False
    return packed
