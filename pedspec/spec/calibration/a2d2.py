"""A2D2's cams_lidars.json. Its origin is inside the car, so everything is raised by the car's depth below that."""

from pedspec.model.axes import mount_along
from pedspec.model.lens import Lens
from pedspec.model.spec import Camera, Mount, Rig
from pedspec.spec.beams import model_lidar
from pedspec.spec.calibration.cameras import camera_from
from pedspec.spec.calibration.file import CalibrationFile, needed, numbers, wrong
from pedspec.spec.tree import Node, fold

_PRIMARY = "front_center"
_LENSES: dict[str, Lens] = {"telecam": "pinhole", "fisheye": "fisheye"}


def read_a2d2(file: CalibrationFile, *, undistorted: bool = False) -> Rig:
    """The cameras as they record; or, if `undistorted`, the pinhole cameras that A2D2's boxes and points refer to."""
    root = file.root
    road_m = numbers(needed(needed(needed(root, "vehicle"), "ego-dimensions"), "z-range"), 2)[0]
    cameras, lidars = (
        sorted(needed(root, kind).entries.values(), key=lambda sensor: (sensor.key != _PRIMARY, sensor.key))
        for kind in ("cameras", "lidars")
    )
    return Rig(
        tuple(_camera(camera, _mount(camera, road_m), undistorted) for camera in cameras),
        # A2D2 gives a camera and a LiDAR the same name, which a rig cannot.
        tuple(model_lidar(f"lidar_{lidar.key}", _mount(lidar, road_m), "vlp16") for lidar in lidars),
    )


def _mount(sensor: Node, road_m: float) -> Mount:
    view = needed(sensor, "view")
    (x, y, z), forward, left = (numbers(needed(view, key), 3) for key in ("origin", "x-axis", "y-axis"))
    try:
        return mount_along((x, y, z - road_m), forward, left)
    except ZeroDivisionError:
        raise wrong(view.where, f"the axes of {sensor.key} are not two directions") from None


def _camera(camera: Node, mount: Mount, undistorted: bool) -> Camera:
    size = numbers(needed(camera, "Resolution"), 2)
    if undistorted:
        return camera_from(camera.key, mount, size, needed(camera, "CamMatrix"), "pinhole", None)
    kind = needed(camera, "Lens")
    if (lens := _LENSES.get(fold(str(kind.value)))) is None:
        raise wrong(kind.where, "Lens must be Telecam or Fisheye")
    return camera_from(camera.key, mount, size, needed(camera, "CamMatrixOriginal"), lens, needed(camera, "Distortion"))
