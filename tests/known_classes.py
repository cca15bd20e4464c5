"""Frames with one object of each of several classes, and with regions that look like people."""

from dataclasses import replace

import numpy as np

from pedspec.model.classes import CLASSES
from pedspec.model.labels import Box3D, FrameLabels, IgnoreRegion, Label
from tests import known_frames as known

SIZES = {"pedestrian": (0.7, 0.7, 1.8), "car": (4, 1.8, 1.5), "van": (4, 2, 2), "cyclist": (1.7, 0.6, 1.8)}
REGIONS = {"occupant": (5, 5, 25, 25), "poster": (40, 2, 70, 42), "mannequin": (90, 2, 105, 42)}


def label(category, x, y, rig=known.RIG):
    box = Box3D((x, y, SIZES[category][2] / 2), SIZES[category], 0.0)
    seen = {camera.name: known.sighting(camera, box, False)[0] for camera in rig.cameras}
    return Label(category, box, {name: each for name, each in seen.items() if each}, {"top": 9}, float(np.hypot(x, y)))


def street(number, away_m=8):
    """One of each class, side by side."""
    objects = [label(name, away_m + number % 3 / 2, y) for name, y in zip(SIZES, (0, 3, -3.5, -1.2), strict=True)]
    regions = [IgnoreRegion(kind, "front", box, kind=kind) for kind, box in REGIONS.items()]
    return replace(known.frame(number), labels=FrameLabels(tuple(objects), tuple(regions), classes=CLASSES))
