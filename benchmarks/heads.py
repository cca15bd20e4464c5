"""The head check: what it passes, what it catches and what it costs, and how near landmarks land to the mesh's own.

Run it as `python -m benchmarks.heads`.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import click
import cv2
import numpy as np

from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.face_layout import LANDMARKS
from pedspec.backend.face_tone import BANDS
from pedspec.backend.protocols import AssetBackend, Setup, TextureBackend
from pedspec.model.arrays import Image
from pedspec.model.figure import Figure
from pedspec.model.identity import Identity
from pedspec.people.head_check import head_faults
from pedspec.people.head_view import HEAD_PX, view_head
from pedspec_anny.atlas import TILES
from pedspec_painted.population import balanced_identity

_PAIRED = ("eye_outer", "eye_inner", "mouth_corner")
FEATURES = ("nose_tip", "mouth", "chin", *(f"{side}_{name}" for side in ("left", "right") for name in _PAIRED))
_SHIFT = 0.04  # of the texture's side


def faulty_heads(
    builder: AssetBackend, painter: TextureBackend, person: Identity
) -> Iterator[tuple[str, Image, Figure]]:
    """Each fault's name, the face that was asked for, and a figure that wears it wrongly."""

    def face_of(identity: Identity) -> Image:
        return painter.faces([identity])[0].texture

    face = face_of(person)
    step = round(_SHIFT * len(face))
    for name, shift in {"down": (step, 0), "up": (-step, 0), "sideways": (0, step * (-1) ** person.seed)}.items():
        shifted = np.roll(face, shift, axis=(0, 1))
        yield f"shifted {name}", shifted, builder.build(person, shifted)
    yield "upside down", face[::-1], builder.build(person, face[::-1].copy())

    figure, rows = builder.build(person, face), TILES["head"].rows
    atlas = figure.atlas.copy()
    neck = atlas[round(0.87 * rows) : rows, : TILES["head"].columns]
    neck[:] = 0.7 * neck
    yield "neck 30% darker", face, replace(figure, atlas=atlas)

    tones = list(BANDS)
    band = tones.index(person.skin_tone)
    other = face_of(replace(person, skin_tone=tones[band + 1 if band < 3 else band - 1]))
    figure = builder.build(person, other)
    yield "next band's skin, drawn", other, figure
    yield "next band's skin, mapped", face, figure
    if person.beard:
        yield "beard lost", face, builder.build(person, face_of(replace(person, beard=False)))


def landmark_misses(builder: AssetBackend, person: Identity) -> dict[str, float]:
    """Mark the layout's landmarks on a texture, and find the marks in the render. As shares of the head's height."""
    face = np.full((512, 512, 3), (200, 60, 60), np.uint8)
    for name in FEATURES:
        radius = 12 if name == "mouth" else 5  # a small mark would be lost between the closed lips
        cv2.circle(face, np.rint(np.array(LANDMARKS[name]) * 512 - 0.5).astype(int).tolist(), radius, (0, 255, 0), -1)
    view = view_head(builder.build(person, face))
    red, green, _ = np.moveaxis(view.picture.astype(int), -1, 0)
    marked = np.argwhere(view.skin & (green > red + 40))[:, ::-1]
    own = np.array([view.landmarks[name] for name in FEATURES])
    nearest = np.linalg.norm(marked[:, None] - own, axis=2).argmin(axis=1)
    found = np.array([marked[nearest == number].mean(axis=0) for number in range(len(FEATURES))])
    return dict(zip(FEATURES, (np.linalg.norm(found - own, axis=1) / HEAD_PX).tolist(), strict=True))


@click.command(help=__doc__)
@click.option("--textures", default="stylegan2", show_default=True, help="The texture backend.")
@click.option("--model", help="Its model folder.")
@click.option("--clean", default=960, show_default=True, help="Clean heads.")
@click.option("--faulty", default=96, show_default=True, help="Heads with each fault.")
def main(textures: str, model: str | None, clean: int, faulty: int) -> None:
    builder = registry.create_default(registry.find("asset", "anny"), cache_root())
    painter = registry.create(registry.find("texture", textures), Setup({"model": model}, cache_root()))
    rejected: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    seconds = 0.0
    for person in (balanced_identity(11, index) for index in range(clean)):
        face = painter.faces([person])[0].texture
        figure, start = builder.build(person, face), time.process_time()
        rejected["clean"][person.skin_tone].append(bool(head_faults(person, face, view_head(figure))))
        seconds += time.process_time() - start
    for person in (balanced_identity(12, index) for index in range(faulty)):
        for fault, face, figure in faulty_heads(builder, painter, person):
            rejected[fault][person.skin_tone].append(bool(head_faults(person, face, view_head(figure))))
    print(f"{'rejected':<24}", *(f"{band:>13}" for band in BANDS))
    for fault, bands in rejected.items():
        print(f"{fault:<24}", *(f"{f'{sum(bands[band])}/{len(bands[band])}':>13}" for band in BANDS))
    print(f"render and check: {1000 * seconds / clean:.1f} CPU ms a head")

    people = [
        replace(balanced_identity(13, 2 * years + male), age_years=years) for years in range(3, 90) for male in (0, 1)
    ]
    misses = [miss for person in people for miss in landmark_misses(builder, person).values()]
    print(f"landmarks, ages 3 to 89: mean {fmean(misses):.2%} of the head's height, worst {np.max(misses):.2%}")


if __name__ == "__main__":
    main()
