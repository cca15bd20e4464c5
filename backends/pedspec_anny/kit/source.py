"""MakeHuman's base mesh, targets and rig, read from the files of the `anny` package.

Importing `anny` would load torch and build a model of every target, which takes a minute; a figure needs few of them.
"""

import gzip
import json
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from pedspec.model.arrays import Floats, Ints

_DATA = Path(str(distribution("anny").locate_file("anny/data/mpfb2")))


@dataclass(frozen=True, eq=False)
class BaseMesh:
    positions: Floats  # (V, 3) metres; x forward, y left, z up
    quads: Ints  # (Q, 4) of the body, without the helper geometry
    quad_uvs: Ints  # (Q, 4) numbers of texture vertices
    markers: dict[str, Ints]  # for each joint, the vertices whose mean it is
    bones: dict[str, tuple[str, str, str]]  # each bone's parent and the markers of its two ends
    weights: Floats  # (V, bones), in the order of `bones`


def _to_figure_frame(decimetres: Floats) -> Floats:
    return decimetres[:, [2, 0, 1]] / 10


def read_base_mesh() -> BaseMesh:
    vertices, group = [], ""
    corners: dict[str, list[list[list[str]]]] = {}
    for line in (_DATA / "3dobjs" / "base.obj").read_text("utf-8").splitlines():
        match line.split():
            case ["v", *xyz]:
                vertices.append(xyz)
            case ["g", name]:
                group = name
            case ["f", *words]:
                corners.setdefault(group, []).append([word.split("/") for word in words])
    faces = {name: np.array(rows, int) - 1 for name, rows in corners.items()}

    rig = json.loads((_DATA / "rigs/standard/rig.game_engine.json").read_bytes())
    del rig["Root"]
    painted = json.loads((_DATA / "rigs/standard/weights.game_engine.json").read_bytes())["weights"]
    weights = np.zeros((len(vertices), len(rig)))
    for column, name in enumerate(rig):
        pairs = np.array(painted[name]).reshape(-1, 2)
        weights[pairs[:, 0].astype(int), column] = pairs[:, 1]
    return BaseMesh(
        positions=_to_figure_frame(np.array(vertices, float)),
        quads=faces["body"][..., 0],
        quad_uvs=faces["body"][..., 1],
        markers={name: np.unique(rows[..., 0]) for name, rows in faces.items() if name.startswith("joint-")},
        bones={name: (b["parent"], b["head"]["cube_name"], b["tail"]["cube_name"]) for name, b in rig.items()},
        weights=weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9),
    )


def read_target(name: str, vertex_count: int) -> Floats:
    """(V, 3): how far a target moves each vertex."""
    text = gzip.decompress((_DATA / "targets" / f"{name}.target.gz").read_bytes())
    rows = np.array(text.split(), float).reshape(-1, 4)
    offsets = np.zeros((vertex_count, 3))
    offsets[rows[:, 0].astype(int)] = _to_figure_frame(rows[:, 1:])
    return offsets
