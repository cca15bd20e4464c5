"""The stages of a compile. The task graph, the keys, the lock and `diff`'s causes are all read from this table."""

from dataclasses import dataclass
from typing import Literal

from pedspec.model.spec import WORN

Kind = Literal["texture", "asset", "camera", "rays", "detector", "executor"]  # of a backend


@dataclass(frozen=True)
class Stage:
    per: Literal["identity", "frame", "sensor"]  # what has one task; a sensor has one in each frame
    needs: tuple[str, ...]  # the stages whose results it reads
    # Files and folders of the package. With `SHARED_CODE` and the code of what it needs, they are all that it runs.
    code: tuple[str, ...]
    libraries: tuple[str, ...]  # modules whose version can change its bytes, besides its backend's
    changes: tuple[str, ...]  # what of a frame can differ when it does: "picture", "scan", "labels"
    backend: Kind | None = None
    assets: tuple[str, ...] = ()  # the kinds of the user's assets that it is the first to read


SHARED_CODE = (
    *("model", "streams.py", "backend/protocols.py", "backend/codecs.py"),
    *(f"engine/tasks/{name}.py" for name in ("frames", "people", "results", "scenes")),
)
CAMERA_MODEL_BACKEND = "raster"  # finishes the pictures of camera backends that have no device to do it on
_EVERYTHING = ("picture", "scan", "labels")

# Each after those that it needs.
STAGES = {
    "texture": Stage(
        per="identity",
        needs=(),
        code=("backend/face_layout.py", "backend/face_tone.py"),
        libraries=("numpy", "cv2"),
        changes=("picture",),  # a face moves no vertex
        backend="texture",
    ),
    "asset": Stage(
        per="identity",
        needs=("texture",),
        code=(
            *("people", "world/assets", "world/data", "world/textures"),
            *("world/sampler.py", "world/sketch.py", "world/tables.py"),
            *("backend/assets.py", "backend/heads.py", "backend/makehuman.py", "backend/paths.py"),
            *("backend/looks.py", "backend/looks.toml"),
        ),
        libraries=("numpy", "cv2", "scipy", "PIL", "DracoPy", "OpenEXR"),
        changes=_EVERYTHING,
        backend="asset",
        assets=("body", *WORN),
    ),
    "scene": Stage(
        per="frame",
        needs=("asset",),
        code=(
            *("placement", "world/roads", "world/props", "world/regions.py", "spec/opendrive"),
            *("sensors/occlusion.py", "sensors/thresholds.py", "sensors/timing.py", "sensors/tracing.py"),
            "sensors/views.py",
        ),
        libraries=("numpy", "cv2", "scipy"),
        changes=_EVERYTHING,
        backend="rays",
        assets=("prop", "vehicle", "building", "motion", "map"),
    ),
    "camera": Stage(
        per="sensor",
        needs=("scene",),
        code=(
            *("sensors/camera", "world/light", "world/weather"),
            *("backend/exposure.py", "backend/lamps.py", "backend/rendering.py"),
        ),
        libraries=("numpy", "cv2", "zlib_ng"),
        changes=("picture",),
        backend="camera",
        assets=("hdri",),
    ),
    "lidar": Stage(
        per="sensor",
        needs=("scene",),
        code=("sensors/lidar", "sensors/interiors.py", "sensors/instances.py", "sensors/dense", "world/weather"),
        libraries=("numpy",),
        changes=("scan", "labels"),
    ),
    "labels": Stage(
        per="frame",
        needs=("scene", "lidar"),  # they count the points on each person, and read no picture
        code=("sensors/labels",),
        libraries=("numpy", "cv2", "pycocotools"),
        changes=("labels",),
    ),
    "dense": Stage(per="sensor", needs=("scene",), code=("sensors/dense",), libraries=("numpy", "cv2"), changes=()),
    "insertion": Stage(
        per="frame",  # of the real ones that get people
        needs=("asset",),
        code=(
            "insertion",
            "engine/tasks/insertion.py",
            "placement",
            "sensors",
            "spec/opendrive",
            "world",
            "backend/exposure.py",
            "backend/lamps.py",
            "backend/rendering.py",
        ),
        libraries=("numpy", "cv2", "PIL", "pycocotools", "zlib_ng"),
        changes=(),  # of a synthetic frame
    ),
    "export": Stage(
        per="frame",
        needs=("labels", "camera", "lidar", "dense", "insertion"),
        code=(
            *("__init__.py", "dataset", "engine", "formats", "planner", "spec"),
            *(f"backend/{name}.py" for name in ("cache", "faults", "pictures", "reader", "writer")),
        ),
        libraries=("numpy", "cv2", "PIL"),
        changes=(),
    ),
}
PEOPLE_STAGES = tuple(name for name, stage in STAGES.items() if stage.per == "identity")
# Those of a synthetic frame whose results are cached.
FRAME_STAGES = tuple(name for name in STAGES if name not in (*PEOPLE_STAGES, "insertion", "export"))
STAGE_OF_BACKEND: dict[str, str] = {stage.backend: name for name, stage in STAGES.items() if stage.backend}
STAGE_OF_ASSET = {kind: name for name, stage in STAGES.items() for kind in stage.assets}
