"""SECOND (Yan, Mao and Li, 2018), a LiDAR detector, in plain torch."""

from pedspec.backend.declaration import Backend
from pedspec_second.options import Options

BACKEND = Backend(
    name="second",
    kind="detector",
    version="1",
    factory="pedspec_second.backend:Second",
    licence="Apache-2.0",
    options=Options.schemas(),
    capabilities={"boxes": ("3d",)},
    requires=("torch",),
)
