"""Which of a world's lamps light each of its pieces, as the shaders' uniforms."""

from collections.abc import Sequence

import numpy as np

from pedspec.backend.lamps import Lamp
from pedspec.model.arrays import Floats
from pedspec.model.light import Lighting
from pedspec.model.spec import Camera
from pedspec_raster.views import clip_from_vehicle, in_view

# How many lamps light the ground, which is one piece, and any other piece. Under a dusk sky far lamps hardly show.
_IN_THE_DARK, _IN_TWILIGHT = (16, 7), (7, 4)
_TWILIGHT = 0.02  # the least `ambient`
_POOL_M = 9.0  # how far around itself a lamp matters


class LampTable:
    """The lamps whose light may show in any of the views, so that the views are lit alike."""

    def __init__(self, lamps: Sequence[Lamp], views: Sequence[Camera], lighting: Lighting) -> None:
        self.on_ground, self.on_others = _IN_THE_DARK if max(lighting.ambient) < _TWILIGHT else _IN_TWILIGHT
        places, axes = np.array([lamp.position_m for lamp in lamps]), np.array([lamp.direction for lamp in lamps])
        own = np.array([lamp.own for lamp in lamps])
        spots = places + axes * (_POOL_M, _POOL_M, 0)  # the middle of what each lights
        pools = spots[:, None] + np.array([[-_POOL_M], [_POOL_M]])
        shown = own | np.any([in_view(clip_from_vehicle(view), pools) for view in views], axis=0)
        flatness, rim = np.array([(lamp.flatness, np.cos(lamp.half_angle_rad)) for lamp in lamps]).T
        axes = axes * np.column_stack([np.ones((len(lamps), 2)), flatness])
        axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        colors = [lamp.color for lamp in lamps]
        self._rows = np.column_stack([places, rim, axes, flatness, colors, 1 / (1 - rim)])[shown].reshape(-1, 3, 4)
        self._spots, self._own = spots[shown], own[shown]

    def uniforms(self, count: int, box: Floats, eye: Floats) -> dict[str, Floats]:
        """The `count` that matter most to a (2, 3) box: near it, and then near the eye."""
        apart_m = np.linalg.norm((self._spots - self._spots.clip(*box))[:, :2], axis=1)
        rank = np.where(self._own, -1, apart_m + 0.2 * np.linalg.norm((self._spots - eye)[:, :2], axis=1))
        chosen = self._rows[np.argsort(rank, kind="stable")[:count]]
        rows = np.concatenate([chosen, np.zeros((count - len(chosen), 3, 4))])
        rows[:, 0, :3] -= eye
        return {name: rows[:, column].T for column, name in enumerate(("lamp_places", "lamp_axes", "lamp_colors"))}
