"""Ray casting on Open3D, for LiDAR scans and labels."""

from pedspec.backend.declaration import Backend

BACKEND = Backend(
    name="open3d",
    kind="rays",
    version="1",
    factory="pedspec_open3d.rays:Open3dRays",
    licence="Apache-2.0",
    requires=("open3d",),
)
