"""A contact sheet: frames side by side, with their labels and LiDAR points drawn."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from pedspec.dataset.report.overlay import Colour, camera_view, label_colours, overhead_view, palette
from pedspec.formats.clouds import cloud
from pedspec.model.arrays import Floats, Image
from pedspec.model.frame import Frame
from pedspec.model.spec import Camera
from pedspec.words import plural

TILE_WIDTH_PX = 1200
_GAP_PX = 10
_CAPTION_PX = 26
_CAMERAS_A_ROW = 3
_SIGHT_M = 5.0  # cameras are ordered by what they look at this far off
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.5


@dataclass(frozen=True, eq=False)
class Tile:
    picture: Image
    title: str
    caption: str
    wide: bool = False  # whether it takes two columns


def tile_of(frame: Frame, width_px: int, points: bool = True) -> Tile:
    """Its pictures, with the scans from above beside them. With several cameras it is twice as wide."""
    cameras = frame.rig.cameras
    returns = cloud(frame) if points or not cameras else np.empty((0, 3))
    if not cameras:
        picture = overhead_view(frame, returns, (width_px, width_px // 2))
    elif len(cameras) == 1:
        picture = _pictures(frame, returns, width_px, 0.7 * bool(len(returns)))
    else:
        picture = _pictures(frame, returns, 2 * width_px + _GAP_PX, 1)
    setting = [frame.scenario or frame.source, *(value for _, value in sorted(frame.conditions.items()))]
    people = sum(bool(person.sightings) or not cameras for person in frame.labels.people)
    caption = ", ".join([*setting, plural(people, "pedestrian")])
    return Tile(picture, f"{frame.split} {frame.id}", caption, wide=len(cameras) > 1)


def _pictures(frame: Frame, returns: Floats, width_px: int, beside: float) -> Image:
    """The cameras in rows. `beside` is the width of the view from above, in heights of the whole."""
    rows = _camera_rows(frame.rig.cameras)
    aspect = max(sum(camera.size_px[0] / camera.size_px[1] for camera in row) for row in rows)
    row_px = max(min(round(width_px / (aspect + beside * len(rows))), width_px // 2 // len(rows)), 1)
    height_px = row_px * len(rows)
    beside_px = round(height_px * beside)
    row_width_px = min(round(row_px * aspect), width_px - beside_px)
    whole = np.full((height_px, row_width_px + beside_px, 3), palette()["paper"], np.uint8)
    for strip, row in zip(np.split(whole, len(rows)), rows, strict=True):
        shares = np.cumsum([0, *(camera.size_px[0] / camera.size_px[1] / aspect for camera in row)])
        for camera, (left, right) in zip(
            row, pairwise(np.rint(shares * row_width_px).astype(int).tolist()), strict=True
        ):
            strip[:, left:right] = camera_view(frame, camera, returns, (right - left, row_px))
            if len(frame.rig.cameras) > 1:
                _name(strip[:, left:right], camera.name)
    if beside_px:
        whole[:, row_width_px:] = overhead_view(frame, returns, (beside_px, height_px))
    return whole


def _camera_rows(cameras: Sequence[Camera]) -> list[list[Camera]]:
    """Those that look furthest ahead come first, and each row runs from the vehicle's left to its right."""

    def leftward_m(camera: Camera) -> float:
        return camera.mount.position_m[1] + _SIGHT_M * math.sin(math.radians(camera.mount.yaw_deg))

    ordered = sorted(cameras, key=lambda camera: abs(math.remainder(camera.mount.yaw_deg, 360)))
    across = math.ceil(len(ordered) / math.ceil(len(ordered) / _CAMERAS_A_ROW))
    return [sorted(ordered[at : at + across], key=leftward_m, reverse=True) for at in range(0, len(ordered), across)]


def _name(picture: Image, name: str) -> None:
    """Written on a dark patch in its corner, with a line between it and its neighbours."""
    patch = picture[:_CAPTION_PX, : cv2.getTextSize(name, _FONT, _FONT_SCALE, 1)[0][0] + 12]
    patch[:] = picture[:, -1:] = picture[-1:] = np.array(palette()["paper"], np.uint8)
    _write(picture[:, 4:], [(name, palette()["text"])])


def contact_sheet(
    frames: Iterable[Frame], columns: int = 2, tile_width_px: int = TILE_WIDTH_PX, points: bool = True
) -> Image:
    """Captioned tiles in rows, over a key to the colours. Without `points`, pictures are left clear of the scans."""
    frames = list(frames)
    drawn = [tile_of(frame, tile_width_px, points) for frame in frames]
    key = label_colours(any(frame.name for frame in frames))
    width_px = max((tile.picture.shape[1] for tile in drawn), default=tile_width_px)
    columns = max(min(columns // (1 + any(tile.wide for tile in drawn)), len(drawn)), 1)
    rows = [drawn[row * columns : (row + 1) * columns] for row in range(math.ceil(len(drawn) / columns))]
    heights = [max(len(tile.picture) for tile in row) + _CAPTION_PX + _GAP_PX for row in rows]
    shape = (_GAP_PX + sum(heights) + _CAPTION_PX, _GAP_PX + columns * (width_px + _GAP_PX), 3)
    sheet = np.full(shape, palette()["paper"], np.uint8)
    top = _GAP_PX
    for row, height in zip(rows, heights, strict=True):
        for column, tile in enumerate(row):
            left = _GAP_PX + column * (width_px + _GAP_PX)
            cell = sheet[top : top + height, left : left + width_px]
            cell[: len(tile.picture), : tile.picture.shape[1]] = tile.picture
            words = [(tile.title, palette()["text"]), (tile.caption, palette()["faint_text"])]
            _write(cell[len(tile.picture) :], words)
        top += height
    _write(sheet[top:, _GAP_PX:], [(age.replace("_", " "), colour) for age, colour in key.items()])
    return sheet


def _write(strip: Image, phrases: Iterable[tuple[str, Colour]]) -> None:
    """One line of text, cut off where the strip ends."""
    line = strip[:_CAPTION_PX].copy()
    left = 1
    for text, colour in phrases:
        cv2.putText(line, text, (left, _CAPTION_PX - 8), _FONT, _FONT_SCALE, colour, 1, cv2.LINE_AA)
        left += cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)[0][0] + 16
    strip[:_CAPTION_PX] = line
