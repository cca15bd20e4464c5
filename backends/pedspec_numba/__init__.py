"""Ray casting in loops that Numba compiles, for LiDAR scans and labels."""

from pedspec.backend.declaration import Backend

BACKEND = Backend(
    name="numba",
    kind="rays",
    version="1",
    factory="pedspec_numba.rays:NumbaRays",
    licence="Apache-2.0",
    requires=("numba",),
)
