"""Helmets, fitted to the head and the hair of a figure at rest."""

import math

import numpy as np

from pedspec.model.arrays import Floats
from pedspec.model.figure import BONE, Figure
from pedspec.people.by_figure import cached_by_figure
from pedspec.world.sketch import Finish, Shape, Sketch

# By style: the shell's thickness, and its rim's elevation at these angles from straight ahead.
_AZIMUTHS_DEG = (0, 45, 62, 100, 180)
_STYLES = {
    "cycling": (0.016, (21, 20, 17, 10, -8)),
    "open_face": (0.026, (20, 17, -48, -52, -40)),
    "full_face": (0.03, (-72, -72, -68, -58, -42)),
}
_COLORS = (0x1A1A1C, 0x1A1A1C, 0xE4E4E0, 0xE4E4E0, 0x606468, 0xB02020, 0x2858A0, 0xC8D820)
_VISOR = Finish("car_glass", 0x14161C)


@cached_by_figure
def helmet(figure: Figure, style: str, sides: int) -> Shape:
    """With the head's joint at the origin."""
    level, (thickness_m, rim_deg) = figure.levels[1], _STYLES[style]
    head = level.positions[level.influence[BONE["head"]] > 0.9]
    eye_m, chin_m = figure.landmarks["left_eye"][2], figure.landmarks["chin_bottom"][2]
    skull = head[head[:, 2] > eye_m + 0.02]
    low, high = skull.min(axis=0), skull.max(axis=0)
    centre = np.array([(low[0] + high[0]) / 2, 0, eye_m])
    radii = high - centre
    radii = radii * np.linalg.norm((skull - centre) / radii, axis=1).max() + thickness_m

    def shell(azimuths: Floats, elevations: Floats, out: float = 1.0) -> Floats:
        """Below the eyes it falls almost straight, and juts out in front to clear the nose and the chin."""
        below = np.sin(elevations).clip(None, 0)
        round_ = np.where(elevations > 0, np.cos(elevations), 1 - 0.2 * below**4)
        jut = 1 - 0.2 * below * np.cos(azimuths).clip(0) * (style == "full_face")
        z = np.where(elevations > 0, radii[2], eye_m - chin_m + 0.03) * np.sin(elevations)
        x, y = radii[0] * round_ * jut * np.cos(azimuths), radii[1] * round_ * np.sin(azimuths)
        return centre - figure.skeleton.joints[BONE["head"]] + out * np.dstack(np.broadcast_arrays(x, y, z))

    sketch, azimuths = Sketch(), np.linspace(-math.pi, math.pi, 4 * sides + 1)
    rim = np.radians(np.interp(np.degrees(np.abs(azimuths)), _AZIMUTHS_DEG, rim_deg))
    up = np.linspace(0, 1, sides + (1 if style == "cycling" else 4))[:, None]
    points = np.vstack([shell(azimuths, rim[None], 0.75), shell(azimuths, rim + (math.pi / 2 - rim) * up)])
    shade = np.ones(points.shape[:2])
    shade[0] = 0.05
    if style == "cycling":
        shade[3:-1, 1::2] = 0.1  # vents
    sketch.sheet(points, Finish("car_paint", _COLORS[figure.gear_color % len(_COLORS)]), shade)
    if style == "full_face":
        sketch.sheet(shell(azimuths[np.abs(azimuths) < 1.35], np.radians([[-24], [0], [18]]), 1.035), _VISOR)
    return sketch.shape()
