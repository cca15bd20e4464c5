"""How a fabric is woven or printed. `wardrobe.yaml` names these functions."""

from collections.abc import Callable

import numpy as np

from pedspec.model.arrays import Floats
from pedspec_anny.fields import ramp
from pedspec_anny.paint.panel import Panel, inside
from pedspec_anny.wardrobe import Fabric


def _from_repeat(position_m: Floats, repeat_m: float) -> Floats:
    """The distance to the nearest multiple of `repeat_m`."""
    turns = position_m / repeat_m
    return np.abs(turns - np.rint(turns)) * repeat_m


def plain(panel: Panel, fabric: Fabric) -> None:
    panel.darken(panel.noise(70, 70), 0.012)


def marl(panel: Panel, fabric: Fabric) -> None:
    panel.darken(panel.noise(130, 80), 0.04)


def knit(panel: Panel, fabric: Fabric) -> None:
    marl(panel, fabric)
    panel.darken(inside(_from_repeat(panel.round_m, fabric.repeat_m / 2), 0.003), 0.13)


def denim(panel: Panel, fabric: Fabric) -> None:
    panel.darken(panel.noise(40, 90) + 0.7 * panel.noise(8, 8), 0.035)
    # It fades where it rubs: down the front and the back.
    panel.darken(np.cos(2 * np.pi * panel.u) ** 4 * np.sin(np.pi * panel.v**0.7), -2.6 * fabric.repeat_m)


def stripes(panel: Panel, fabric: Fabric) -> None:
    panel.dye(inside(_from_repeat(panel.z, fabric.repeat_m), 0.2 * fabric.repeat_m), fabric.accent)


def pinstripes(panel: Panel, fabric: Fabric) -> None:
    panel.dye(0.45 * inside(_from_repeat(panel.round_m, 0.018), 0.003), fabric.accent)


def checks(panel: Panel, fabric: Fabric) -> None:
    for position_m in (panel.z, panel.round_m):
        offset = _from_repeat(position_m, fabric.repeat_m)
        panel.dye(0.4 * inside(offset, 0.2 * fabric.repeat_m), fabric.accent)
        panel.darken(inside(0.5 * fabric.repeat_m - offset, 0.003), 0.2)


def dots(panel: Panel, fabric: Fabric) -> None:
    a, b = (_from_repeat(panel.z + sign * panel.round_m, fabric.repeat_m) for sign in (1, -1))
    panel.dye(inside(np.sqrt(a * a + b * b), 0.22 * fabric.repeat_m), fabric.accent)


def flowers(panel: Panel, fabric: Fabric) -> None:
    cells = [max(3, int(np.ptp(extent) / (0.28 * fabric.repeat_m))) for extent in (panel.z, panel.round_m)]
    blooms = panel.noise(*cells)
    panel.dye(ramp(blooms, 0.5, 0.8), fabric.accent)
    panel.dye(0.6 * ramp(blooms, -0.9, -1.2), fabric.accent[::-1] * 0.7)


def colour_block(panel: Panel, fabric: Fabric) -> None:
    panel.dye(inside(-panel.z, -1.18 - 1.5 * fabric.repeat_m), fabric.accent)


def camouflage(panel: Panel, fabric: Fabric) -> None:
    panel.dye(ramp(panel.noise(12, 12), 0.3, 0.45), 0.5 * fabric.color)
    panel.dye(0.6 * ramp(panel.noise(14, 14), 0.6, 0.75), np.array([140, 132, 100]))


def fair_isle(panel: Panel, fabric: Fabric) -> None:
    knit(panel, fabric)
    zigzag = _from_repeat(panel.z + _from_repeat(panel.round_m, 0.05), 0.045)
    panel.dye(inside(zigzag, 0.008) * inside(_from_repeat(panel.z, 4 * fabric.repeat_m), 0.05), fabric.accent)


def tweed(panel: Panel, fabric: Fabric) -> None:
    panel.darken(panel.noise(110, 110), 0.08)
    panel.darken(inside(_from_repeat(panel.z + _from_repeat(panel.round_m, 0.04), 0.02), 0.004), 0.12)


def corduroy(panel: Panel, fabric: Fabric) -> None:
    panel.darken(panel.noise(3, panel.shape[1]) + 0.8 * panel.noise(9, 7), 0.06)


def nylon(panel: Panel, fabric: Fabric) -> None:
    """Stiff and shiny, so it crumples into many sharp creases."""
    for slant in (0.5, -0.5):
        panel.folds(0.11, 16, 8, slant)


PATTERNS: dict[str, Callable[[Panel, Fabric], None]] = {
    pattern.__name__: pattern
    for pattern in (
        *(plain, marl, knit, denim, tweed, corduroy, nylon),
        *(stripes, pinstripes, checks, dots, flowers, colour_block, camouflage, fair_isle),
    )
}
