"""Open3D's ray-casting scene behind the `RayBackend` protocol."""

import numpy as np

from pedspec.arrays import Floats, Ints
from pedspec.backend.protocols import Setup
from pedspec.errors import PedspecError

try:
    import open3d
except (ImportError, OSError) as error:
    raise PedspecError(
        f"Open3D does not load: {error}\nOn Debian or Ubuntu: sudo apt-get install libusb-1.0-0 libgl1 libegl1 libgomp1"
    ) from error


class Target:
    # One thread: which of two coincident triangles a ray reports depends on how the tree was built.
    def __init__(self, positions: Floats, triangles: Ints) -> None:
        self._scene = open3d.t.geometry.RaycastingScene(nthreads=1)
        self._scene.add_triangles(
            open3d.core.Tensor.from_numpy(np.array(positions, np.float32, order="C")),
            open3d.core.Tensor.from_numpy(np.array(triangles, np.uint32, order="C")),
        )

    def cast(self, origin: Floats, directions: Floats) -> tuple[Floats, Ints]:
        if not len(directions):
            return np.empty(0, np.float32), np.empty(0, np.uint32)
        rays = np.empty((len(directions), 6), np.float32)
        rays[:, :3] = origin
        rays[:, 3:] = directions
        hits = self._scene.cast_rays(open3d.core.Tensor.from_numpy(rays), nthreads=1)
        return hits["t_hit"].numpy(), hits["primitive_ids"].numpy()


class Open3dRays:
    def __init__(self, setup: Setup) -> None:
        pass

    def target(self, positions: Floats, triangles: Ints) -> Target:
        return Target(positions, triangles)
