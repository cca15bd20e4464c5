"""The labels of a scan's points: (N, 3) uint16, a row for each point, in the scan's order.

Its columns are the class, as a place in `POINT_CLASSES`; the instance, which is the object's `Label.instance`, or 0
for the street; and 1 if the object is moving.
"""

import numpy as np

from pedspec.model.arrays import Ints
from pedspec.model.classes import CLASSES

# New ones go at the end. "noise" is an echo from the air, and "wheeled" a pushchair or a scooter.
POINT_CLASSES = (
    *("noise", "road", "marking", "pavement", "terrain", "vegetation", "building", "pole", "sign", "furniture"),
    *("wheeled", *CLASSES),
)
SUFFIX = ".label"


def decode_point_labels(data: bytes) -> Ints:
    return np.frombuffer(data, "<u2").reshape(-1, 3)
