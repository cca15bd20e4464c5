"""Distorted cameras, and markers whose place in a picture can be checked against OpenCV."""

from dataclasses import replace

import cv2
import numpy as np

from pedspec.backend.still import take_picture
from pedspec.model.geometry import optical_from_vehicle, pixel_rays
from pedspec.model.materials import INDEX
from pedspec.model.mesh import Mesh
from pedspec.model.spec import Camera, Mount
from pedspec.model.world import World
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting

MOUNT = Mount((0.4, -0.2, 1.5), yaw_deg=20, pitch_deg=6, roll_deg=-3)
WEBCAM = Camera("front", MOUNT, (320, 240), (219, 217), (152.8, 123.9), 0, "pinhole", (-0.36, 0.11, 0.004, -0.003))
LENSES = {
    "plumb_bob": WEBCAM,
    "rational": replace(WEBCAM, distortion=(0.6, -0.1, 0.001, 0.002, 0.01, 0.95, 0.05, 0.01)),
    "pincushion": replace(WEBCAM, distortion=(0.2,)),
    "folding": replace(WEBCAM, distortion=(-0.3, 0, 0.002, 0.001)),
    "fisheye": replace(WEBCAM, lens="fisheye", focal_px=(160, 161), distortion=(-0.05, 0.01, -0.002, 0.0004)),
    "all_round": replace(WEBCAM, lens="fisheye", focal_px=(72, 72), distortion=()),
}
_SKY_COLORS = ("zenith", "horizon", "aureole", "cloud_lit", "cloud_shade")
BLACK_SKY = replace(draw_lighting("day", "overcast", stream(1)), **dict.fromkeys(_SKY_COLORS, (0, 0, 0)))


def opencv_pixels(camera, points):
    """In label coordinates. OpenCV's fisheye holds only for points ahead of the camera."""
    (focal_x, focal_y), (center_x, center_y) = camera.focal_px, camera.center_px
    matrix = np.array([[focal_x, 0, center_x], [0, focal_y, center_y], [0, 0, 1]])
    pose = optical_from_vehicle(camera)
    project, count = (cv2.fisheye.projectPoints, 4) if camera.lens == "fisheye" else (cv2.projectPoints, 8)
    coefficients = np.pad(np.array(camera.distortion, float), (0, count - len(camera.distortion)))
    turn, shift = cv2.Rodrigues(pose[:3, :3])[0], pose[:3, 3].copy()
    return project(np.array(points, float)[None], turn, shift, matrix, coefficients)[0].reshape(-1, 2) + 0.5


def card(camera, center, side_px, upward=(0.3, 0.2, 1)):
    """A white square that faces the camera."""
    ray = center - camera.mount.position_m
    half_m = np.linalg.norm(ray) * side_px / 2 / camera.focal_px[0]
    right = np.cross(ray, upward)
    right, up, back = (each / np.linalg.norm(each) for each in (right, np.cross(right, ray), -ray))
    corners = center + half_m * np.array([-right - up, right - up, right + up, up - right])
    arrays = (corners, np.tile(back, (4, 1)), np.zeros((4, 2)), np.full((4, 3), 0.25))
    triangles = np.array([[0, 1, 2], [0, 2, 3]], np.uint32)
    return Mesh(*(each.astype(np.float32) for each in arrays), np.full(4, INDEX["canvas"], np.uint8), triangles)


def marker_errors_px(renderer, camera):
    """How far each of a grid of markers lies, in the finished picture, from where OpenCV projects it."""
    width, height = camera.size_px
    grid = np.stack(np.meshgrid(np.linspace(13.3, width - 13.6, 11), np.linspace(13.1, height - 13.8, 9)), axis=-1)
    rays, lit = pixel_rays(camera, grid.reshape(-1, 2))
    # A marker at the very rim of a lens is cut by it.
    outward = (grid.reshape(-1, 2) - camera.center_px) * 1.05 + camera.center_px
    ahead = rays @ optical_from_vehicle(camera)[2, :3] > 0.02
    points = camera.mount.position_m + 6 * rays[lit & ahead & pixel_rays(camera, outward)[1]]
    world = World(tuple(card(camera, point, 5) for point in points), ())
    grey = take_picture(renderer, world, BLACK_SKY, replace(camera, noise=0), stream(0))[..., 1].astype(float)
    errors = []
    for expected in opencv_pixels(camera, points):
        left, top = expected.astype(int) - 9
        found = cv2.moments(grey[top : top + 19, left : left + 19])
        center = np.array([found["m10"], found["m01"]]) / found["m00"] + (left, top) + 0.5
        errors.append(np.linalg.norm(center - expected))
    return np.array(errors)


def edge_width_px(renderer, camera):
    """The mean width of edges at the picture's centre: their contrast over their steepest slope.

    It depends on where an edge falls in its pixels, so there are nine cards, each moved and turned in its own way.
    """
    rng = np.random.default_rng(0)
    places = np.mgrid[-1:2, -1:2].reshape(2, -1).T * 28 + camera.center_px + rng.random((9, 2))
    points = camera.mount.position_m + 6 * pixel_rays(camera, places)[0]
    cards = [card(camera, point, 16, (*rng.uniform(-0.4, 0.4, 2), 1)) for point in points]
    grey = take_picture(renderer, World(tuple(cards), ()), BLACK_SKY, replace(camera, noise=0), stream(0))[..., 1]
    widths = []
    for column, row in places.astype(int):
        patch = grey[row - 13 : row + 13, column - 13 : column + 13].astype(float)
        slopes = np.diff(np.concatenate([patch[9:17], patch.T[9:17]]))
        widths += [patch[13, 13] / slopes.max(axis=1), patch[13, 13] / -slopes.min(axis=1)]
    return float(np.mean(widths))
