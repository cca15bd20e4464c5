"""A contact sheet: frames side by side, with their labels and LiDAR points drawn."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from pedspec.dataset.report.overlay import Colour, camera_view, label_colours, overhead_view, palette
from pedspec.formats.clouds import cloud
from pedspec.model.arrays import Image
from pedspec.model.frame import Frame
from pedspec.words import plural

TILE_WIDTH_PX = 1200
_GAP_PX = 10
_CAPTION_PX = 26
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.5


@dataclass(frozen=True, eq=False)
class Tile:
    picture: Image
    title: str
    caption: str


def tiles(frame: Frame, width_px: int, points: bool = True) -> Iterator[Tile]:
    """One for each camera, the first with the scans from above beside it. A rig without cameras gets only those."""
    returns = cloud(frame) if points or not frame.rig.cameras else np.empty((0, 3))
    tallest_px = width_px // 2
    title = f"{frame.split} {frame.id}"
    setting = [frame.scenario or frame.source, *(value for _, value in sorted(frame.conditions.items()))]

    def caption(people: int) -> str:
        return ", ".join([*setting, plural(people, "pedestrian")])

    if not frame.rig.cameras:
        yield Tile(overhead_view(frame, returns, (width_px, tallest_px)), title, caption(len(frame.labels.people)))
    for camera in frame.rig.cameras:
        aspect = camera.size_px[0] / camera.size_px[1]
        beside = 0.7 if len(returns) and camera is frame.rig.primary else 0  # its width, in heights
        height_px = max(min(round(width_px / (aspect + beside)), tallest_px), 1)
        beside_px = round(height_px * beside)
        picture = camera_view(frame, camera, returns, (min(round(height_px * aspect), width_px - beside_px), height_px))
        if beside_px:
            picture = np.hstack([picture, overhead_view(frame, returns, (beside_px, height_px))])
        people = sum(camera.name in person.sightings for person in frame.labels.people)
        yield Tile(picture, f"{title} {camera.name}" if len(frame.rig.cameras) > 1 else title, caption(people))


def contact_sheet(
    frames: Iterable[Frame], columns: int = 2, tile_width_px: int = TILE_WIDTH_PX, points: bool = True
) -> Image:
    """Captioned tiles in rows, over a key to the colours. Without `points`, pictures are left clear of the scans."""
    frames = list(frames)
    drawn = [tile for frame in frames for tile in tiles(frame, tile_width_px, points)]
    key = label_colours(any(frame.name for frame in frames))
    width_px = max((tile.picture.shape[1] for tile in drawn), default=tile_width_px)
    columns = max(min(columns, len(drawn)), 1)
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
