"""Any camera backend's light on a device, where the camera model works on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.exposure import CapturingBackend, Exposure
from pedspec.backend.protocols import CameraBackend
from pedspec.model.arrays import Image
from pedspec.model.light import Lighting
from pedspec.model.spec import Camera
from pedspec.model.stages import CAMERA_MODEL_BACKEND
from pedspec.model.world import World


def capturing(backend: CameraBackend) -> CapturingBackend:
    return backend if isinstance(backend, CapturingBackend) else _Uploading(backend)


@dataclass(frozen=True)
class _Uploading:
    backend: CameraBackend

    @property
    def device(self) -> str:
        """Both that work on its pictures, since each may round in its own way."""
        return f"{self.backend.device}; finished on {_holder().device}"

    def capture(self, world: World, lighting: Lighting, views: Sequence[Camera]) -> list[Exposure]:
        return list(map(self.hold, self.backend.expose(world, lighting, views)))

    def hold(self, coded: Image) -> Exposure:
        return _holder().hold(coded)


@cache
def _holder() -> CapturingBackend:
    return registry.create_default(registry.find("camera", CAMERA_MODEL_BACKEND), cache_root())
