"""What is sewn onto a garment. `wardrobe.yaml` names these functions, in the order in which they are painted."""

from collections.abc import Callable

import numpy as np

from pedspec.model.arrays import Floats
from pedspec_anny.cut.clothes import Tailor
from pedspec_anny.fields import ramp
from pedspec_anny.paint.panel import Panel, inside, line
from pedspec_anny.wardrobe import Fabric

Detail = Callable[[Panel, Fabric, Tailor], None]
_METAL = np.array([150, 150, 148])
_WHITE = np.array([222, 221, 215])


def motif(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    """A print on the chest: a blotchy picture or lines like lettering."""
    rng = panel.rng
    z, half_width, half_height = tailor.chest_z - 0.02, rng.uniform(0.06, 0.11), rng.uniform(0.035, 0.09)
    frame = inside(panel.box(panel.y, z, half_width, half_height), 0)
    radius = np.hypot(panel.y / half_width, (panel.z - z) / half_height)
    if rng.random() < 0.5:
        ink = ramp(panel.noise(36, 110), -0.5, 0) * ramp(np.sin(150 * panel.z), -0.5, 0)
    else:
        ink = ramp(panel.noise(34, 64), -0.5, 0.1) * ramp(radius, 1.1, 0.9)
    panel.dye(frame * ink * panel.front, fabric.accent)


def _button_row(panel: Panel, fabric: Fabric, spacing_m: float, radius_m: float, where: Floats) -> None:
    rise = panel.z / spacing_m
    rise = (rise - np.rint(rise)) * spacing_m
    color = _METAL if fabric.color.mean() < 70 else 0.45 * fabric.color
    panel.dye(0.8 * inside(np.sqrt(rise * rise + panel.y * panel.y), radius_m) * where, color)


def buttons(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    panel.seam(line(np.abs(panel.y) - 0.014) * panel.front, 0.2)
    _button_row(panel, fabric, 0.085, 0.005, panel.front)


def zip(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    panel.seam(line(panel.y, 0.016) * panel.front)
    panel.dye(0.5 * line(panel.y) * panel.front, _METAL)


def _reveal(panel: Panel, tailor: Tailor, half_width_m: Floats) -> None:
    """Show what is worn underneath, in the shadow of both edges."""
    gap = np.abs(panel.y) - half_width_m
    opening = inside(gap, 0) * panel.front
    panel.dye(opening, tailor.outfit.fabrics["inner"].color)
    panel.light += (0.95 - 0.45 * ramp(gap, -0.018, 0) - panel.light) * opening
    panel.darken(line(gap - 0.005) * panel.front * (half_width_m > 0), -0.15)


def open_front(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    _reveal(panel, tailor, panel.rng.uniform(0.025, 0.055) + 0.02 * ramp(panel.z, tailor.chest_z, tailor.hip_z))


def lapels(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    fastening_z = tailor.chest_z - panel.rng.uniform(0, 0.14)
    rise = (panel.z - fastening_z) / (tailor.shoulder_z + 0.08 - fastening_z)
    below = (rise < 0) * panel.front
    panel.seam(line(panel.y - 0.018) * below, 0.4)
    _button_row(panel, fabric, 0.11, 0.009, below * (panel.z > tailor.hip_z - 0.1))
    edge = np.abs(panel.y) - np.minimum(0.16 * rise, 0.115 - 0.03 * rise)
    panel.seam(line(edge, 0.006) * panel.front, 0.4)
    panel.darken(inside(edge, 0) * panel.front, -0.07)
    _reveal(panel, tailor, 0.06 * rise)


def _pocket(panel: Panel, across_m: Floats, z: float, half_size: tuple[float, float], where: Floats) -> None:
    edge = panel.box(across_m, z, *half_size)
    flap = line(panel.z - float(z + 0.4 * half_size[1]), 0.006) * inside(edge, 0)
    panel.seam(np.maximum(0.6 * line(edge), flap) * where, 0.35)


def chest_pockets(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    _pocket(panel, np.abs(panel.y) - 0.095, tailor.chest_z + 0.01, (0.042, 0.05), panel.front)


def hip_pockets(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    z = max(tailor.hem_z + 0.12, tailor.hip_z)
    _pocket(panel, np.abs(panel.round_m) - 0.145, z, (0.06, 0.06), panel.front)


def pouch(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    edge = panel.box(np.abs(panel.y) + 0.35 * (panel.hem_m - 0.07), tailor.hem_z + 0.145, 0.14, 0.075)
    panel.seam(line(edge, 0.005) * panel.front)


def drawstrings(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    panel.dye(0.8 * line(np.abs(panel.y) - 0.03, 0.005) * panel.front * (panel.z > tailor.chest_z + 0.02), _WHITE)


def belt(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    offset = panel.z - (tailor.waist_z + 0.02)
    panel.folds(0.14 * ramp(np.abs(offset), 0.16, 0), 3, 50)
    panel.dye(line(offset, 0.036), 0.6 * fabric.color)
    panel.seam(line(np.abs(offset) - 0.018))


def quilting(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    turns = panel.z / (0.03 + 0.8 * fabric.repeat_m)
    across = turns - np.floor(turns)
    panel.light *= 0.68 + 0.42 * np.sqrt(np.sin(np.pi * across).clip(0)) + 0.16 * (across - 0.5)
    panel.folds(0.2 * np.abs(across - 0.5), 9, panel.shape[1] // 5)


def shirt_tail(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    """The layer beneath hangs below the hem."""
    shown_m = panel.rng.uniform(0.03, 0.06)
    panel.cover(inside(panel.hem_m, shown_m), tailor.outfit.fabrics["inner"].color)
    panel.darken(line(panel.hem_m - shown_m + 0.006, 0.012), 0.45)


def cargo_pockets(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    _pocket(panel, 0.55 * (panel.u - 0.75), tailor.knee_z + 0.17, (0.07, 0.08), 1 + 0 * panel.front)


def cuffs(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    panel.seam(line(panel.hem_m - 0.055, 0.005))


def trouser_pockets(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    _pocket(panel, panel.y - 0.085, tailor.hip_z - 0.01, (0.05, 0.06), 1 - panel.front)
    fly = line(panel.y - 0.028) * (panel.z > tailor.crotch_z + 0.02)
    panel.seam(fly * panel.front)


def turn_ups(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    panel.darken(inside(panel.hem_m, 0.035), -0.3)
    panel.seam(line(panel.hem_m - 0.037))


def crease(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    panel.seam(line(panel.round_m) * ramp(panel.z, tailor.crotch_z, tailor.crotch_z - 0.1), -0.18)


def side_stripe(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    panel.dye(line(0.45 * (panel.u - 0.75), 0.02) + 0 * panel.v, _WHITE if fabric.color.mean() < 140 else fabric.accent)


def pleats(panel: Panel, fabric: Fabric, tailor: Tailor) -> None:
    panel.darken((panel.u * 28 % 1 - 0.5) * ramp(panel.v, 0, 0.5), 0.35)


# For each tile, the details that it shows. The sleeves and the body of a top share one list in the wardrobe.
DETAILS: dict[str, dict[str, Detail]] = {
    tile: {detail.__name__: detail for detail in details}
    for tile, details in {
        "top": (
            *(motif, buttons, zip, open_front, lapels, chest_pockets, hip_pockets),
            *(pouch, drawstrings, belt, quilting, shirt_tail),
        ),
        "sleeve": (cuffs, quilting, side_stripe),
        "legs": (trouser_pockets, turn_ups, crease, side_stripe, cargo_pockets),
        "skirt": (pleats,),
    }.items()
}
