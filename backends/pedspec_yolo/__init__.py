"""Camera detectors: Ultralytics' architectures, and YOLOv7 (Wang, Bochkovskiy and Liao, 2022), in its trainer."""

from pedspec.backend.declaration import Backend
from pedspec_yolo.options import Options

BACKEND = Backend(
    name="yolo",
    kind="detector",
    version="2",
    factory="pedspec_yolo.backend:Yolo",
    licence="AGPL-3.0",
    options=Options.schemas(),
    capabilities={"boxes": ("2d",)},
    requires=("torch", "ultralytics"),
    extra="bench",
)
