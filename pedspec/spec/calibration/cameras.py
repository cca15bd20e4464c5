"""One camera, as ROS, OpenCV and Autoware describe it: the picture as it is recorded, before any rectification."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pedspec.model.lens import MOST_COEFFICIENTS, Lens, trimmed
from pedspec.model.spec import Camera, Mount
from pedspec.spec.calibration.file import CalibrationFile, first, known, needed, number, numbers, wrong
from pedspec.spec.calibration.wide import as_fisheye, unified
from pedspec.spec.tree import Node

AHEAD = Mount((0, 0, 1.65))  # a lens's calibration does not say where the camera sits
UNKNOWN_SIZE = (0, 0)
LENSES: dict[str, Lens] = {
    **dict.fromkeys(("plumb_bob", "rational_polynomial", "radtan", "radial-tangential", "pinhole", "none"), "pinhole"),
    **dict.fromkeys(("equidistant", "equi", "fisheye", "kannala_brandt"), "fisheye"),
}
# Scripts that call OpenCV from Python name what they save as they please.
MATRIX_KEYS = ("camera_matrix", "CameraMat", "cam_matrix", "mtx", "K", "intrinsic_matrix")
_COEFFICIENTS_KEY = re.compile(r"d|dist(ortion)?(coef[a-z]*|matrix)?")
_SIZE_KEYS = ("image_size", "img_size", "frame_size", "resolution", "DIM", "size", "image_shape")
_MOST_SKEW_PX = 0.25


def read_camera(file: CalibrationFile, lens: Lens | None = None) -> Camera:
    """`lens` settles which model four coefficients belong to, where the file does not say."""
    root = file.root
    matrix = needed(root, *MATRIX_KEYS)
    size = _size(root, matrix)
    coefficients = needed(root, "distortion_coefficients", *filter(_COEFFICIENTS_KEY.fullmatch, root.entries))
    if xi := root.get("xi"):  # OpenCV's omnidir module
        if size == UNKNOWN_SIZE:
            raise wrong(xi.where, "an omnidirectional model needs `image_width` and `image_height`", "Add them.")
        model = unified(*numbers(xi, 1), *numbers(coefficients, 4))
        return as_fisheye(camera_from("front", AHEAD, size, matrix, "pinhole", None), model, xi)
    lens = _stated_lens(root) or lens
    if lens is None and len(numbers(coefficients)) == 4:
        raise wrong(
            coefficients.key_where or coefficients.where,
            "four coefficients could describe a fisheye or an ordinary lens, and the file does not say which",
            "Add `distortion_model: equidistant` or `plumb_bob` to it, "
            "or give a camera `calibration: FILE` with `lens: fisheye` or `pinhole`.",
        )
    return camera_from("front", AHEAD, size, matrix, lens or "pinhole", coefficients)


def read_rectified(file: CalibrationFile, camera: Camera) -> tuple[Camera, ...]:
    """The camera of ROS's rectified pictures, if the file has one."""
    if (matrix := first(file.root, "projection_matrix", "P")) is None or len(values := numbers(matrix)) != 12:
        return ()
    focal_px, center_px = (values[0], values[5]), (values[2], values[6])
    if min(*focal_px, *center_px) < 1:  # never filled in
        return ()
    return (replace(camera, focal_px=focal_px, center_px=center_px, lens="pinhole", distortion=()),)


def camera_from(
    name: str, mount: Mount, size_px: Sequence[float], matrix: Node, lens: Lens, coefficients: Node | None
) -> Camera:
    focal_x, skew, center_x, below, focal_y, center_y, *last_row = numbers(matrix, 9)
    where = matrix.key_where or matrix.where
    if min(focal_x, focal_y) <= 0 or [below, *last_row] != [0, 0, 0, 1]:
        hint = "It runs fx, 0, cx, 0, fy, cy, 0, 0, 1. A camera that was never calibrated has zeros."
        raise wrong(where, f"{matrix.key} is not a camera matrix", hint)
    if abs(skew) * center_y / focal_y > _MOST_SKEW_PX:
        raise wrong(where, f"{matrix.key} has a skew of {skew:g}, which pedspec cannot draw", "Calibrate without skew.")
    camera = replace(pinhole(size_px, (focal_x, focal_y, center_x, center_y), matrix), name=name, mount=mount)
    return with_lens(camera, lens, coefficients) if coefficients else camera


def pinhole(size_px: Sequence[float], intrinsics: Sequence[float], stated: Node) -> Camera:
    """`intrinsics` are fx, fy, cx and cy, and `stated` is where the file has them."""
    (width, height), (focal_x, focal_y, center_x, center_y) = map(round, size_px), intrinsics
    if min(focal_x, focal_y) <= 0:
        raise wrong(stated.key_where or stated.where, "a focal length must be over 0", "Calibrate the camera first.")
    return Camera("front", AHEAD, (width, height), (focal_x, focal_y), (center_x, center_y))


def with_lens(camera: Camera, lens: Lens, coefficients: Node) -> Camera:
    distortion = numbers(coefficients)
    if any(distortion[MOST_COEFFICIENTS[lens] :]):
        message = f"a {lens} lens has at most {MOST_COEFFICIENTS[lens]} coefficients, and here are {len(distortion)}"
        raise wrong(coefficients.where, message, "Calibrate without thin-prism and tilt terms.")
    return replace(camera, lens=lens, distortion=trimmed(distortion))


def stated_size(parent: Node) -> tuple[float, float]:
    width, height = (number(needed(parent, f"image_{side}", f"img_{side}", side)) for side in ("width", "height"))
    return width, height


def _size(root: Node, matrix: Node) -> tuple[float, float]:
    pair = first(root, *_SIZE_KEYS)
    for parent in filter(None, (root, pair)):
        if any(re.fullmatch(r"(image|img)?(width|height)", key) for key in parent.entries):
            return stated_size(parent)
    if pair is None or len(sides := numbers(pair)[:2]) < 2:
        return UNKNOWN_SIZE
    # An array's shape has the height first. The lens's centre tells which this is.
    _, _, center_x, _, _, center_y, *_ = numbers(matrix, 9)
    orders = ((sides[0], sides[1]), (sides[1], sides[0]))
    return min(orders, key=lambda size: abs(size[0] / 2 - center_x) + abs(size[1] / 2 - center_y))


def _stated_lens(root: Node) -> Lens | None:
    if flag := root.get("fisheye_model"):  # OpenCV's calibration tutorial writes it
        return "fisheye" if number(flag) else "pinhole"
    model = first(root, "distortion_model", "DistModel", "camera_model")
    return known(model, "distortion model", LENSES) if model and model.value else None
