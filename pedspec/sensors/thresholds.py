"""Whether enough of a person shows for a label, and in which camera they count.

Layout and labelling both ask here, so they cannot disagree.
"""

from typing import Literal

import numpy as np

from pedspec.model.arrays import Bools
from pedspec.model.spec import LabelRules
from pedspec.sensors.occlusion import Silhouette
from pedspec.sensors.views import CameraView, View

Shortfall = Literal["small", "hidden"]


def shortfall(view: View, silhouette: Silhouette, shown: Bools, rules: LabelRules) -> Shortfall | None:
    """Why the `shown` part of a silhouette is too little to label, or None where it is enough."""
    if not _large_enough(view, silhouette, shown, rules):
        return "hidden" if _large_enough(view, silhouette, shown | True, rules) else "small"
    # An umbrella over a hedge, or a wheel beside a car, is not a pedestrian.
    bodily, count = silhouette.bodily, np.count_nonzero
    if bodily is not None and count(shown & bodily) < max(1, rules.min_visibility * count(bodily)):
        return "hidden"
    return "hidden" if share_of(shown) < rules.min_visibility else None


def share_of(shown: Bools) -> float:
    return int(np.count_nonzero(shown)) / len(shown)


def view_quality(visibility: float, truncation: float, area_px: int) -> tuple[float, int]:
    """Highest in the camera that sees someone best: the share of the whole person that shows, and then their pixels."""
    return visibility * (1 - truncation), area_px


def _large_enough(view: View, silhouette: Silhouette, part: Bools, rules: LabelRules) -> bool:
    if not np.count_nonzero(part):
        return False
    if isinstance(view, CameraView):
        _, top, _, bottom = view.box(silhouette.rays[part])
        return bottom - top >= rules.min_height_px
    near, far = view.range_m
    distance = silhouette.distance_m[part]
    return bool(((distance >= near) & (distance <= far)).sum() >= max(rules.min_points, 1))
