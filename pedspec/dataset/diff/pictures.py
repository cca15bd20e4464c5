"""Frames of a dataset, drawn for the page that compares them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pedspec.dataset.manifest import read_manifest
from pedspec.dataset.read import read_frame
from pedspec.dataset.report.overlay import camera_view, overhead_view
from pedspec.dataset.report.pictures import page_jpeg
from pedspec.dataset.report.templating import jpeg_uri
from pedspec.dataset.tree import Tree
from pedspec.errors import PedspecError
from pedspec.formats.clouds import cloud
from pedspec.model.arrays import Image

WIDTH_PX = 900
_MOST_CAMERAS = 2
_ABOVE = "from above"

Mark = tuple[str, tuple[float, ...] | None]  # a sensor, and a box that changed in it


@dataclass(frozen=True)
class Picture:
    uri: str
    size_px: tuple[int, int]  # that `marks` are measured in
    marks: list[tuple[float, ...]]


class Album:
    def __init__(self, root: Path, ids: set[str]) -> None:
        self._tree = Tree(root)
        self._entries = {entry.id: entry for entry in read_manifest(root) if entry.id in ids}

    def views(self, frame_id: str, marks: Sequence[Mark], scans: bool) -> dict[str, Picture]:
        """By camera, those with marks first. Nothing, if the frame is not here or is too damaged to draw."""
        if frame_id not in self._entries:
            return {}
        views = {}
        try:
            frame = read_frame(self._tree, self._entries[frame_id])
            marked = {sensor for sensor, _ in marks}
            for camera in sorted(frame.rig.cameras, key=lambda camera: camera.name not in marked)[:_MOST_CAMERAS]:
                size_px = (WIDTH_PX, max(round(WIDTH_PX * camera.size_px[1] / camera.size_px[0]), 1))
                boxes = [box for sensor, box in marks if box and sensor == camera.name]
                picture = camera_view(frame, camera, np.empty((0, 3)), size_px)
                views[camera.name] = Picture(_uri(picture), camera.size_px, boxes)
            if frame.rig.lidars and (scans or not views):
                size_px = (WIDTH_PX, WIDTH_PX // 3)
                views[_ABOVE] = Picture(_uri(overhead_view(frame, cloud(frame), size_px)), size_px, [])
        except (PedspecError, ValueError):
            return {}
        return views


def _uri(picture: Image) -> str:
    return jpeg_uri(page_jpeg(picture))
