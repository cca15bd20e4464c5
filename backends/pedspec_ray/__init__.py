"""The `ray` executor: workers are Ray actors, on this machine or across a cluster."""

from pedspec.backend.declaration import Backend

BACKEND = Backend(
    name="ray",
    kind="executor",
    version="1",
    factory="pedspec_ray.executor:RayExecutor",
    licence="Apache-2.0",
    requires=("ray",),
    extra="cluster",
)
