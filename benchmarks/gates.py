"""How many faults the texture gates catch, and how many clean textures they reject, in each skin-tone band.

    python -m benchmarks.gates [--real FOLDER] [--anomaly local|small|resnet50] [--count N] [--size PIXELS]

Without --anomaly the default gates are measured; with it, gates calibrated on other painted faces.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import click
import cv2
import numpy as np

from benchmarks.gate_faults import FAULTS, retoned
from pedspec.backend.face_layout import skin_color
from pedspec.backend.face_tone import BANDS
from pedspec.model.arrays import Image
from pedspec.streams import stream
from pedspec_painted.painter import paint
from pedspec_painted.population import balanced_identity
from pedspec_painted.traits import draw_traits
from pedspec_stylegan2.folder import read_texture, texture_paths
from pedspec_stylegan2.gates.gates import Anomaly, Gates


def painted(tone: str, count: int, size: int, seed: int = 0) -> list[Image]:
    identities = (balanced_identity(seed * len(BANDS) + list(BANDS).index(tone), index) for index in range(count))
    return [paint(draw_traits(replace(identity, skin_tone=tone)), size) for identity in identities]


def references(count: int, size: int) -> Iterator[Image]:
    """`count` faces of each tone, none of which is measured on."""
    return (texture for tone in BANDS for texture in painted(tone, count, size, seed=1))


def real_in_tone(real: Sequence[Image], tone: str, count: int) -> list[Image]:
    rng = stream("retoned", tone)
    colors = [skin_color(texture) for texture in painted(tone, count, 64)]
    return [retoned(real[index % len(real)], color, rng) for index, color in enumerate(colors)]


def rejected(gates: Gates, clean: Sequence[Image], seed: str) -> dict[str, float]:
    """The share that fails any gate: as they are, and with each kind of fault."""
    shares = {"clean": float(np.mean([bool(gates.failed(texture)) for texture in clean]))}
    for name, inject in FAULTS.items():
        rng = stream("faults", name, seed)
        shares[name] = float(np.mean([bool(gates.failed(inject(texture, rng))) for texture in clean]))
    return shares


@click.command(help=__doc__)
@click.option("--real", type=click.Path(exists=True, file_okay=False, path_type=Path), help="FFHQ-UV textures.")
@click.option("--anomaly", type=click.Choice(get_args(Anomaly)))
@click.option("--count", default=200, help="Textures in each band.")
@click.option("--size", default=128)
@click.option("--seed", default="0", help="Of the faults.")
def main(real: Path | None, anomaly: Anomaly | None, count: int, size: int, seed: str) -> None:
    cv2.setNumThreads(1)
    gates = Gates.calibrate(references(160, size), anomaly) if anomaly else Gates.default()
    sets = {("painted", tone): painted(tone, count, size) for tone in BANDS}
    if real:
        textures = [read_texture(path, size) for path in texture_paths(real)[:count]]
        sets["real", "as they are"] = [textures[index % len(textures)] for index in range(count)]
        sets |= {("real", tone): real_in_tone(textures, tone, count) for tone in BANDS}

    print("| % rejected | skin | clean |", " | ".join(FAULTS), "|\n" + "|---" * (3 + len(FAULTS)) + "|")
    for (source, tone), clean in sets.items():
        shares = rejected(gates, clean, f"{seed} {source} {tone}").values()
        print(f"| {source} | {tone} |", " | ".join(f"{100 * share:.1f}" for share in shares), "|")
    start = time.process_time()
    for texture in sets["painted", "tan"]:
        gates.failed(texture)
    print(f"\n{1000 * (time.process_time() - start) / count:.1f} ms of CPU a texture")


if __name__ == "__main__":
    main()
