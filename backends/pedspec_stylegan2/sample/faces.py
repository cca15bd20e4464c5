"""Sheets of flat textures: the paper's Figures 1 to 3."""

import numpy as np

from pedspec.model.arrays import Floats, Image
from pedspec.streams import stream
from pedspec_stylegan2.control.cells import LABELS
from pedspec_stylegan2.control.directions import LEAST_EXAMPLES, Directions
from pedspec_stylegan2.folder import resized
from pedspec_stylegan2.network.sampler import Sampler
from pedspec_stylegan2.sample.sheet import sheet

STEPS = np.array([-12.0, -4, -2, 0, 2, 4, 12])  # toward a beard, in standard deviations of w

_TILE_PX = 192
_ROWS, _COLUMNS = 4, 7
_CANDIDATES = 256
_BEARDLESS, _MALE, _YOUNG, _OLD = (LABELS.index(name) for name in ("beardless", "male", "young", "old"))


def random_sheet(sampler: Sampler, seed: int) -> Image:
    """Faces as the generator draws them: not truncated, edited or checked."""
    z = stream(seed, "sample sheet").standard_normal((_ROWS, _COLUMNS, sampler.shape.z_size))
    rows = (sampler.textures(sampler.latents(row)) for row in z)
    return sheet([[(resized(texture, _TILE_PX), "") for texture in row] for row in rows])


def draws_beards(directions: Directions) -> bool:
    """Whether there are enough faces with a beard and without one to have a direction between them."""
    beardless = directions.labels[:, _BEARDLESS]
    return bool(min(beardless.sum(), (~beardless).sum()) >= LEAST_EXAMPLES)


def beard_sheets(sampler: Sampler, directions: Directions, truncation: float, seed: int) -> tuple[Image, Image]:
    """Two men under each of `STEPS`: as it stands, and then truncated and limited by their distance to the boundary."""
    men = two_men(sampler, directions, seed)

    def edits(steps: list[Floats], kept: float) -> Image:
        rows = []
        for w, row in zip(men, steps, strict=True):
            textures = sampler.textures(edited(directions, w, row, kept))
            rows.append(
                [(resized(one, _TILE_PX), f"step {step:+.1f}") for one, step in zip(textures, row, strict=True)]
            )
        return sheet(rows)

    return edits([STEPS, STEPS], 1), edits([limited_steps(directions, w, truncation) for w in men], truncation)


def edited(directions: Directions, w: Floats, steps: Floats, truncation: float) -> Floats:
    """(steps, w): equations 3 and 4."""
    moved = w - steps[:, None] * directions.steps[_BEARDLESS]
    return (directions.mean + truncation * (moved - directions.mean)).astype(np.float32)


def limited_steps(directions: Directions, w: Floats, truncation: float) -> Floats:
    """`STEPS`, each cut short where the truncated face is as far past the boundary as a usual face on that side."""
    depths, beardless = directions.depths[:, _BEARDLESS], directions.labels[:, _BEARDLESS]
    (now,) = directions.distances(edited(directions, w, np.zeros(1), truncation))[:, _BEARDLESS]
    # A step of 1 brings a latent nearer by this much, once it is truncated.
    gain = truncation * directions.normals[_BEARDLESS] @ directions.steps[_BEARDLESS]
    to_shaven, to_bearded = ((now - np.median(depths[side])) / gain for side in (beardless, ~beardless))
    return STEPS.clip(min(to_shaven, 0), max(to_bearded, 0))


def two_men(sampler: Sampler, directions: Directions, seed: int) -> Floats:
    """(2, w): of some random latents, the most clearly an adult man without a beard, and with one."""
    w = sampler.latents(stream(seed, "beard sheet").standard_normal((_CANDIDATES, sampler.shape.z_size)))
    distances = directions.distances(w)
    man = np.minimum(distances[:, _MALE], -distances[:, [_YOUNG, _OLD]].max(axis=1))
    return w[[np.minimum(man, side * distances[:, _BEARDLESS]).argmax() for side in (1, -1)]]
