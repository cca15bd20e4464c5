"""The tiles of everything that is worn: fabric, then folds and seams, then details."""

import numpy as np
from numpy.random import Generator

from pedspec.model.arrays import Floats
from pedspec_anny.cut.clothes import RIB_M, Tailor
from pedspec_anny.cut.sheet import Sheet
from pedspec_anny.cut.vest import vest_hem_z
from pedspec_anny.fields import ramp
from pedspec_anny.paint.details import DETAILS
from pedspec_anny.paint.panel import Panel, inside, line
from pedspec_anny.paint.patterns import PATTERNS

_PALE_SOLE, _DARK_SOLE = np.array([214, 212, 205]), np.array([34, 31, 30])


def _side_seams(panel: Panel) -> None:
    panel.seam(np.clip(1 - np.abs(np.abs(panel.u - 0.5) - 0.25) * panel.shape[1], 0, 1), 0.25)


def _hem(panel: Panel, ribbed: bool) -> None:
    if ribbed:
        band = inside(panel.hem_m, RIB_M)
        panel.darken(band * (1 + 0.5 * np.cos(np.arange(panel.shape[1]) * 2.1)), 0.11)
        panel.folds(0.13 * ramp(panel.hem_m, 3 * RIB_M, RIB_M) * (1 - band), 4, panel.shape[1] // 7)
    panel.seam(line(panel.hem_m - (RIB_M if ribbed else 0.02)), 0.2)


def _top(panel: Panel, tailor: Tailor) -> None:
    hanging = ramp(panel.z, tailor.shoulder_z, tailor.chest_z - 0.1)
    panel.folds(0.075 * hanging, 3, 20)
    slumped = ramp(np.abs(panel.z - tailor.waist_z), 0.22, 0.02)
    for slant in (0.3, -0.3):
        panel.folds(0.06 * slumped, 13, 7, slant)
    _side_seams(panel)
    panel.seam(line(panel.z - (tailor.shoulder_z - 0.01)) * (1 - panel.front), 0.15)
    _hem(panel, tailor.outfit.top.ribbed)


def _sleeve(panel: Panel, tailor: Tailor) -> None:
    bumps = int(np.ptp(panel.z) / 0.028)
    elbow = ramp(np.abs(panel.z - tailor.body.z("forearm")), 0.13, 0.02)
    panel.folds(0.03 + 0.11 * elbow + 0.07 * ramp(panel.hem_m, 0.16, 0.05), bumps, 4, 0.3)
    panel.folds(0.05, 3, 8)
    _hem(panel, tailor.outfit.top.ribbed)


def _legs(panel: Panel, tailor: Tailor) -> None:
    if not tailor.outfit.opening_m:
        return
    knee = ramp(np.abs(panel.z - tailor.knee_z), 0.13, 0.02) * (0.75 + 0.35 * np.cos(2 * np.pi * panel.u))
    lap = ramp(np.abs(panel.z - tailor.crotch_z), 0.1, 0.0)
    panel.folds(0.015 + 0.11 * knee + 0.08 * lap, int(np.ptp(panel.z) / 0.024), 4, 0.25)
    panel.folds(0.12 * ramp(panel.z, 0.3, 0.12), 26, 5, -0.35)
    panel.folds(0.06, 4, 9)
    _side_seams(panel)
    _hem(panel, ribbed=False)


def _skirt(panel: Panel, tailor: Tailor) -> None:
    panel.folds(0.04 + 0.09 * panel.v, 2, 24)
    _hem(panel, ribbed=False)


def _collar(panel: Panel, tailor: Tailor) -> None:
    kind = tailor.outfit.collar
    panel.darken(ramp(panel.v, 0.75, 1), 0.3)
    if kind == "hood":
        panel.folds(0.12, 5, 12)
        panel.seam(line(panel.y))
    elif kind == "scarf":
        panel.folds(0.2, 9, 4, 0.1)
    elif kind != "crew":
        parting = inside(np.abs(panel.y), 0.004 + (0.03 if kind == "turned" else 0) * ramp(panel.v, 0.3, 1))
        details = tailor.outfit.fabrics["top"].details
        if "lapels" in details or "open_front" in details:
            panel.dye(inside(np.abs(panel.y), 0.04) * panel.front, tailor.outfit.fabrics["inner"].color)
        panel.darken(parting * panel.front, 0.3)


def _shoe(panel: Panel, tailor: Tailor) -> None:
    style, fabric = tailor.outfit.shoe, tailor.outfit.fabrics["shoe"]
    length = np.ptp(panel.x[-1])
    rise = panel.hem_m - style.rings[1][0] * length
    along = (panel.x - panel.x.min()) / length
    across = np.abs(panel.y - tailor.body.at("foot")[1])
    pale = panel.rng.random() < style.pale_sole
    laces = inside(across, 0.015) * ramp(along, 0.36, 0.4) * ramp(along, 0.76, 0.72)
    panel.darken(laces, 0.3)
    panel.dye(0.8 * laces * ramp(np.sin(70 * along), 0, 0.5), _PALE_SOLE if pale else _DARK_SOLE)
    panel.seam(line((along - 0.8) * length) + line((along - 0.16) * length), 0.2)
    if pale:
        panel.dye(0.8 * line((along - 0.3) * length - rise, 0.018) * (across > 0.02), fabric.accent)
    panel.dye(inside(rise, 0), _PALE_SOLE if pale else _DARK_SOLE)
    panel.seam(line(rise))
    panel.darken(inside(panel.hem_m, 0.005), 0.45)


def _bag(panel: Panel, tailor: Tailor) -> None:
    fabric = tailor.outfit.fabrics["bag"]
    panel.folds(0.07, 6, 9)
    if tailor.outfit.bag.look == "shoulder_bag":
        panel.seam(line(panel.hem_m - 0.08, 0.007), 0.45)
        return
    pocket = panel.box(panel.y, panel.z.min() + 0.14, 0.095, 0.085)
    if panel.rng.random() < 0.4:
        panel.dye(inside(pocket, 0) * (1 - panel.front), fabric.accent)
    panel.seam(line(pocket, 0.008) * (1 - panel.front), 0.45)
    panel.seam(line(0.8 * (np.abs(panel.u - 0.5) - 0.29), 0.01) * (panel.v < 0.65), 0.45)
    panel.darken(ramp(panel.v, 0.7, 0.8), 0.25)


def _headwear(panel: Panel, tailor: Tailor) -> None:
    style = tailor.outfit.headwear
    if style.covers == "head":
        panel.folds(0.13, 8, 5, 0.2)
        panel.folds(0.07, 3, 14)
        panel.darken(ramp(panel.v, 0.16, 0.04), 0.5)
    elif any(style.brim):
        panel.darken(ramp(np.cos(12 * np.pi * panel.u), 0.9, 1) * (panel.v < 0.5), 0.2 * (style.look == "cap"))
        panel.darken(ramp(np.abs(panel.v - 0.5), 0.06, 0.04), 0.5 * (style.look == "hat"))
    else:
        panel.darken(ramp(panel.v, 0.66, 0.68) * (1 + np.cos(np.arange(panel.shape[1]) * 2.1)), 0.12)
        panel.darken(ramp(np.abs(panel.v - 0.66), 0.03, 0), 0.35)


def _scarf_ends(panel: Panel, tailor: Tailor) -> None:
    for middle_m, length_m in ((-0.04, panel.rng.uniform(0.1, 0.25)), (0.045, panel.rng.uniform(0, 0.15))):
        edge = panel.box(panel.y - middle_m, tailor.shoulder_z, 0.045, 0.1 + length_m)
        panel.darken(ramp(edge, 0.014, 0) * panel.front, 0.4)
        panel.cover(inside(edge, 0) * panel.front, tailor.outfit.fabrics["collar"].color)


def _vest(panel: Panel, tailor: Tailor, color: Floats) -> None:
    armhole = np.abs(panel.y) - 0.145 - 0.3 * ramp(panel.z, tailor.chest_z - 0.03, tailor.chest_z - 0.17)
    neck = (panel.z - tailor.chest_z + 0.02 - 2.2 * np.abs(panel.y)) * panel.front - (1 - panel.front)
    edge = np.maximum(np.maximum(armhole, 0.4 * neck), vest_hem_z(tailor) - panel.z)
    panel.darken(ramp(edge, 0.016, 0), 0.4)
    panel.cover(inside(edge, 0), color)
    panel.folds(0.05 * inside(edge, 0), 3, 16)
    panel.seam(line(panel.y) * panel.front * inside(edge, 0))


def _straps(panel: Panel, tailor: Tailor) -> None:
    outfit = tailor.outfit
    if outfit.bag.look == "backpack":
        # Down from the shoulder, then out under the arm.
        path = 0.1 + 0.1 * ramp(panel.z, tailor.chest_z + 0.05, tailor.chest_z - 0.2)
        offset, half_width = np.abs(np.abs(panel.y) - path), 0.022
        worn = inside(-panel.z, 0.15 - tailor.chest_z)
        panel.darken(ramp(panel.box(panel.y, tailor.chest_z - 0.08, 0.12, 0.2), 0.05, 0) * (1 - panel.front), 0.35)
    else:
        drop = (tailor.shoulder_z + 0.07 - panel.z) / (tailor.shoulder_z - tailor.hip_z)
        offset, half_width = np.abs(panel.y * outfit.bag_side + 0.105 - 0.3 * drop), 0.014
        worn = inside(-panel.z, -tailor.hip_z - 0.07)
    panel.darken(ramp(offset, half_width + 0.012, half_width) * worn, 0.3)
    panel.cover(inside(offset, half_width) * worn, 0.8 * outfit.fabrics["bag"].color)


# For each tile, what every garment of that kind has.
_BASICS = {
    "top": _top,
    "sleeve": _sleeve,
    "collar": _collar,
    "legs": _legs,
    "skirt": _skirt,
    "shoe": _shoe,
    "bag": _bag,
    "headwear": _headwear,
}


def paint_garment(sheet: Sheet, tailor: Tailor, rng: Generator) -> Floats:
    tile = sheet.finish.tile
    outfit, fabric = tailor.outfit, tailor.outfit.fabrics[tile]
    panel = Panel(sheet, fabric.color, rng)
    PATTERNS[fabric.pattern](panel, fabric)
    _BASICS[tile](panel, tailor)
    for slant in (0.6, -0.6):  # the few deep folds that still show from across a street
        panel.folds(0.07, 6, 4, slant)
    for detail in fabric.details:
        if detail in DETAILS.get(tile, ()):
            DETAILS[tile][detail](panel, fabric, tailor)
    if tile == "top":
        if outfit.collar == "scarf":
            _scarf_ends(panel, tailor)
        if outfit.vest_color is not None:
            _vest(panel, tailor, outfit.vest_color)
        if outfit.bag.look != "none":
            _straps(panel, tailor)
    return panel.pixels()
