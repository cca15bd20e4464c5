"""One camera, as ROS and OpenCV describe it: the picture as it is recorded, before any rectification."""

from dataclasses import replace

from pedspec.spec.calibration.file import CalibrationFile, needed, number, numbers, wrong
from pedspec.spec.lens import MOST_COEFFICIENTS, Lens, trimmed
from pedspec.spec.model import Camera, Mount
from pedspec.spec.tree import Node
from pedspec.words import listing

_MODELS: dict[str, Lens] = {
    "plumb_bob": "pinhole",
    "rational_polynomial": "pinhole",
    "equidistant": "fisheye",
    "fisheye": "fisheye",
}
_MOST_SKEW_PX = 0.25


def read_camera(file: CalibrationFile, lens: Lens | None = None) -> Camera:
    """`lens` settles which model four coefficients belong to, where the file does not say."""
    root = file.root
    size = [number(needed(root, f"image_{side}", side)) for side in ("width", "height")]
    coefficients = needed(root, "distortion_coefficients", "D", "dist_coeffs")
    lens = _stated_lens(root) or lens
    if lens is None and len(numbers(coefficients)) == 4:
        raise wrong(
            coefficients.key_where or coefficients.where,
            "four coefficients could describe a fisheye or an ordinary lens, and the file does not say which",
            "Add `distortion_model: equidistant` or `plumb_bob` to it, or `lens: fisheye` or `pinhole` to the camera.",
        )
    return camera_from(
        "front", Mount((0, 0, 1.65)), size, needed(root, "camera_matrix", "K"), lens or "pinhole", coefficients
    )


def read_rectified(file: CalibrationFile, camera: Camera) -> tuple[Camera, ...]:
    """The camera of ROS's rectified pictures, if the file has one."""
    if (matrix := file.root.get("projection_matrix")) is None or len(values := numbers(matrix)) != 12:
        return ()
    focal_px, center_px = (values[0], values[5]), (values[2], values[6])
    if min(*focal_px, *center_px) < 1:  # never filled in
        return ()
    return (replace(camera, focal_px=focal_px, center_px=center_px, lens="pinhole", distortion=()),)


def camera_from(
    name: str, mount: Mount, size_px: list[float], matrix: Node, lens: Lens, coefficients: Node | None
) -> Camera:
    focal_x, skew, center_x, below, focal_y, center_y, *last_row = numbers(matrix, 9)
    where = matrix.key_where or matrix.where
    if min(focal_x, focal_y) <= 0 or [below, *last_row] != [0, 0, 0, 1]:
        hint = "It runs fx, 0, cx, 0, fy, cy, 0, 0, 1. A camera that was never calibrated has zeros."
        raise wrong(where, f"{matrix.key} is not a camera matrix", hint)
    if abs(skew) * size_px[1] / 2 / focal_y > _MOST_SKEW_PX:
        raise wrong(where, f"{matrix.key} has a skew of {skew:g}, which pedspec cannot draw", "Calibrate without skew.")
    distortion = numbers(coefficients) if coefficients else []
    if coefficients and any(distortion[MOST_COEFFICIENTS[lens] :]):
        message = f"a {lens} lens has at most {MOST_COEFFICIENTS[lens]} coefficients, and here are {len(distortion)}"
        raise wrong(coefficients.where, message, "Calibrate without thin-prism and tilt terms.")
    width, height = map(round, size_px)
    return Camera(
        name,
        mount,
        (width, height),
        (focal_x, focal_y),
        (center_x, center_y),
        lens=lens,
        distortion=trimmed(distortion),
    )


def _stated_lens(root: Node) -> Lens | None:
    if flag := root.get("fisheye_model"):  # OpenCV's calibration tutorial writes it
        return "fisheye" if number(flag) else "pinhole"
    if (model := root.get("distortion_model")) is None:
        return None
    if (name := str(model.value).lower()) not in _MODELS:
        raise wrong(model.where, f"pedspec has no distortion model {name!r}", f"It has {listing(_MODELS, 'and')}.")
    return _MODELS[name]
